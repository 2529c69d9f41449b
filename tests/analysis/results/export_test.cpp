#include "analysis/results/export.hpp"

#include "analysis/results/reader.hpp"
#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {
namespace {

class Export : public InFolder {
 protected:
  Outcome exported(const std::string& format, const Json& run, const std::string& more = "") {
    return kerngauge(
        fmt::format("export {} {} --format {}", write("run.json", run.pretty()), more, format));
  }
};

TEST_F(Export, CsvHasARowForEachCase) {
  const Outcome outcome = exported(
      "csv", made_run({{"a, \"b\"", 2}}, 1, Json::Object{{"host_name", "n1"}, {"commit", "abc"}}));
  EXPECT_THAT(outcome.lines(),
              ElementsAre("file,date,host,commit,name,workload,variant,device,phase,model,driver,"
                          "failure,samples,seconds,min_seconds,max_seconds,"
                          "items_per_second,operations_per_second,bytes_per_second,ceiling_share,"
                          "watts,joules_per_operation\r",
                          R"("run.json",,"n1","abc","a, ""b""",,,,,,,,1,0.002,0.002,0.002,,,,,,)"
                          "\r"));
}

TEST_F(Export, NoCellIsAFormula) {
  for (const std::string text : {"=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r\n=1", " =1"}) {
    const Words lines =
        exported("csv", made_run({{text, 1}}, 1, Json::Object{{"host_name", text}})).lines();
    ASSERT_EQ(lines.size(), 2) << text;
    EXPECT_THAT(lines[1], ContainsRegex(R"(^"run.json",,"'[^"]+",,"'[^"]+",)"));
  }
}

// Bencher's schema, bmf.json: names hold measures, which hold a number "value" and perhaps bounds.
TEST_F(Export, BencherGetsNanosecondsWithBounds) {
  const Outcome run = kerngauge(
      "run ^wait --device pretend:0 --set length=4 --set dtype=f32 --min-time 1e-4 --out -" +
      plugin_option("pretend_device"));
  const Json metrics = exported("bencher", run.json()).json();
  ASSERT_EQ(metrics.members().size(), 1);
  const Json& measures = metrics["wait/known/pretend:0/dtype:f32/length:4/threads:1/steady"];
  EXPECT_EQ(measures.members().size(), 2);
  for (const char* key : {"value", "lower_value", "upper_value"})
    EXPECT_NEAR(number(measures["latency"][key]), 2e6, 1e-3);
  EXPECT_NEAR(number(measures["throughput"]["value"]), 500, 1e-6);
}

TEST_F(Export, BencherIsToldWhatItCannotHold) {
  const Outcome outcome = exported("bencher", made_run({{"good", 1}, {"bad", 0}}));
  EXPECT_EQ(outcome.json().members().size(), 1);
  EXPECT_THAT(outcome.err, HasSubstr("bad is left out"));
  EXPECT_TRUE(
      refused(exported("bencher", made_run({{std::string(1025, 'x'), 1}})), "Bencher takes 1024"));
  EXPECT_TRUE(refused(
      exported("bencher", made_run({{"a", 1}}), write("b.json", made_run({{"a", 2}}).pretty())),
      "both have a"));
}

TEST(ExportedRates, OfThreadsMeanTheSameInEveryVersionOfTheLibrary) {
  // Each of four threads does one item a second.
  for (const auto& [version, suffix, written] : {std::tuple("v1.8.5", "", 1),
                                                 {"v1.8.5", "/real_time", 4},
                                                 {"v1.9.0", "", 1},
                                                 {"v1.9.4", "/real_time", 1},
                                                 {"v1.9.5", "", 4},
                                                 {"v1.10.0", "/real_time", 4}}) {
    const RunResult run =
        parse_run(fmt::format(R"({{"context": {{"library_version": "{}"}}, "benchmarks": [
        {{"name": "k{}/threads:4", "real_time": 1, "items_per_second": {}}}]}})",
                              version, suffix, written),
                  "file");
    Words warnings;
    EXPECT_EQ(number(Json::parse(
                  export_bencher({&run, 1}, warnings))["k/threads:4"]["throughput"]["value"]),
              4)
        << version << suffix;
  }
}

}  // namespace
}  // namespace kerngauge::test
