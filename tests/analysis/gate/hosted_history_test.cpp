// The gate on the public histories of hosted runners. docs/gate-accuracy.md gives what these print.
#include "analysis/gate/compare_runs.hpp"
#include "tests/helpers/history_file.hpp"
#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {
namespace {

constexpr std::size_t window = 30;

/// In percent: of the jobs, and of the slowdowns that were put in.
struct Shares {
  double not_green = 0, false_alarms = 0, slowdowns_not_green = 0, slowdowns_caught = 0;
};

/// Whether the next five runs stayed nearer to the alarming time than to the base's.
bool lasts(const CaseVerdict& alarm, std::span<const RunResult> later) {
  std::vector<double> times;
  for (const RunResult& run : later.first(std::min<std::size_t>(later.size(), 5))) {
    const auto found = std::ranges::find(run.cases, alarm.name, &CaseResult::name);
    if (found != run.cases.end()) times.push_back(found->centre());
  }
  return times.empty() || median(times) > std::sqrt(alarm.base_value * alarm.new_value);
}

std::vector<RunResult> slowed_down(std::span<const RunResult> runs,
                                   const std::set<std::string>& victims, double slowdown) {
  std::vector<RunResult> copies(runs.begin(), runs.end());
  for (RunResult& run : copies) {
    for (CaseResult& each : run.cases)
      each.rounds[0].seconds *= victims.contains(each.name) ? slowdown : 1;
  }
  return copies;
}

/// Judges each `new_runs` runs against the 30 before them, and again with some cases slowed.
Shares judge_all(const std::vector<RunResult>& runs, std::size_t new_runs, double slowdown) {
  const Scope scope{.expected = [](const CaseInRun&) { return false; }};  // Cases come and go.
  const GateOptions gate{.allow_no_baseline = true};
  Shares counts;
  double jobs = 0, slowed = 0;
  for (std::size_t next = window; next + new_runs <= runs.size(); ++next, ++jobs) {
    const Base base{std::span(runs).subspan(next - window, window)};
    const auto unchanged = std::span(runs).subspan(next, new_runs);
    const Comparison comparison = compare_runs(base, unchanged, gate, scope);
    const auto is_false = [&](const CaseVerdict& each) {
      return each.fails() && !lasts(each, std::span(runs).subspan(next + new_runs));
    };
    counts.not_green += comparison.status() != ExitStatus::done ? 1 : 0;
    counts.false_alarms += std::ranges::any_of(comparison.cases, is_false) ? 1 : 0;

    // Every eighth case: too few to pass for a slow machine, and another eighth in the next job.
    std::set<std::string> victims;
    const std::vector<CaseResult>& cases = unchanged.back().cases;
    for (std::size_t i = next % 8; i < cases.size(); i += 8) victims.insert(cases[i].name);
    const std::vector<RunResult> newer = slowed_down(unchanged, victims, slowdown);
    for (const CaseVerdict& each : compare_runs(base, newer, gate, scope).cases) {
      if (!each.timed() || !victims.contains(each.name)) continue;
      ++slowed;
      counts.slowdowns_caught += each.fails() ? 1 : 0;
      counts.slowdowns_not_green += each.fails() || each.withholds_pass() ? 1 : 0;
    }
  }
  const Shares shares{100 * counts.not_green / jobs, 100 * counts.false_alarms / jobs,
                      100 * counts.slowdowns_not_green / slowed,
                      100 * counts.slowdowns_caught / slowed};
  fmt::print(
      "{} jobs of {} new: {:.1f}% not green, {:.1f}% false status 1; at {} times, {:.1f}% not "
      "green, {:.1f}% status 1\n",
      jobs, new_runs, shares.not_green, shares.false_alarms, slowdown, shares.slowdowns_not_green,
      shares.slowdowns_caught);
  return shares;
}

std::vector<RunResult> history_named(const std::string& name) {
  const fs::path file = public_file(fmt::format("results/{}_history.csv.gz", name));
  return file.empty() ? std::vector<RunResult>() : read_history(file);
}

TEST(HostedHistory, OneRunOfAMadeUpRunnerThatDriftsAndStalls) {
  Draws draws(1);
  std::vector<RunResult> runs(200);
  for (RunResult& run : runs) {
    const double machine = draws.factor(0.05);
    for (int i = 0; i < 16; ++i) {
      const std::string name = fmt::format("k{}", i);
      const double stall = draws.uniform() < 0.005 ? 1.3 : 1;
      run.cases.push_back(
          {.name = name, .full_name = name, .rounds = {{1, machine * stall * draws.factor(0.03)}}});
    }
  }
  const Shares shares = judge_all(runs, 1, 2);
  EXPECT_LE(shares.not_green, 5);
  EXPECT_LE(shares.false_alarms, 2);
  EXPECT_GE(shares.slowdowns_not_green, 90);
}

TEST(HostedHistory, OneRunOfSourcemeta) {
  for (const char* name : {"sourcemeta_windows", "sourcemeta_macos"}) {
    const std::vector<RunResult> runs = history_named(name);
    if (runs.empty()) GTEST_SKIP() << no_public_files;
    const Shares shares = judge_all(runs, 1, 2);
    EXPECT_LE(shares.not_green, 5) << name;
    EXPECT_LE(shares.false_alarms, 2) << name;
    EXPECT_GE(shares.slowdowns_not_green, 90) << name;
    EXPECT_GE(shares.slowdowns_caught, 60) << name;
  }
}

TEST(HostedHistory, OneRunOfKokkos) {
  const std::vector<RunResult> runs = history_named("kokkos_ci");
  if (runs.empty()) GTEST_SKIP() << no_public_files;
  const Shares shares = judge_all(runs, 1, 2);
  EXPECT_LE(shares.false_alarms, 2);
  EXPECT_GE(shares.slowdowns_not_green, 90);
}

TEST(HostedHistory, TwoRunsOfKokkos) {
  const std::vector<RunResult> runs = history_named("kokkos_ci");
  if (runs.empty()) GTEST_SKIP() << no_public_files;
  const Shares shares = judge_all(runs, 2, 1.5);
  EXPECT_LE(shares.not_green, 5);
  EXPECT_LE(shares.false_alarms, 2);
  EXPECT_GE(shares.slowdowns_caught, 80);
  EXPECT_GE(judge_all(runs, 2, 1.25).slowdowns_caught, 30);
}

}  // namespace
}  // namespace kerngauge::test
