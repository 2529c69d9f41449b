// github-action-benchmark's data.js.
#include "analysis/results/reader.hpp"
#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {
namespace {

class ActionHistory : public InFolder {
 protected:
  static Json bench(const std::string& name, double real, double cpu, int threads = 1) {
    return Json::Object{
        {"name", name},
        {"value", real},
        {"unit", "ms/iter"},
        {"extra", fmt::format("iterations: 10\ncpu: {} ms\nthreads: {}", cpu, threads)}};
  }
  static Json entry(int day, const Json::Array& benches, const char* tool = "googlecpp") {
    return Json::Object{{"commit", Json::Object{{"id", fmt::format("{:040x}", day)}}},
                        {"date", 1.7e12 + (day * 864e5)},
                        {"tool", tool},
                        {"benches", benches}};
  }
  std::string data(const Json::Object& suites) {
    return write("data.js",
                 "window.BENCHMARK_DATA = " + Json(Json::Object{{"entries", suites}}).pretty());
  }
  /// The case k takes 5 ms for 20 days, and then 10 ms for as long.
  static Json::Array forty_days() {
    Json::Array entries;
    for (int day = 0; day < 40; ++day) {
      const double time = (day < 20 ? 5 : 10) + (day % 3 * 0.05);
      entries.push_back(entry(day, {bench("k", time, time)}));
    }
    return entries;
  }
  std::string newer(double time) { return write("new.json", made_run({{"k", time}}).compact()); }
};

TEST_F(ActionHistory, IsABaseAReportAndTheStartOfATestbed) {
  const std::string file = data(
      {{"C++ on Linux", forty_days()}, {"Go", Json::Array{entry(1, {bench("g", 1, 1)}, "go")}}});
  const Outcome slower = kerngauge(fmt::format("compare {} {} --json -", file, newer(13)));
  EXPECT_EQ(slower.status, 1) << slower;
  EXPECT_EQ(verdict_on(slower.json(), "k")["evidence"].text(), "history");
  EXPECT_EQ(slower.json()["base_commit"].text(), fmt::format("{:040x}", 39));
  ASSERT_EQ(kerngauge(fmt::format("report {} --out {}", file, path("page.html"))).status, 0);
  EXPECT_THAT(read_file(path("page.html")), HasSubstr(R"("changes":[{"run":20,)"));

  const std::string baselines = " --baselines " + path("baselines");
  ASSERT_EQ(kerngauge("baseline save --keep 35 " + file + baselines).status, 0);
  EXPECT_EQ(kerngauge("compare auto " + newer(10) + baselines).status, 0);
  EXPECT_EQ(kerngauge("compare auto " + newer(13) + baselines).status, 1);
  EXPECT_THAT(kerngauge("baseline save " + newer(10.1) + baselines).out,
              HasSubstr("history-c-on-linux/0036-"));
  EXPECT_TRUE(refused(kerngauge("baseline save " + file + baselines), "has runs already"));
}

TEST_F(ActionHistory, SeveralSuitesAreNeverMixed) {
  const std::string file =
      data({{"linux", forty_days()}, {"mac", Json::Array{entry(1, {bench("k", 99, 99)})}}});
  EXPECT_TRUE(refused(kerngauge(fmt::format("compare {} {}", file, newer(1))),
                      "the suites 'linux', 'mac'"));
  EXPECT_EQ(read_runs(file + "#linux").size(), 40);
  EXPECT_DOUBLE_EQ(read_runs(file + "#mac").at(0).cases.at(0).centre(), 0.099);
  EXPECT_TRUE(refused(kerngauge("compare " + write("other.js", "let x = 1") + ' ' + newer(1)),
                      "is not github-action-benchmark's"));
}

TEST_F(ActionHistory, AggregatesAreNoCasesAndThreadsMeanOneThingInEveryVersion) {
  const std::vector<RunResult> runs = read_runs(data(
      {{"suite",
        Json::Array{entry(1, {bench("t/threads:4", 1, 4, 4), bench("r", 2, 2), bench("r", 4, 4),
                              bench("r_mean", 3, 3), bench("r_stddev", 1, 1)}),
                    entry(2, {bench("t/threads:4", 4, 4, 4), bench("r_mean", 3, 3),
                              bench("r_median", 3, 3), bench("r_stddev", 1, 1)})}}}));
  for (const RunResult& run : runs) {
    ASSERT_EQ(run.cases.size(), 2);
    EXPECT_DOUBLE_EQ(run.cases[0].centre(), 0.004);
    EXPECT_DOUBLE_EQ(run.cases[1].centre(), 0.003);
  }
}

}  // namespace
}  // namespace kerngauge::test
