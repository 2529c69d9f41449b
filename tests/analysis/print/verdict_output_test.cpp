// The verdict as a table, Markdown, JUnit and a CTest gate.
#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {
namespace {

constexpr const char* markup = "a|b `x` <img src=\"y\"> & @team\n# z\x1b[2J";

class VerdictOutput : public InFolder {
 protected:
  Outcome compare(const Times& base, const Times& newer, const std::string& options) {
    return kerngauge(fmt::format("compare {} {} {}", write("base.json", made_run(base).compact()),
                                 write("new.json", made_run(newer).compact()), options));
  }
  std::string xpath(const std::string& expression) {
    const Outcome outcome =
        execute(fmt::format("xmllint --xpath '{}' {}", expression, path("v.xml")));
    EXPECT_EQ(outcome.status, 0) << outcome;
    return outcome.lines().at(0);
  }
};

TEST_F(VerdictOutput, TheTableHasTheWorstFirstAndSaysWhatItCouldSee) {
  const Outcome outcome =
      compare({{"a", 1}, {"b", 1}, {markup, 1}}, {{"a", 1}, {"b", 1.5}, {markup, 2}}, "");
  const Words lines = outcome.lines();
  EXPECT_THAT((Words{lines.at(1), lines.at(2), lines.at(3)}),
              ElementsAre(ContainsRegex("^a\\|b.*slower"), ContainsRegex("^b +slower"),
                          ContainsRegex("^a +same")));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("could have been seen: 5."), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(outcome.err, HasSubstr("drift between runs is unknown"));
}

TEST_F(VerdictOutput, MarkdownKeepsNamesInsideCode) {
  const Outcome outcome = compare({{markup, 1}}, {{markup, 2}}, "--markdown -");
  EXPECT_THAT(outcome.out, AllOf(testing::StartsWith("### kerngauge: regression"),
                                 HasSubstr("\n| `` a\\|b `x` <img src=\"y\"> & @team # z [2J `` | "
                                           "**slower** | 1.00 ms | 2.00 ms |")));
  for (const std::string& line : outcome.lines()) {
    if (line.find("<img") == std::string::npos) continue;
    EXPECT_THAT(line, ContainsRegex("^(\\| `|- `|    \\{)"));
  }
}

TEST_F(VerdictOutput, MarkdownStaysWithinGitHubsLimitAndKeepsTheWorst) {
  Times base, newer;
  for (int i = 0; i < 1500; ++i) {
    base.emplace_back(fmt::format("{}{}", i, std::string(i % 100 == 0 ? 3000 : 80, 'n')), 1);
    newer.emplace_back(base.back().first, i % 2 == 0 ? 1 : 2 + i);
  }
  const Outcome outcome = compare(base, newer, "--markdown -");
  EXPECT_LT(outcome.out.size(), 65536);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("| `1499n"), HasSubstr("more; `--json` has them all"),
                                 HasSubstr("</details>")));
}

TEST_F(VerdictOutput, JUnitIsWellFormedAndCountsEachKind) {
  compare({{markup, 1}, {"gone", 1}, {"same", 1}}, {{markup, 2}, {"same", 1}},
          "--junit " + path("v.xml"));
  EXPECT_EQ(xpath("concat(//testsuite/@tests, //testsuite/@failures, //testsuite/@errors, "
                  "count(//testcase))"),
            "3113");
  EXPECT_EQ(xpath("string(//testcase[failure]/@name)"), "a|b `x` <img src=\"y\"> & @team # z [2J");
  EXPECT_EQ(xpath("string(//testcase[error]/@name)"), "gone");
  kerngauge(
      "compare tests/data/cases/other_machine/base.json tests/data/cases/other_machine/new.json "
      "--junit " +
      path("v.xml"));
  EXPECT_THAT(xpath("string(//error/@message)"), HasSubstr("incomparable"));
}

TEST_F(VerdictOutput, OnlyOneOutputMayTakeAFile) {
  EXPECT_TRUE(refused(compare({{"a", 1}}, {{"a", 1}}, "--json - --markdown -"), "two outputs"));
}

TEST_F(VerdictOutput, OneLineAddsAGateToCTest) {
  const std::string program = built("bin/scripted_program");
  write("base.json", made_run({{"k", 10}}).pretty());
  write("CMakeLists.txt",
        fmt::format(R"(
      cmake_minimum_required(VERSION 3.22)
      project(user NONE)
      enable_testing()
      set(KERNGAUGE {0})
      include("{1}")
      kerngauge_add_gate(stored_same COMMAND {2} k=10 BASELINE base.json)
      kerngauge_add_gate(stored_slower COMMAND {2} k=12 BASELINE base.json)
      kerngauge_add_gate(stored_allowed COMMAND {2} k=12 BASELINE base.json OPTIONS --threshold 30%)
      kerngauge_add_gate(ab_same COMMAND {2} "it's k=10" BASE_COMMAND {2} "it's k=10")
      kerngauge_add_gate(ab_slower COMMAND {2} k=11 BASE_COMMAND {2} k=10 DEVICES cuda:0 cuda:1))",
                    built("bin/kerngauge"), fs::absolute("cmake/kerngauge_gate.cmake").string(),
                    program));
  const Outcome configured =
      execute(fmt::format("cmake -G Ninja -S {} -B {}", path(""), path("build")));
  ASSERT_EQ(configured.status, 0) << configured;
  const std::string results = execute("ctest -L perf --test-dir " + path("build")).out;
  for (const char* name : {"stored_same", "stored_allowed", "ab_same"})
    EXPECT_THAT(results, ContainsRegex(fmt::format("{} \\.+ +Passed", name)));
  for (const char* name : {"stored_slower", "ab_slower"})
    EXPECT_THAT(results, ContainsRegex(fmt::format("{} \\.+\\*+Failed", name)));
  const Json slower =
      execute("ctest -R ab_slower --show-only=json-v1 --test-dir " + path("build")).json();
  EXPECT_THAT(slower.compact(),
              AllOf(HasSubstr(R"("RESOURCE_LOCK","value":["kerngauge-cuda:0","kerngauge-cuda:1"])"),
                    HasSubstr(R"("RUN_SERIAL","value":true)")));
}

}  // namespace
}  // namespace kerngauge::test
