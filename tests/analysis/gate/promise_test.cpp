// What status 0 promises, held against thousands of seeded situations.
#include "analysis/baselines/changes.hpp"
#include "analysis/gate/compare_runs.hpp"
#include "analysis/print/verdict_output.hpp"
#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {
namespace {

enum class Kind : std::uint8_t { files, aggregates, folder, testbed, pairs };

/// A team's suite, its machine, and how it keeps its base. The case "k0" may be made slower.
class Situation {
 public:
  Situation(unsigned seed, fs::path folder) : draws_(seed), folder_(std::move(folder)) {
    kind_ = one_of(
        {Kind::files, Kind::aggregates, Kind::folder, Kind::folder, Kind::testbed, Kind::pairs});
    cases_ = one_of({1, 2, 3, 8, 20});
    repetitions_ = kind_ == Kind::pairs ? one_of({1, 3, 12, 40}) : one_of({1, 1, 2, 3, 5, 10});
    noise_ = one_of({0.002, 0.01, 0.03, 0.06, 0.095});
    // One run cannot show how runs drift, so only the other kinds have that.
    drift_ = kind_ == Kind::folder || kind_ == Kind::testbed ? draws_.uniform() : 0;
    has_skip_ = chance(0.2);
    is_renamed_ = chance(0.2);
    make_policy();
    kind_ == Kind::testbed ? make_testbed() : make_base();
  }

  /// The gate's status, where the case takes so many times as long.
  int status(double slowdown) {
    const int runs = kind_ == Kind::pairs ? 1 : one_of({1, 1, 1, 2, 3, 5});
    std::vector<RunResult> newer(static_cast<std::size_t>(runs));
    for (RunResult& each : newer) each = run(cases_, slowdown, is_renamed_);
    // A lone new sample that is disturbed cannot be told from a slowdown.
    if (!has_outlier_ && chance(0.4) && runs * repetitions_ > 2) {
      if (slowdown > 1 && runs > 1 && chance(0.5)) {
        newer.front() = run(cases_, 1, is_renamed_);  // It is stale.
      } else if (runs > 2 || (repetitions_ > 2 && kind_ != Kind::aggregates)) {
        disturb(newer.at(draws_.below(newer.size())), runs > 2 && chance(0.5));
      }
    }
    const Comparison comparison = compare_runs(base_.view(), newer, gate_);
    last_verdict = verdict_text(comparison, false);
    return static_cast<int>(comparison.status());
  }

  int saves = 0, refused_saves = 0;
  std::string last_verdict;

 private:
  bool chance(double share) { return draws_.uniform() < share; }
  template <class T>
  T one_of(std::initializer_list<T> values) {
    return std::data(values)[draws_.below(values.size())];
  }
  /// Near 1, with that share of the noise's variance, and within 2.5 deviations.
  double factor(double share) {
    const double deviation = noise_ * std::sqrt(share);
    return std::clamp(draws_.factor(deviation), std::exp(-2.5 * deviation),
                      std::exp(2.5 * deviation));
  }

  /// Of the first so many cases.
  RunResult run(int cases, double slowdown = 1, bool is_renamed = false) {
    RunResult made{.context = Json::Object{{"date", fmt::format("{}-01-01T00:00:00", 2000 + runs_)},
                                           {"num_cpus", 2}},
                   .moment = runs_};
    ++runs_;
    if (kind_ == Kind::pairs) made.context.set(interleaved_key, "one sitting");
    for (int i = 0; i < cases; ++i) {
      const std::string name = i == 0 && is_renamed ? "renamed" : fmt::format("k{}", i);
      CaseResult& result = made.cases.emplace_back(CaseResult{.name = name, .full_name = name});
      const double time = 1e-6 * (i + 1) * (i == 0 ? slowdown : 1) * factor(drift_);
      for (int round = 0; round < repetitions_; ++round)
        result.rounds.push_back({1, time * factor(1 - drift_)});
      if (kind_ != Kind::aggregates) continue;
      result.aggregates = {standard_deviation(result.times()), static_cast<double>(repetitions_)};
      result.rounds = {{1, result.centre()}};
    }
    if (has_skip_)
      made.cases.push_back({.name = "wide", .full_name = "wide", .status = Status::skipped});
    return made;
  }

  /// One round of "k0", or the whole run.
  void disturb(RunResult& made, bool whole) {
    const double delay = one_of({2.0, 3.0, 4.0, 10.0});
    std::vector<Round>& rounds = made.cases.front().rounds;
    if (!whole) rounds.at(draws_.below(rounds.size())).seconds *= delay;
    for (CaseResult& each : made.cases) {
      for (Round& round : each.rounds) round.seconds *= whole ? delay : 1;
    }
  }

  /// None of these rules accepts three times the time.
  void make_policy() {
    Words rules{
        one_of({R"({"match": "k1", "advisory": true})", R"({"match": "", "threshold": "30%"})",
                R"({"match": "k0|renamed", "accept": "50%"})",
                R"({"match": "k0|renamed", "accept": "900%", "base": "xxh3:0123456789abcdef"})",
                R"({"match": "k0", "removed": true})", R"({"match": "gone", "removed": true})"})};
    if (is_renamed_) rules.emplace_back(R"({"match": "^k0$", "rename": "renamed"})");
    make_folder(folder_);
    write_file(folder_ / "policy.json",
               fmt::format(R"({{"version": 1, "rules": [{}]}})", fmt::join(rules, ",")));
    gate_.policy = Policy::read(folder_ / "policy.json");
  }

  void make_base() {
    const int runs = kind_ == Kind::folder ? one_of({2, 3, 4, 5, 8, 12, 30}) : 1;
    for (int i = 0; i < runs; ++i) base_.runs.push_back(run(i > 1 && chance(0.2) ? 1 : cases_));
    has_outlier_ = chance(0.3) && (runs > 1 || (repetitions_ > 1 && kind_ != Kind::aggregates));
    if (has_outlier_)
      disturb(base_.runs.at(draws_.below(base_.runs.size())), runs > 1 && chance(0.5));
  }

  /// Honest saves, among which come attempts to loosen the gate.
  void make_testbed() {
    const SaveRequest request{
        .root = folder_, .testbed = "box", .keep = one_of<std::size_t>({3, 10, 10})};
    const int count = one_of({1, 2, 3, 5, 6, 9, 14});
    for (int i = 0; i < count; ++i) {
      ++saves;
      if (save_baseline(run(i > 0 && chance(0.3) ? 1 + (cases_ / 2) : cases_), request).status !=
          ExitStatus::done)
        ++refused_saves;
      if (i < 4 || !chance(0.3)) continue;
      SaveRequest attempt = request;
      attempt.noise = chance(0.5);
      save_baseline(run(cases_, one_of({0.5, 1.2, 2.0, 3.0, 6.0})), attempt);
      save_baseline(run(cases_), request);
    }
    base_ = read_base(folder_ / "box");
  }

  Draws draws_;
  fs::path folder_;
  Kind kind_;
  int cases_, repetitions_, runs_ = 0;
  double noise_, drift_;  // The share of the noise that is common to a run's repetitions.
  bool has_skip_, is_renamed_, has_outlier_ = false;
  GateOptions gate_;
  StoredBase base_;
};

using Promise = InFolder;

TEST_F(Promise, ATriplingIsNeverGreenAndNoChangeSeldomRed) {
  constexpr int situations = 4000;
  std::map<int, int> unchanged;
  int saves = 0, refused_saves = 0;
  for (unsigned seed = 0; seed < situations; ++seed) {
    Situation situation(seed, path("baselines"));
    EXPECT_THAT(situation.status(3), testing::AnyOf(1, 4)) << "seed " << seed << '\n'
                                                           << situation.last_verdict;
    ++unchanged[situation.status(1)];
    saves += situation.saves;
    refused_saves += situation.refused_saves;
    fs::remove_all(path("baselines"));
  }
  fmt::print("unchanged, by status: {}; {} of {} honest saves refused\n", unchanged, refused_saves,
             saves);
  EXPECT_LE(unchanged[1], situations / 100);
  EXPECT_GE(unchanged[0], situations * 95 / 100);
  EXPECT_GT(saves, 1000);
  EXPECT_LE(refused_saves, saves / 100);
}

}  // namespace
}  // namespace kerngauge::test
