// Each phase measures what it claims, shown with steps that wait known times. On a real clock
// only lower bounds are asserted, since a busy machine can stretch any wait.
#include "tests/support.hpp"

namespace kerngauge::test {
namespace {

Json run_waits(const std::string& selection, const std::string& environment = "") {
  const Outcome outcome = kerngauge(
      "run ^wait --set length=4 --set dtype=f32 --rounds 2 "
      "--min-time 0.01 --out - " +
          selection + plugin_option("pretend_device"),
      environment);
  EXPECT_EQ(outcome.status, 0) << outcome;
  return outcome.json();
}

double milliseconds(const Json& row) { return number(row["real_time"]) / 1e6; }

TEST(Phases, EachCountsItsOwnStepsAndNoOthers) {
  // Opening 30, set-up 60, upload 1, launch 2 (10 after a flush of 16), download 4.
  const Json result = run_waits("--device pretend:0 --phase all");
  const std::map<std::string, double> expected{
      {"/steady", 2}, {"/cold", 10}, {"/upload", 1}, {"/download", 4}, {"/roundtrip", 7}};
  for (const auto& [phase, time] : expected) {
    const std::vector<Json> rows = iteration_rows(result, phase);
    ASSERT_EQ(rows.size(), 2) << phase;
    for (const Json& row : rows) EXPECT_NEAR(milliseconds(row), time, 1e-6) << phase;
  }
  EXPECT_NEAR(number(iteration_rows(result, "/upload")[0]["bytes_per_second"]), 1000 / 1e-3, 1);
  EXPECT_NEAR(number(iteration_rows(result, "/download")[0]["bytes_per_second"]), 16 / 4e-3, 1);
  EXPECT_EQ(iteration_rows(result, "/steady")[0]["notes"]["cache"].text(), "on");
}

TEST(Phases, FirstHasANewProcessNoKernelCacheAndTheSetUp) {
  const std::vector<Json> rows =
      iteration_rows(run_waits("--device pretend:0 --phase first,steady --set length=8"), "/first");
  ASSERT_EQ(rows.size(), 4);
  for (const Json& row : rows) {
    EXPECT_GE(milliseconds(row), 30 + 60 + 2);
    EXPECT_EQ(row["notes"]["earlier_set_ups"].text(), "0");
    EXPECT_EQ(row["notes"]["cache"].text(), "off");
  }
}

TEST(Phases, AClockInOtherUnitsGivesWayToTheHosts) {
  const Json row = iteration_rows(run_waits("--device pretend:1")).at(0);
  EXPECT_GE(milliseconds(row), 2);
  EXPECT_THAT(row["notes"]["clock"].text(), HasSubstr("too slow"));
}

TEST(Phases, SeveralQueuesShareTheWallTime) {
  // No launch ends until all 16 are under way, so queues that took turns would hang.
  const auto start = std::chrono::steady_clock::now();
  const std::vector<Json> rows = iteration_rows(run_waits(
      "--device pretend:0 --threads 16 --timeout 60", "PRETEND_MEET=16 PRETEND_LAUNCH_MS=800"));
  const std::chrono::duration<double, std::milli> whole = std::chrono::steady_clock::now() - start;
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(number(rows[0]["case"]["threads"]), 16);
  EXPECT_GE(milliseconds(rows[0]), 800.0 / 16);
  // However busy the machine is, the operations fit into the run. Unshared, they would take 25.6 s.
  EXPECT_LE(16 * (milliseconds(rows[0]) + milliseconds(rows[1])), whole.count());
}

TEST(Phases, TheProcessorHasNoTransfers) {
  const Json result = run_waits("--device cpu --threads 1 --phase all");
  for (const char* phase : {"/steady", "/cold", "/roundtrip"}) {
    EXPECT_GE(milliseconds(iteration_rows(result, phase).at(0)), 2) << phase;
  }
  EXPECT_GE(milliseconds(iteration_rows(result, "/first").at(0)), 62);
  EXPECT_TRUE(iteration_rows(result, "load").empty());
  EXPECT_EQ(result["context"]["kerngauge"]["left_out"].elements().size(), 2);
}

}  // namespace
}  // namespace kerngauge::test
