// The verdict on runs of `--preset driver`, in each format. The runs are made up.
#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {
namespace {

class RolloutVerdict : public InFolder {
 protected:
  static constexpr const char *enqueue = "runtime/api/cuda:0/what:enqueue/threads:1/steady",
                              *gemm = "gemm/cublas/cuda:0/dtype:f16/threads:1/steady",
                              *nbody = "nbody/tiled/cuda:0/dtype:f32/threads:1/steady";

  std::string run_file(const std::string& name, const Times& times, const char* driver,
                       bool has_areas = true) {
    const Json gpu =
        Json::Object{{"name", "cuda:0"},
                     {"model", "Made-up <b>GPU"},
                     {"kind", "gpu"},
                     {"facts", Json::Object{{"driver", driver}, {"cuda_runtime", "13.0"}}}};
    const Json ours = Json::Object{
        {"format", 1},
        {"devices", Json::Array{gpu}},
        {"libraries", Json::Object{{"cublas", "13.1.0"}, {"highway", "1.0.3"}}},
        {"left_out",
         Json::Array{Json::Object{{"name", "conv/cudnn"}, {"reason", "install cuDNN"}}}}};
    Json run = made_run(times, 10, Json::Object{{"kerngauge", ours}});
    Json::Array rows = run["benchmarks"].elements();
    const std::map<std::string, std::string> areas{
        {enqueue, "launching"}, {gemm, "libraries"}, {nbody, "kernels"}};
    for (Json& row : rows) {
      if (has_areas) row.set("area", areas.at(row["name"].text()));
    }
    run.set("benchmarks", rows);
    return write(name, run.compact());
  }

  Outcome compared(const Times& newer, const std::string& options = "") {
    return kerngauge(fmt::format(
        "compare {} {} {}", run_file("base.json", {{enqueue, 1}, {gemm, 1}, {nbody, 1}}, "570.1"),
        run_file("new.json", newer, "580.2"), options));
  }
};

TEST_F(RolloutVerdict, OpensWithTheVersionsAndEachAreaAndWhatWasNotCovered) {
  const Outcome outcome = compared({{enqueue, 2}, {gemm, 1}, {nbody, 1}});
  ASSERT_EQ(outcome.status, 1) << outcome;
  const Words lines = outcome.lines();
  EXPECT_THAT(Words(lines.begin(), lines.begin() + 5),
              ElementsAre(ContainsRegex("^version +base +new"),
                          ContainsRegex("^cuda:0 +Made-up <b>GPU +Made-up <b>GPU"),
                          ContainsRegex("^cuda:0 driver +570.1 +580.2"),
                          ContainsRegex("^cuda:0 cuda_runtime +13.0 +13.0"),
                          ContainsRegex("^cublas +13.1.0 +13.1.0")));
  EXPECT_THAT(
      outcome.out,
      AllOf(ContainsRegex("launching +regression +2.000 +2.000 +1 slower, 0 undecided; could see"),
            ContainsRegex("libraries +pass +1.000"), ContainsRegex("kernels +pass +1.000"),
            HasSubstr("Not covered: the area memory; the area copies; the area compiling; "
                      "conv/cudnn (install cuDNN); graphics"),
            ContainsRegex(std::string(enqueue) + " +slower"), Not(HasSubstr(nbody)),
            Not(HasSubstr("differs")), Not(HasSubstr("policy"))));
}

TEST_F(RolloutVerdict, AnAreaThatHasGoneFailsAndIsNotCovered) {
  const Outcome outcome = compared({{enqueue, 1}, {nbody, 1}}, "--json -");
  EXPECT_EQ(outcome.status, 3);
  const Json verdict = outcome.json();
  Words areas, gaps;
  for (const Json& each : verdict["areas"].elements())
    areas.push_back(each["area"].text() + ':' + each["verdict"].text());
  for (const Json& each : verdict["not_covered"].elements()) gaps.push_back(each.text());
  EXPECT_THAT(areas, ElementsAre("launching:pass", "libraries:failed", "kernels:pass"));
  EXPECT_THAT(gaps, testing::Contains("the area libraries"));
  EXPECT_EQ(verdict_on(verdict, gemm)["area"].text(), "libraries");
  EXPECT_EQ(verdict["versions"].elements().at(1)["new"].text(), "580.2");
}

TEST_F(RolloutVerdict, AnAreaThatTheBaseLacksWithholdsThePass) {
  const Outcome outcome =
      kerngauge(fmt::format("compare {} {}", run_file("base.json", {{nbody, 1}}, "570.1"),
                            run_file("new.json", {{nbody, 1}, {gemm, 1}}, "580.2")));
  EXPECT_EQ(outcome.status, 4);
  EXPECT_THAT(outcome.out, HasSubstr("no case of the area libraries was timed on both sides"));
}

TEST_F(RolloutVerdict, MarkdownHasItTooAndKeepsTheFilesTextAsText) {
  compared({{enqueue, 1}, {gemm, 3}, {nbody, 1}}, "--markdown " + path("v.md"));
  EXPECT_THAT(read_file(path("v.md")),
              AllOf(HasSubstr("| `cuda:0` | `Made-up <b>GPU` | `Made-up <b>GPU` |\n| `cuda:0 "
                              "driver` | `570.1` | `580.2` |"),
                    HasSubstr("| libraries | **regression** | 3.000 |"),
                    HasSubstr("- `conv/cudnn (install cuDNN)`")));
}

TEST_F(RolloutVerdict, OtherRunsKeepTheirTableOfEveryCase) {
  const std::string plain = run_file("plain.json", {{nbody, 1}}, "570.1", false);
  EXPECT_THAT(kerngauge(fmt::format("compare {0} {0}", plain)).out,
              AllOf(HasSubstr(nbody), Not(HasSubstr("Not covered"))));
}

}  // namespace
}  // namespace kerngauge::test
