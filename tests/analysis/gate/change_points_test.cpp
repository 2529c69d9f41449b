// Change points, on made-up histories and on 545 runs of Kokkos's CI.
#include "analysis/gate/change_points.hpp"

#include "tests/helpers/history_file.hpp"
#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {
namespace {

using History = std::vector<double>;
constexpr double threshold = 0.05;

void shuffle(History& history, Draws& draws) {
  for (std::size_t i = history.size(); i > 1; --i)
    std::swap(history[i - 1], history[draws.below(i)]);
}

TEST(ChangePoints, FindsStepsUpAndDownAcrossGapsAndWildRuns) {
  Draws draws(1);
  History times;
  for (std::size_t run = 0; run < 200; ++run)
    times.push_back(draws.factor(0.02) * (run >= 80 && run < 110 ? 1.5 : 1) * (run >= 196 ? 2 : 1));
  times[20] = 9;
  times[50] = times[79] = 0;
  const std::vector<ChangePoint> found = change_points(times, threshold);
  ASSERT_EQ(found.size(), 3);
  EXPECT_THAT((std::array{found[0].run, found[1].run, found[2].run}), ElementsAre(80, 110, 196));
  EXPECT_NEAR(found[0].ratio, 1.5, 0.03);
  EXPECT_TRUE(change_points(times, 1.5).empty());
  EXPECT_TRUE(change_points(History(50, 1), 0).empty());
}

TEST(ChangePoints, NoiseOfAnyLengthSeldomHasOne) {
  Draws draws(2);
  for (const std::size_t length : {8U, 14U, 20U, 50U, 100U, 200U}) {
    int alarms = 0;
    History times(length);
    for (int trial = 0; trial < 2000; ++trial) {
      std::ranges::generate(times, [&] { return draws.factor(1); });
      if (!change_points(times, 0).empty()) ++alarms;
    }
    std::cout << length << " runs: " << alarms << " of 2000\n";
    EXPECT_LE(alarms, 20) << length << " runs";
  }
}

TEST(ChangePoints, AStepOfManyNoisyCasesIsOneEvent) {
  Draws draws(5);
  std::vector<std::vector<ChangePoint>> points(40);
  for (std::vector<ChangePoint>& each : points) {
    History times(100);
    for (std::size_t run = 0; run < times.size(); ++run)
      times[run] = draws.factor(0.06) * (run >= 60 ? 1.2 : 1);
    each = change_points(times, threshold);
  }
  const Event largest = std::ranges::max(group_into_events(points), {},
                                         [](const Event& each) { return each.ratios.size(); });
  EXPECT_EQ(largest.run, 60);
  EXPECT_GE(largest.ratios.size(), 36);
}

class KokkosChangePoints : public testing::Test {
 protected:
  void SetUp() override {
    const fs::path path = public_file("results/kokkos_ci_history.csv.gz");
    if (path.empty()) GTEST_SKIP() << no_public_files;
    for (const RunResult& run : read_history(path)) {
      benchmarks.resize(run.cases.size());
      for (std::size_t i = 0; i < run.cases.size(); ++i)
        benchmarks[i].push_back(run.cases[i].centre());
    }
    ASSERT_EQ(benchmarks.size(), 164);
  }

  std::vector<History> benchmarks;
};

TEST_F(KokkosChangePoints, TheShiftNearRun176IsOneEvent) {
  std::vector<std::vector<ChangePoint>> points(benchmarks.size());
  std::ranges::transform(benchmarks, points.begin(),
                         [](const History& each) { return change_points(each, threshold); });
  std::vector<Event> events = group_into_events(points);
  std::erase_if(events, [](const Event& event) { return event.run < 166 || event.run > 186; });
  for (const Event& event : events)
    std::cout << "run " << event.run << ": " << event.ratios.size() << " benchmarks\n";
  std::erase_if(events, [](const Event& event) { return event.ratios.size() < 6; });
  ASSERT_EQ(events.size(), 1);
  EXPECT_NEAR(static_cast<double>(events[0].run), 176, 2);
  EXPECT_GE(events[0].ratios.size(), 24);
}

TEST_F(KokkosChangePoints, AStepOfAQuarterIsLocatedWithinTwoRuns) {
  Draws draws(3);
  constexpr std::size_t trials = 1640;
  std::size_t located = 0;
  for (std::size_t trial = 0; trial < trials; ++trial) {
    History times = benchmarks[trial % benchmarks.size()];
    const std::size_t step = 20 + draws.below(times.size() - 40);
    for (double& time : std::span(times).subspan(step)) time *= 1.25;
    const auto is_near = [&](const ChangePoint& point) {
      return point.run + 2 >= step && point.run <= step + 2 && point.ratio > 1;
    };
    if (std::ranges::any_of(change_points(times, threshold), is_near)) ++located;
  }
  std::cout << located << " of " << trials << '\n';
  EXPECT_GE(located, trials * 85 / 100);
}

TEST_F(KokkosChangePoints, ShuffledRunsHaveNoChangePoint) {
  Draws draws(4);
  constexpr std::size_t trials = 1640;
  std::size_t alarms = 0;
  for (std::size_t trial = 0; trial < trials; ++trial) {
    History& times = benchmarks[trial % benchmarks.size()];
    shuffle(times, draws);
    if (!change_points(times, threshold).empty()) ++alarms;
  }
  std::cout << alarms << " of " << trials << '\n';
  EXPECT_LE(alarms, trials / 100);
}

}  // namespace
}  // namespace kerngauge::test
