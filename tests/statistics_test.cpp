// The intervals against SciPy, and the rules against simulated and recorded noise.
#include <cmath>
#include <numbers>

#include "analysis/compare_runs.hpp"
#include "analysis/json_fields.hpp"
#include "analysis/pairs.hpp"
#include "devices/random.hpp"
#include "tests/history_file.hpp"
#include "tests/support.hpp"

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

Verdict interleaved(NoisyMachine& machine, double new_work, std::size_t cases) {
  const Criteria criteria{.cases = cases};
  Pairs pairs;
  do {
    const bool base_first = machine.uniform() < 0.5;
    const double first = machine.time(base_first ? 1 : new_work);
    const double second = machine.time(base_first ? new_work : 1);
    pairs.add({base_first ? first : second, 0}, {base_first ? second : first, 0});
  } while (!pairs.settled(criteria, 1) && pairs.size() < Pairs::usual_limit);
  return pairs.judge(criteria).verdict;
}

TEST(Simulation, InterleavingHoldsUnderDriftAndHeavyTails) {
  constexpr int suites = 1000;
  NoisyMachine machine(1);
  int false_alarms = 0, inconclusive = 0;
  std::map<Verdict, int> slowed;
  for (int suite = 0; suite < suites; ++suite) {
    std::map<Verdict, int> unchanged;
    for (int i = 0; i < 12; ++i) ++unchanged[interleaved(machine, 1, 12)];
    false_alarms += unchanged[Verdict::slower] > 0 ? 1 : 0;
    inconclusive += unchanged[Verdict::inconclusive];
    ++slowed[interleaved(machine, 1.1, 12)];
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
    for (int i = 0; i < cases; ++i) {
      Pairs pairs;
      while (pairs.size() < Pairs::usual_limit && !pairs.settled(criteria, 1)) {
        pairs.add({machine.time(1), 0}, {machine.time(1), 0});
      }
      alarm = alarm || pairs.judge(criteria).verdict == Verdict::slower;
    }
    false_alarms += alarm ? 1 : 0;
  }
  EXPECT_LE(false_alarms, suites * 5 / 100);
}

TEST(Simulation, CpuTimeServesOnlyWhereTheCodeNeverWaits) {
  Pairs preempted, sleeping;
  for (int i = 0; i < 12; ++i) {
    preempted.add({1, 1}, {i == 0 ? 1.0 : 2.0, 1});
    sleeping.add({1, 1}, {1.1, 1});
  }
  EXPECT_EQ(preempted.judge({}).verdict, Verdict::same);
  EXPECT_EQ(sleeping.judge({}).verdict, Verdict::slower);
}

TEST(Simulation, FiveStoredRunsHoldUnderDriftAndHeavyTails) {
  constexpr int suites = 300;
  NoisyMachine machine(3);
  const auto sitting = [&](int rounds, double first_work) {
    machine.wait(1500);
    StoredRun run;
    for (int i = 0; i < 12; ++i) run.cases.push_back({.name = std::to_string(i)});
    for (int round = 0; round < rounds; ++round) {
      for (StoredCase& each : run.cases)
        each.seconds.push_back(machine.time(each.name == "0" ? first_work : 1));
    }
    return run;
  };
  int false_alarms = 0, caught = 0;
  for (int suite = 0; suite < suites; ++suite) {
    const std::vector base{sitting(3, 1), sitting(3, 1), sitting(3, 1), sitting(3, 1),
                           sitting(3, 1)};
    const auto fails = [&](double work) {
      return compare_runs(base, std::vector{sitting(33, work)}, {}).status() ==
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

/// docs/gate-accuracy.md gives the figures that this prints.
TEST(KokkosHistory, ThirtyRunsAgainstTheNextTwo) {
  const fs::path file = public_file("results/kokkos_ci_history.csv.gz");
  if (file.empty()) GTEST_SKIP() << "kokkos_ci_history.csv.gz is not in KERNGAUGE_TEST_DATA";
  const std::vector<StoredRun> runs = read_history(file);
  ASSERT_GT(runs.size(), 300);
  const auto jobs = static_cast<double>(runs.size() - 31);
  const auto cases = jobs * static_cast<double>(runs[0].cases.size());
  std::map<double, double> failed_jobs, slower_cases, naive_jobs, naive_cases;
  for (std::size_t next = 30; next + 2 <= runs.size(); ++next) {
    // Cases are judged apart, so slowing them all shows what slowing each in turn would.
    for (const double factor : {1.0, 1.25, 1.5}) {
      std::vector fresh{runs[next], runs[next + 1]};
      double naive = 0;
      for (std::size_t i = 0; i < fresh[0].cases.size(); ++i) {
        for (StoredRun& run : fresh) run.cases[i].seconds[0] *= factor;
        naive += fresh[0].cases[i].seconds[0] > 1.05 * runs[next - 1].cases[i].seconds[0] ? 1 : 0;
      }
      const Comparison comparison = compare_runs(std::span(runs).subspan(next - 30, 30), fresh, {});
      failed_jobs[factor] += comparison.status() == ExitStatus::done ? 0 : 100 / jobs;
      slower_cases[factor] += 100 * static_cast<double>(comparison.count(Verdict::slower)) / cases;
      naive_jobs[factor] += naive > 0 ? 100 / jobs : 0;
      naive_cases[factor] += 100 * naive / cases;
    }
  }
  fmt::print("compare: {:.1f}% of {} jobs fail; {:.1f}% caught at 1.25, {:.1f}% at 1.5\n",
             failed_jobs[1], jobs, slower_cases[1.25], slower_cases[1.5]);
  fmt::print("5% over the last run: {:.1f}%; {:.1f}%, {:.1f}%\n", naive_jobs[1], naive_cases[1.25],
             naive_cases[1.5]);
  EXPECT_LE(failed_jobs[1], 2);
  EXPECT_GE(slower_cases[1.25], 30);
  EXPECT_GE(slower_cases[1.5], 80);
}

}  // namespace
}  // namespace kerngauge::test
