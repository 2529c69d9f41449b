// The intervals against SciPy, and the rules against simulated noise.
#include <cmath>
#include <numbers>

#include "analysis/gate/compare_runs.hpp"
#include "analysis/gate/pairs.hpp"
#include "devices/random.hpp"
#include "support/json_fields.hpp"
#include "tests/helpers/program.hpp"

namespace kerngauge::test {
namespace {

using Numbers = std::vector<double>;

void expect_interval(const std::optional<Interval>& ours, const Json& theirs) {
  ASSERT_EQ(ours.has_value(), !theirs.is_null());
  const auto [low, high] = ours.value_or(Interval{});
  if (!ours) return;
  EXPECT_THAT((Numbers{low, high}),
              testing::Pointwise(testing::DoubleNear(1e-4), from_json<Numbers>(theirs)));
}

TEST(Statistics, IntervalsAgreeWithSciPy) {
  const Json recorded = Json::parse(read_file("tests/data/scipy_intervals.json"));
  ASSERT_EQ(recorded["samples"].elements().size(), 8);
  for (const Json& each : recorded["samples"].elements()) {
    const auto before = from_json<Numbers>(each["before"]),
               after = from_json<Numbers>(each["after"]);
    const double level = number(each["level"]);
    const auto moments = [](const Numbers& values) {
      return Moments{mean(values), standard_deviation(values), static_cast<double>(values.size())};
    };
    SCOPED_TRACE(fmt::format("{} and {} at {}", before.size(), after.size(), level));
    expect_interval(median_interval(after, level), each["median"]);
    expect_interval(shift_interval(before, after, level), each["shift"]);
    expect_interval(difference_interval(moments(before), moments(after), level),
                    each["difference"]);
  }
}

/// A shared machine: its speed wanders by up to a factor of two, and one sample in six meets a
/// burst with a heavy tail.
class NoisyMachine {
 public:
  explicit NoisyMachine(std::uint64_t seed) : seed_(seed) {}

  double uniform() { return random_between(1e-12, 1, seed_, draws_++); }
  double time(double work) {
    drift_ = std::clamp((0.998 * drift_) + (0.01 * normal()), -0.35, 0.35);
    const double burst = uniform() < 1.0 / 6 ? 0.1 * (std::pow(uniform(), -1 / 1.5) - 1) : 0;
    return work * std::exp(drift_ + (0.02 * normal())) * (1 + burst);
  }
  void wait(int samples) {
    for (int i = 0; i < samples; ++i) time(1);
  }

 private:
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  std::uint64_t seed_, draws_ = 0;
  double drift_ = 0;
};

Verdict interleaved(NoisyMachine& machine, double new_work, const Criteria& criteria) {
  CaseResult base, newer;
  while (!pairs_suffice(base, newer, criteria, 1) && base.rounds.size() < usual_pair_limit) {
    const bool base_first = machine.uniform() < 0.5;
    const double first = machine.time(base_first ? 1 : new_work);
    const double second = machine.time(base_first ? new_work : 1);
    base.rounds.push_back({1, base_first ? first : second});
    newer.rounds.push_back({1, base_first ? second : first});
  }
  return judge_pairs(base, newer, criteria).judgement.verdict;
}

TEST(Simulation, InterleavingHoldsUnderDriftAndHeavyTails) {
  constexpr int suites = 1000;
  NoisyMachine machine(1);
  int false_alarms = 0, inconclusive = 0;
  std::map<Verdict, int> slowed;
  for (int suite = 0; suite < suites; ++suite) {
    std::map<Verdict, int> unchanged;
    for (int i = 0; i < 12; ++i) ++unchanged[interleaved(machine, 1, {.cases = 12})];
    false_alarms += unchanged[Verdict::slower] > 0 ? 1 : 0;
    inconclusive += unchanged[Verdict::inconclusive];
    ++slowed[interleaved(machine, 1.1, {.cases = 12})];
  }
  EXPECT_LE(false_alarms, suites / 100);
  EXPECT_LE(inconclusive, 12 * suites / 20);
  EXPECT_GE(slowed[Verdict::slower], suites * 95 / 100);
  EXPECT_LE(slowed[Verdict::same], suites / 100);
}

TEST(Simulation, MoreCasesDoNotRaiseTheRiskEvenWithNoThreshold) {
  constexpr int suites = 200, cases = 60;
  NoisyMachine machine(2);
  int false_alarms = 0;
  for (int suite = 0; suite < suites; ++suite) {
    const Criteria criteria{.threshold = 0, .cases = cases};
    bool alarm = false;
    for (int i = 0; i < cases; ++i)
      alarm = interleaved(machine, 1, criteria) == Verdict::slower || alarm;
    false_alarms += alarm ? 1 : 0;
  }
  EXPECT_LE(false_alarms, suites * 5 / 100);
}

/// The base takes 1 on both clocks. The new side's wall time comes from the pair's number.
PairedJudgement on_two_clocks(double cpu_seconds, const std::function<double(int)>& seconds) {
  CaseResult base, newer;
  for (int i = 0; i < 20; ++i) {
    base.rounds.push_back({1, 1, 1});
    newer.rounds.push_back({1, seconds(i), cpu_seconds});
  }
  return judge_pairs(base, newer, {});
}

TEST(Clocks, CpuTimeServesUnlessTheWallClockShowsMore) {
  const PairedJudgement preempted = on_two_clocks(1, [](int i) { return i % 3 == 0 ? 2 : 1; });
  EXPECT_EQ(preempted.judgement.verdict, Verdict::same);
  EXPECT_TRUE(preempted.by_cpu_time);
  EXPECT_EQ(on_two_clocks(1, [](int) { return 1.1; }).judgement.verdict, Verdict::slower);
  for (const double cpu_seconds : {1.0, 1.1}) {
    const PairedJudgement mostly_sleeps =
        on_two_clocks(cpu_seconds, [&](int i) { return i % 10 < 3 ? cpu_seconds + 0.001 : 9; });
    EXPECT_EQ(mostly_sleeps.judgement.verdict, Verdict::slower);
    EXPECT_NEAR(mostly_sleeps.judgement.ratio, 9, 1e-9);
    EXPECT_FALSE(mostly_sleeps.by_cpu_time);
  }
}

TEST(Clocks, ASlowdownThatOnlySomeProcessesHaveIsNotTheSame) {
  const PairedJudgement judged = on_two_clocks(1, [](int i) { return i % 5 == 0 ? 10 : 1; });
  EXPECT_EQ(judged.judgement.verdict, Verdict::inconclusive);
  EXPECT_GE(judged.judgement.ratio, suspect_ratio);
  EXPECT_EQ(on_two_clocks(1, [](int i) { return i == 0 ? 100 : 1; }).judgement.verdict,
            Verdict::same);
}

TEST(Clocks, TheTimesShownAreTheOnesJudged) {
  NoisyMachine machine(4);
  CaseResult base, newer;
  for (int i = 0; i < 12; ++i) {
    const double before = machine.time(1), after = machine.time(1);
    base.rounds.push_back({1, before * (i == 0 ? 1 : 2), before});
    newer.rounds.push_back({1, after, after});
  }
  const PairedJudgement judged = judge_pairs(base, newer, {});
  EXPECT_TRUE(judged.by_cpu_time);
  EXPECT_NEAR(judged.new_value / judged.base_value, judged.judgement.ratio, 1e-12);
  EXPECT_NEAR(judged.base_value, base.centre(&Round::cpu_seconds), 0.2);
}

TEST(Simulation, FiveStoredRunsHoldUnderDriftAndHeavyTails) {
  constexpr int suites = 300;
  NoisyMachine machine(3);
  const auto sitting = [&](int rounds, double first_work) {
    machine.wait(1500);
    RunResult run;
    for (int i = 0; i < 12; ++i)
      run.cases.push_back({.name = std::to_string(i), .full_name = std::to_string(i)});
    for (int round = 0; round < rounds; ++round) {
      for (CaseResult& each : run.cases)
        each.rounds.push_back({1, machine.time(each.name == "0" ? first_work : 1)});
    }
    return run;
  };
  int false_alarms = 0, caught = 0;
  for (int suite = 0; suite < suites; ++suite) {
    const std::vector base{sitting(3, 1), sitting(3, 1), sitting(3, 1), sitting(3, 1),
                           sitting(3, 1)};
    const auto fails = [&](double work) {
      return compare_runs({base}, std::vector{sitting(33, work)}, {}).status() ==
                     ExitStatus::regression
                 ? 1
                 : 0;
    };
    false_alarms += fails(1);
    caught += fails(4);
  }
  EXPECT_LE(false_alarms, suites / 50);
  EXPECT_GE(caught, suites * 85 / 100);
}

}  // namespace
}  // namespace kerngauge::test
