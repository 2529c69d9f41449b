// A round that was stopped or starved is measured again or marked, and threads get cores of their
// own.
#include "analysis/compare_runs.hpp"
#include "fixtures/child.hpp"
#include "fixtures/round_watch.hpp"
#include "tests/made_runs.hpp"

namespace kerngauge::test {
namespace {

class Disturbance : public InFolder {
 protected:
  Outcome run(const std::string& options, const std::string& environment) {
    return kerngauge(fmt::format("run --set length=4 --set dtype=f32 --out {} {}{}", path("r.json"),
                                 options, plugin_option("pretend_device")),
                     fmt::format("PRETEND_LOG={} {}", path("log"), environment));
  }
  [[nodiscard]] Words log() const { return Outcome{.out = read_file(path("log"))}.lines(); }
};

TEST_F(Disturbance, AStoppedRoundIsMeasuredAgain) {
  for (const char* phase : {"steady", "first"}) {
    write("log", "");
    const Outcome outcome =
        run(fmt::format("^wait --device pretend:0 --rounds 2 --min-time 1e-4 --phase {}", phase),
            "PRETEND_SLOW_AT_FIRST=1 PRETEND_STOPS=1");
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(log().size(), 3) << phase;
    const std::vector<Json> rows = iteration_rows(read_json("r.json"));
    ASSERT_EQ(rows.size(), 2);
    for (const Json& row : rows) EXPECT_TRUE(row["disturbances"].is_null()) << phase;
    if (phase == std::string("steady")) {
      EXPECT_NEAR(number(rows[0]["real_time"]), 2e6, 1);
    }
  }
}

TEST_F(Disturbance, OneThatStaysSoIsMarkedAndDoesNotCount) {
  const Outcome outcome = run("^wait --device pretend:0 --rounds 2 --min-time 1e-4",
                              "PRETEND_SLOW_AT_FIRST=3 PRETEND_STOPS=1");
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("1 of 2 rounds: the process was stopped"),
                                 ContainsRegex("steady +2.00 ms")));
  EXPECT_EQ(iteration_rows(read_json("r.json")).at(0)["disturbances"],
            Json(Json::Array{stopped_mark}));
}

TEST_F(Disturbance, ANeighbourOnItsProcessorIsNoticed) {
  if (!fs::exists("/proc/self/schedstat")) GTEST_SKIP() << "this system does not count waits";
  // More load only makes it surer.
  const Pinned pinned(allowed_processors().back());
  const Child neighbour({"sh", "-c", "while :; do :; done"}, {});
  const Outcome outcome =
      kerngauge("run ^peak.*what:f32 --device cpu --threads 1 --rounds 1 --min-time 0.1");
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("1 of 1 round: its threads did not get their processors"),
                    HasSubstr("its ceiling was disturbed")));
}

TEST(Starving, IsOnlyWhatOtherProcessesTook) {
  const auto starved = [](const std::vector<ThreadTime>& threads) {
    return were_starved(threads, 0.1, 2);
  };
  EXPECT_FALSE(starved({{0.099, 0.001, 3}, {0.098, 0.002, 3}}));
  EXPECT_TRUE(starved({{0.1, 0, 1}, {0.05, 0.05, 12}}));
  EXPECT_FALSE(
      starved({{0.067, 0.033, 9}, {0.067, 0.033, 9}, {0.066, 0.034, 9}}));  // Its own three.
  EXPECT_FALSE(starved({{0.01, 0.02, 1000}}));                              // Many short sleeps.
  EXPECT_FALSE(starved({{0.001, 0, 1}}));                                   // One long sleep.
}

TEST(Placing, TakesEachCoreBeforeAnySiblingAndMovesNoThreadInVain) {
  CoreClaims claims({{0, 0}, {1, 0}, {2, 2}, {3, 2}, {5, 4}});
  EXPECT_EQ(claims.claim(3), 3);
  EXPECT_THAT(claims.unclaimed(), ElementsAre(0, 1, 5));
  std::vector<int> given;
  for (const int current : {2, 1, 1, 9, 0}) given.push_back(claims.claim(current));
  EXPECT_THAT(given, ElementsAre(5, 1, 2, 0, -1));
}

TEST_F(Disturbance, ACasesThreadsShareNoProcessor) {
  if (allowed_processors().size() < 2) GTEST_SKIP() << "there is one processor";
  for (const char* copies : {"", "PRETEND_COPIES=1"}) {
    write("log", "");
    ASSERT_EQ(run("^wait --device cpu --threads 2 --rounds 1 --min-time 0.05",
                  fmt::format("PRETEND_PLACES=1 {}", copies))
                  .status,
              0);
    // The last launch has a line for each thread, with the processors that it may use.
    const Words lines = log();
    ASSERT_GE(lines.size(), 2);
    const Json one = Json::parse(lines.back()), other = Json::parse(lines[lines.size() - 2]);
    for (const Json& processor : one.elements())
      EXPECT_THAT(other.elements(), Not(testing::Contains(processor))) << copies;
  }
}

TEST(Interrupted, ASideWithNoOtherRoundsProvesNothingAndHidesNothing) {
  const auto run = [](unsigned threads, double seconds, double cpu_seconds) {
    CaseResult result = blank_result_of({"w", "v", "cpu", {}, threads, "steady"});
    result.rounds.assign(
        10, {1, seconds, cpu_seconds, {}, seconds > cpu_seconds ? Words{starved_mark} : Words{}});
    return std::vector{RunResult{.cases = {result}}};
  };
  const auto status = [](const auto& base, const auto& fresh) {
    return static_cast<int>(compare_runs({base}, fresh, {}).status());
  };
  EXPECT_EQ(status(run(1, 1, 1), run(1, 1.3, 1)), 0);
  EXPECT_EQ(status(run(1, 1, 1), run(1, 4, 2)), 1);
  EXPECT_EQ(status(run(1, 2, 1), run(1, 2, 2)), 4);
  EXPECT_EQ(status(run(2, 1, 1), run(2, 1.3, 1)), 4);
  EXPECT_EQ(status(run(2, 2, 1), run(2, 2, 2)), 4);
}

}  // namespace
}  // namespace kerngauge::test
