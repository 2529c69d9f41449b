// What `run` prints and stores, and the same with no verb.
#include "analysis/print/summary.hpp"
#include "tests/helpers/program.hpp"

namespace kerngauge::test {
namespace {

constexpr const char* small = " --device cpu --threads 1 --set dtype=f32 --set bodies=200";

using Results = InFolder;

TEST_F(Results, RowsHoldTheCaseItsErrorItsRatesAndItsShare) {
  const Outcome outcome = kerngauge(fmt::format(
      "run ^nbody/tiled {} --rounds 3 --min-time 0.001 --label 'note=a \"b\" = c' --out {}", small,
      path("r.json")));
  ASSERT_EQ(outcome.status, 0) << outcome;
  const Json result = read_json("r.json");
  Words kinds;
  for (const Json& row : result["benchmarks"].elements())
    kinds.push_back(row["aggregate_name"].text());
  EXPECT_THAT(kinds, ElementsAre("", "", "", "mean", "median", "stddev", "cv"));

  const Json row = iteration_rows(result).at(0);
  EXPECT_EQ(row["name"].text(),
            "nbody/tiled/cpu/dtype:f32/bodies:200/threads:1/steady/manual_time");
  EXPECT_EQ(row["case"]["axes"].compact(), R"({"dtype":"f32","bodies":"200"})");
  EXPECT_THAT(number(row["measured_error"]), AllOf(testing::Gt(0), testing::Lt(2e-5)));
  const double interactions = number(row["items_per_second"]);
  EXPECT_NEAR(interactions * number(row["real_time"]) / 1e9, 200 * 200, 1e-3);
  const Json& context = result["context"];
  const double ceiling =
      number(context["kerngauge"]["ceilings"]["peak/tuned/cpu/what:f32/threads:1/steady"]);
  EXPECT_NEAR(number(row["ceiling_share"]), 20 * interactions / ceiling, 1e-9);
  EXPECT_EQ(context["labels"]["note"].text(), "a \"b\" = c");
  EXPECT_EQ(context["executable"].text(), "kerngauge");
  EXPECT_EQ(number(context["kerngauge"]["format"]), 1);
  EXPECT_THAT(outcome.out + outcome.err, Not(ContainsRegex("[\x1b\r]")));
}

TEST_F(Results, TheTableGivesTimeSpreadRateShareAndSpeedUp) {
  const auto timed = [](const char* variant, std::vector<Round> rounds) {
    return CaseResult{.id = {"nbody", variant, "cpu", {{"bodies", "1000"}}, 1, Phase::steady},
                      .work = {1e6, "interactions", 2e7, 0, "f32"},
                      .rounds = std::move(rounds),
                      .ceiling_rate = 1e11,
                      .plainest = "scalar"};
  };
  const std::vector results{timed("scalar", {{1, 4e-3}}),
                            timed("tiled", {{1, 4e-4}, {1, 3.8e-4}, {1, 4.2e-4}})};
  EXPECT_EQ(timing_tables(results, false),
            "nbody   device  bodies  threads  phase      time  spread                   rate  of "
            "peak  speed-up\n"
            "scalar  cpu       1000        1  steady  4.00 ms       -   250 M interactions/s     "
            "5.0%     1.00x\n"
            "tiled   cpu       1000        1  steady   400 us   ±5.0%  2.50 G interactions/s      "
            "50%    10.00x\n\n");
}

TEST_F(Results, ATerminalGetsAProgressBarAndColourUnlessNoColor) {
  const std::string on_terminal = fmt::format(
      "script -qec '{} run ^nbody {} --min-time 0.001' /dev/null", built("bin/kerngauge"), small);
  EXPECT_THAT(
      execute("env TERM=xterm NO_COLOR= " + on_terminal).out,
      AllOf(ContainsRegex(R"(\[#+ *\] [0-9]+:[0-9]+ left  round 3/3)"), HasSubstr("\x1b[1m")));
  EXPECT_THAT(execute("env TERM=xterm NO_COLOR=1 " + on_terminal).out,
              AllOf(HasSubstr("interactions/s"), Not(HasSubstr("\x1b"))));
}

TEST_F(Results, OutFollowsALinkAndKeepsPermissions) {
  fs::permissions(write("real.json", "old"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real.json", path("link.json"));
  write_file(path("link.json"), "new");
  EXPECT_TRUE(fs::is_symlink(path("link.json")));
  EXPECT_EQ(read_file(path("real.json")), "new");
  EXPECT_EQ(fs::status(path("real.json")).permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Results, OutToADescriptorAddsToWhatIsThere) {
  const std::string log = write("log", "earlier\n");
  const std::string script = write(
      "append.sh", fmt::format("{} devices --json /dev/fd/7 7>>{}", built("bin/kerngauge"), log));
  EXPECT_EQ(execute("sh " + script).status, 0);
  EXPECT_THAT(read_file(log), testing::StartsWith("earlier\n{"));
}

TEST_F(Results, ALauncherStandsBeforeEachWorkerAndEachRoundHasANewOne) {
  const std::string launcher =
      write("count workers.sh", fmt::format("echo >> {}; \"$@\"", path("log")));
  const Outcome outcome = kerngauge(fmt::format(
      "run ^nbody {} --rounds 4 --min-time 1e-4 --launcher \"sh '{}'\"", small, launcher));
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(read_file(path("log")).size(), 1 + 4) << "a worker that lists, and one for each round";
}

TEST_F(Results, ProfileLaunchesOnlyWhatItIsAskedTo) {
  const Outcome outcome = kerngauge(
      fmt::format("profile /chatty/ {} --iterations 3{}", small, plugin_option("broken_variants")));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(std::ranges::count(outcome.lines(), "{a driver's banner}"), 3);
}

using NoVerb = InFolder;

TEST_F(NoVerb, ListsTheSameCasesWithTheLibrarysSuffix) {
  Words names = kerngauge("list").lines();
  for (std::string& name : names) name += "/manual_time";
  EXPECT_EQ(kerngauge("--benchmark_list_tests").lines(), names);
}

TEST_F(NoVerb, WritesTheSameNamesAndFieldsAsRunAndComparePyReadsBoth) {
  const std::string selection = fmt::format("{} --phase steady,cold", small);
  ASSERT_EQ(kerngauge(fmt::format("run ^nbody/tiled {} --min-time 0.001 --out {}", selection,
                                  path("run.json")))
                .status,
            0);
  const Outcome outcome =
      kerngauge(fmt::format("--benchmark_filter=nbody/tiled --benchmark_repetitions=3 "
                            "--benchmark_min_time=0.001 --benchmark_out={} {}",
                            path("plain.json"), selection));
  ASSERT_EQ(outcome.status, 0) << outcome;
  const auto identities = [&](const char* file) {
    Words all;
    for (const Json result = read_json(file); const Json& row : result["benchmarks"].elements()) {
      all.push_back(row["name"].text() + row["case"].compact() + row["measured_error"].compact());
    }
    return all;
  };
  EXPECT_EQ(identities("plain.json").size(), 14);
  EXPECT_EQ(identities("plain.json"), identities("run.json"));

  const fs::path tool = "/usr/share/benchmark/compare.py";
  if (!fs::exists(tool)) GTEST_SKIP() << "libbenchmark-tools is not installed";
  const Outcome compared =
      execute(fmt::format("/usr/bin/python3 {} --no-color benchmarks {} {}", tool.string(),
                          path("run.json"), path("plain.json")));
  EXPECT_EQ(compared.status, 0) << compared;
  EXPECT_THAT(compared.out,
              AllOf(HasSubstr("steady/manual_time_pvalue"), HasSubstr("OVERALL_GEOMEAN")));
}

TEST_F(NoVerb, StillVerifies) {
  const Outcome outcome = kerngauge(fmt::format(
      "'--benchmark_filter=one_wrong|tiled' --benchmark_repetitions=3 --benchmark_min_time=0.001 "
      "--benchmark_out={} {}{}",
      path("r.json"), small, plugin_option("broken_variants")));
  EXPECT_EQ(outcome.status, 3) << outcome;
  for (const Json& row : iteration_rows(read_json("r.json"), "one_wrong")) {
    EXPECT_EQ(row["status"].text(), "wrong");
    EXPECT_EQ(number(row["real_time"]), 0);
  }
  EXPECT_EQ(iteration_rows(read_json("r.json"), "tiled").size(), 3);
}

TEST_F(NoVerb, AFilterThatMatchesNothingIsAnErrorAndLeavesTheOldFile) {
  const std::string file = write("r.json", "the old result");
  EXPECT_EQ(kerngauge("--benchmark_filter=nothing --benchmark_out=" + file).status, 2);
  EXPECT_EQ(read_file(file), "the old result");
  EXPECT_TRUE(refused(kerngauge("--benchmark_fliter=x"), "does not take --benchmark_fliter=x"));
  EXPECT_TRUE(refused(kerngauge("--benchmark_format=xml"), "does not take the value"));
  EXPECT_TRUE(refused(kerngauge("--benchmark_repetitions=-1"), "1 or more"));
}

TEST_F(NoVerb, ADashTakesTheTablesPlace) {
  const Outcome outcome = kerngauge(fmt::format(
      "--benchmark_filter=tiled --benchmark_min_time=0.001 --benchmark_out=- {}", small));
  EXPECT_EQ(iteration_rows(outcome.json()).size(), 1);
}

}  // namespace
}  // namespace kerngauge::test
