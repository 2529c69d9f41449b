// `compare` and compare.cmake on stored results.
#include <fstream>
#include <sstream>

#include "analysis/results/context.hpp"
#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {
namespace {

std::string pair_named(const std::string& name) {
  return fmt::format(" tests/data/cases/{0}/base.json tests/data/cases/{0}/new.json", name);
}

TEST(Compare, EveryPairGivesItsStatusAndRatio) {
  std::ifstream table("tests/data/cases/CASES.tsv");
  std::string line;
  std::getline(table, line);
  int pairs = 0;
  for (; std::getline(table, line); ++pairs) {
    std::istringstream row(line);
    std::string name, statuses, ratio;
    for (std::string* field : {&name, &statuses, &ratio}) std::getline(row, *field, '\t');
    const Outcome outcome = kerngauge("compare --json -" + pair_named(name));
    EXPECT_THAT(statuses, HasSubstr(std::to_string(outcome.status))) << name << outcome;
    if (!ratio.empty() && outcome.status != 2) {
      EXPECT_NEAR(number(outcome.json()["cases"].elements().at(0)["ratio"]), std::stod(ratio),
                  0.005)
          << name;
    }
  }
  EXPECT_EQ(pairs, 27);
}

class Evidence : public InFolder {
 protected:
  /// A folder with a run of case k for each time.
  std::string runs(const std::string& folder, const std::vector<double>& times, int repetitions) {
    for (std::size_t i = 0; i < times.size(); ++i) {
      write(fmt::format("{}/{:02}.json", folder, i),
            made_run({{"k", times[i]}}, repetitions).pretty());
    }
    return path(folder);
  }
  static Outcome compare(const std::string& base, const std::string& newer,
                         const std::string& options = "") {
    return kerngauge(fmt::format("compare {} {} --json - {}", base, newer, options));
  }
};

TEST_F(Evidence, TheSpreadOfAHistorySetsHowLargeAChangeMustBe) {
  const std::string newer = runs("new", {1.1}, 10);
  EXPECT_EQ(compare(runs("quiet", {1, 1.002, 0.999, 1.001, 1}, 3), newer).status, 1);
  const Outcome noisy = compare(runs("noisy", {1, 1.1, 0.95, 1.05, 1}, 3), newer);
  EXPECT_EQ(noisy.status, 0);
  const Json verdict = verdict_on(noisy.json(), "k");
  EXPECT_EQ(verdict["evidence"].text(), "history");
  // What it says that it could see is where the verdict turns.
  const double edge = 1 + number(verdict["could_see"]);
  EXPECT_EQ(compare(path("noisy"), runs("under", {edge * 0.99}, 10)).status, 0);
  EXPECT_EQ(compare(path("noisy"), runs("over", {edge * 1.01}, 10)).status, 1);
}

TEST_F(Evidence, TheSingleThresholdIsForOneSampleAgainstOne) {
  const std::string one = runs("one", {1}, 1), newer = runs("new", {3}, 1);
  EXPECT_EQ(compare(one, newer).status, 4);
  EXPECT_EQ(compare(one, newer, "--single-threshold 150%").status, 1);
  EXPECT_EQ(compare(one, runs("little", {1.4}, 1)).status, 0);
  for (const std::string& base : {runs("repeated", {1}, 50), runs("history", {1, 1.01, 1}, 1)})
    EXPECT_EQ(compare(base, newer, "--single-threshold 2000%").status, 1) << base;
}

TEST_F(Evidence, OneDisturbedRunInAHistoryHidesNothing) {
  const std::string base = runs("base", {1, 1.01, 4, 0.99, 1, 1}, 3);
  EXPECT_EQ(compare(base, runs("new", {1.2}, 3)).status, 1);
  EXPECT_EQ(compare(runs("two", {1, 4}, 3), runs("tripled", {3}, 3)).status, 4);
}

TEST_F(Evidence, StaleRunsOnTheNewSideHideNothing) {
  const std::string base = runs("base", {1, 1.01, 1, 0.99, 1}, 3);
  EXPECT_EQ(compare(base, runs("two", {1, 1.9}, 3)).status, 4);
  EXPECT_EQ(compare(base, runs("many", {1, 1, 1, 1, 10}, 3)).status, 4);
  EXPECT_EQ(compare(base, runs("past", {1, 10, 1, 1, 1}, 3)).status, 0);
}

TEST_F(Evidence, WhatCameBeforeASpeedUpIsNotNoise) {
  const std::string base = runs("base", {3, 3, 3, 3, 3, 3, 1, 1.01, 1}, 1);
  EXPECT_EQ(compare(base, runs("undone", {3}, 1)).status, 1);
}

TEST_F(Evidence, DetectFailsAGateThatSawNothing) {
  EXPECT_EQ(compare(runs("a", {1}, 10), runs("b", {1}, 10), "--detect 5%").status, 0);
  const Outcome blind = compare(runs("c", {1}, 1), runs("d", {1}, 1), "--detect 20%");
  EXPECT_EQ(blind.status, 4);
  EXPECT_EQ(blind.json()["verdict"].text(), "inconclusive");
  EXPECT_EQ(compare(path("a"), runs("e", {2}, 10), "--detect 5%").status, 1);
}

TEST_F(Evidence, AFolderExpectsTheCasesAndHardwareOfItsNewestRun) {
  const auto context = [](const char* date, int processors) {
    return Json::Object{{"date", date}, {"num_cpus", processors}};
  };
  write("base/a.json", made_run({{"k", 1}}, 10, context("2026-03-01T09:00:00-05:00", 8)).pretty());
  write("base/b.json",
        made_run({{"k", 9}, {"old", 1}}, 10, context("2026-03-01T12:00:00+01:00", 2)).pretty());
  const Outcome outcome =
      compare(path("base"), write("n.json", made_run({{"k", 2}}, 10, context("", 8)).pretty()));
  EXPECT_EQ(verdicts(outcome.json()), "k:slower");
  EXPECT_THAT(outcome.err, HasSubstr("b.json is left out"));
}

TEST_F(Evidence, FailureComesBeforeHardwareAndHardwareBeforeRegression) {
  const std::string base =
      write("b.json", made_run({{"k", 1}, {"m", 1}}, 10, Json::Object{{"num_cpus", 8}}).pretty());
  const std::string newer =
      write("n.json", made_run({{"k", 2}}, 10, Json::Object{{"num_cpus", 2}}).pretty());
  EXPECT_EQ(compare(base, newer).status, 3);
  EXPECT_EQ(compare(base, newer, "--filter k").status, 4);
  EXPECT_EQ(compare(base, newer, "--filter k --across").status, 1);
  EXPECT_TRUE(refused(compare(base, newer, "--filter z"), "matches no case"));
  EXPECT_TRUE(refused(compare(base, newer, "--threshold 0.05"), "such as 5%"));
}

TEST_F(Evidence, OneFailedRunDoesNotVoidAHistory) {
  EXPECT_EQ(compare(runs("base", {1, 1, 1, 0}, 10), runs("new", {9}, 10)).status, 1);
}

TEST_F(Evidence, ARunIsNotItsOwnHistoryNorAnOutput) {
  const std::string base = runs("base", {1, 1, 1, 3}, 10);
  EXPECT_EQ(compare(base, base + "/03.json").status, 1);
  EXPECT_TRUE(refused(
      kerngauge(fmt::format("compare {0} {1} --json {0}/00.json", base, runs("new", {1}, 10))),
      "cannot be an output"));
}

TEST_F(Evidence, ACaseThatALaterNewRunLacksIsMissing) {
  const std::string both = made_run({{"a", 1}, {"b", 1}}).pretty(), base = write("base.json", both);
  write("lost/1.json", both);
  write("lost/2.json", made_run({{"b", 1}}).pretty());
  EXPECT_EQ(verdicts(compare(base, path("lost")).json()), "a:missing b:same");
  write("apart/1.json", made_run({{"a", 1}}).pretty());
  write("apart/2.json", made_run({{"b", 1}}).pretty());
  EXPECT_EQ(compare(base, path("apart")).status, 0);
}

TEST_F(Evidence, TheSameSpellingIsPairedFirst) {
  const std::string one = write("one.json", made_run({{"a/real_time", 1}}).pretty());
  const std::string two = write("two.json", made_run({{"a", 1}, {"a/real_time", 3}}).pretty());
  EXPECT_EQ(verdicts(compare(one, two).json()), "a/real_time:slower a:new");
  EXPECT_EQ(verdicts(compare(two, one).json()), "a (in the base):missing a:faster");
  EXPECT_EQ(verdicts(compare(one, write("plain.json", made_run({{"a", 1}}).pretty())).json()),
            "a:same");
}

TEST_F(Evidence, CasesOnDifferentInputsAreNotCompared) {
  std::string other = read_file("tests/data/format-1/result.json");
  for (std::size_t at = 0; (at = other.find("xxh3:", at)) != std::string::npos; ++at)
    other[at + 5] = 'z';
  const Outcome outcome = compare("tests/data/format-1/result.json", write("n.json", other));
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("another input"), Not(HasSubstr("ratio"))));
}

Outcome through_cmake(const std::string& name, const std::string& further = "") {
  return execute(
      fmt::format("cmake -DBASELINE=tests/data/cases/{0}/base.json "
                  "-DRESULT=tests/data/cases/{0}/new.json -DKERNGAUGE={1} {2} -P compare.cmake",
                  name, built("bin/kerngauge"), further));
}

using CompareCmake = InFolder;

TEST_F(CompareCmake, PassesEveryOptionOn) {
  const std::string policy = write(
      "p;[.json", R"({"version": 1, "rules": [{"match": "k", "accept": "30%", "base": "abcd"}]})");
  const Outcome outcome = through_cmake(
      "other_machine", fmt::format("-DACROSS=ON '-DFILTER=^[k;]$' -DPOLICY={} -DBASE_COMMIT=abcdef "
                                   "-DDETECT=20% -DJSON={} -DMARKDOWN={} -DJUNIT={}",
                                   policy, path("v.json"), path("v.md"), path("v.xml")));
  EXPECT_EQ(outcome.status, 0) << outcome;
  for (const char* file : {"v.json", "v.md", "v.xml"})
    EXPECT_THAT(read_file(path(file)), HasSubstr("accepted"));
  EXPECT_EQ(through_cmake("single_tenfold", "-DSINGLE_THRESHOLD=2000%").status, 0);
  EXPECT_NE(through_cmake("three_repetitions", "-DDETECT=5%").status, 0);
}

TEST_F(CompareCmake, FailsWhenCompareDoes) {
  EXPECT_EQ(through_cmake("control_same").status, 0);
  EXPECT_NE(through_cmake("control_slower").status, 0);
  EXPECT_EQ(through_cmake("control_slower", "-DTHRESHOLD=30%").status, 0);
  EXPECT_NE(through_cmake("truncated").status, 0);
  EXPECT_NE(through_cmake("control_same", "-DKERNGAUGE=/no/such/program").status, 0);
}

TEST(Hardware, TwoCardsOfOneInstructionSetDifferAndAnOldFileStillMatchesItsCard) {
  const auto card = [](const char* model, const char* facts) {
    return Json::parse(fmt::format(
        R"({{"kerngauge": {{"devices": [{{"name": "opencl:0", "kind": "gpu", "model": "{}", "facts": {{{}}}}}]}}}})",
        model, facts));
  };
  const auto same = [](const Json& one, const Json& other) {
    return same_hardware(one, other, {"opencl:0"});
  };
  const Json old = card("gfx1100", R"("compute_units": "48")");
  const char* const facts = R"("compute_units": "48", "instruction_set": "gfx1100")";
  EXPECT_FALSE(same(old, card("gfx1100", R"("compute_units": "42")")));
  EXPECT_TRUE(same(old, card("RX 7900 XTX", facts)));
  EXPECT_FALSE(same(card("PRO W7900", facts), card("RX 7900 XTX", facts)));
}

}  // namespace
}  // namespace kerngauge::test
