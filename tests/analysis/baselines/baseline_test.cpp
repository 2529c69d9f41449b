// `baseline`, and `run --against`.
#include "analysis/baselines/testbeds.hpp"
#include "analysis/gate/causes.hpp"
#include "analysis/gate/compare_runs.hpp"
#include "analysis/results/reader.hpp"
#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {
namespace {

constexpr const char* single = "wait/known/pretend:0/dtype:f32/length:4/threads:1/steady";

class Baseline : public InFolder {
 protected:
  Outcome in_folder(const std::string& arguments, const std::string& environment = "") {
    return kerngauge(arguments,
                     fmt::format("KERNGAUGE_BASELINES={} {}", path("baselines"), environment));
  }
  Outcome run(const std::string& options, const std::string& environment = "") {
    return in_folder(
        "run ^wait --device pretend:0 --min-time 1e-4 " + options + plugin_option("pretend_device"),
        environment);
  }
  void save_run(const std::string& options, const std::string& environment = "") {
    ASSERT_EQ(run(options + " --out " + path("r.json"), environment).status, 0);
    // So that these tests also pass in a debug build.
    write("r.json", Pattern(R"("build_type": "\w*")")
                        .replace(read_file(path("r.json")), R"("build_type": "Release")"));
    ASSERT_EQ(in_folder("baseline save " + path("r.json")).status, 0);
  }
  Outcome save(const Json& document, const std::string& options = "") {
    return in_folder(fmt::format("baseline save {} --testbed box {}",
                                 write("r.json", document.pretty()), options));
  }
  Outcome compare(const Times& times) {
    return in_folder(fmt::format("compare {} {} --json -", path("baselines/box"),
                                 write("n.json", made_run(times).pretty())));
  }
  [[nodiscard]] std::size_t files() const { return run_files_in(path("baselines/box")).size(); }
};

TEST_F(Baseline, WithNoneThereIsNoVerdictButTheCommandThatMakesOne) {
  const std::string options = "--set length=4 --rounds 1 --against auto ";
  const Outcome outcome = run(options + "--out '" + path("my result.json") + "'");
  EXPECT_EQ(outcome.status, 4);
  EXPECT_THAT(outcome.err, HasSubstr("kerngauge baseline save '" + path("my result.json") + "'"));
  EXPECT_EQ(run(options + "--allow-no-baseline").status, 0);
  EXPECT_EQ(run(options + "--allow-no-baseline", "PRETEND_WRONG=1").status, 3);
  EXPECT_EQ(run(options, "PRETEND_WRONG=1").status, 3);
}

TEST_F(Baseline, ASuspectIsMeasuredAgainBeforeItFails) {
  const std::string selection = "--set length=4 --set dtype=f32 ";
  save_run(selection, "PRETEND_LAUNCH_MS=10");
  save_run(selection + "--label second=run", "PRETEND_LAUNCH_MS=10");
  const std::string gate = selection + "--against auto --detect 5% --json -";
  const Outcome same = run(gate, "PRETEND_LAUNCH_MS=10");
  EXPECT_EQ(same.status, 0) << same;
  EXPECT_EQ(number(verdict_on(same.json(), single)["samples"]), 3);
  const Outcome slower = run(gate, "PRETEND_LAUNCH_MS=11");
  EXPECT_EQ(slower.status, 1) << slower;
  EXPECT_EQ(number(verdict_on(slower.json(), single)["samples"]), 33);
  const Outcome passing_burst =
      run(selection + "--against auto --json -",
          "PRETEND_LAUNCH_MS=10 PRETEND_SLOW_AT_FIRST=3 PRETEND_LOG=" + path("log"));
  EXPECT_EQ(passing_burst.status, 0) << passing_burst;
  EXPECT_EQ(number(verdict_on(passing_burst.json(), single)["samples"]), 13);
}

TEST_F(Baseline, ASelectionLimitsWhatIsExpectedButALostCaseFails) {
  save_run("--rounds 1 --phase steady,upload --threads 1,2");
  const std::string gate = " --rounds 1 --against auto --json -";
  const Outcome narrow = run("--set dtype=f32 --set length=4" + gate);
  EXPECT_EQ(narrow.status, 0) << narrow;
  EXPECT_EQ(narrow.json()["cases"].elements().size(), 1);
  const Outcome lost = run("--set length=4" + gate, "PRETEND_NO_F64=1");
  EXPECT_EQ(lost.status, 3);
  EXPECT_THAT(verdicts(lost.json()), HasSubstr("dtype:f64/length:4/threads:1/steady:missing"));
  EXPECT_EQ(lost.json()["cases"].elements().size(), 2);
}

TEST_F(Baseline, OtherHardwareGivesNoVerdictUnlessAcross) {
  const std::string selection = "--rounds 1 --set length=4 ";
  save_run(selection);
  const std::string testbed = testbeds_in(path("baselines")).at(0);
  EXPECT_THAT(testbed, ContainsRegex("-[0-9]+c_test-double$"));
  const Outcome other = run(selection + "--against " + testbed, "PRETEND_MODEL=other");
  EXPECT_EQ(other.status, 4);
  EXPECT_THAT(other.out, HasSubstr("pretend:0 differs: test double -> other"));
  EXPECT_EQ(run(selection + "--across --against " + testbed, "PRETEND_MODEL=other").status, 0);
  EXPECT_THAT(run(selection + "--against auto", "PRETEND_MODEL=other").err,
              HasSubstr("no baseline for this machine"));
}

TEST_F(Baseline, KeepsTheLastSeveralALineForEachRound) {
  write("baselines/box/mine.json", made_run({{"k", 1}}).pretty());
  for (int i = 0; i < 5; ++i)
    EXPECT_EQ(save(made_run({{"k", 1 + (i / 1000.0)}}), "--keep 3").status, 0);
  EXPECT_EQ(files(), 3 + 1);
  EXPECT_THAT(save(made_run({{"k", 1.004}})).out, HasSubstr("Already saved"));
  EXPECT_EQ(files(), 3 + 1);
  EXPECT_EQ(std::ranges::count(read_file(path("baselines/box/0005-0000-00-00.json")), '\n'),
            10 + 5);
  EXPECT_THAT(in_folder("baseline list").out, ContainsRegex("box +4 +1"));
  EXPECT_THAT(in_folder("baseline show").out, ContainsRegex("k +4 +1.00 ms"));
  EXPECT_TRUE(refused(in_folder("baseline show --testbed other"), "no testbed 'other'"));
}

TEST_F(Baseline, RefusesWrongAnswersDebugBuildsAndUnfinishedRuns) {
  EXPECT_EQ(run("--rounds 1 --out " + path("wrong.json"), "PRETEND_WRONG=1").status, 3);
  EXPECT_EQ(save(read_json("wrong.json")).status, 3);
  const auto ours = [](const char* fields) {
    return made_run({{"k", 1}}, 3, Json::Object{{"kerngauge", Json::parse(fields)}});
  };
  EXPECT_TRUE(refused(save(ours(R"({"build_type": "Debug", "cases": 1})")), "debug build"));
  EXPECT_TRUE(refused(save(ours(R"({"build_type": "Release", "cases": 2})")), "1 of its 2 cases"));
  EXPECT_TRUE(
      refused(in_folder("baseline save tests/data/cases/truncated/new.json"), "did not finish"));
  EXPECT_TRUE(
      refused(in_folder("baseline save tests/data/cases/control_same/new.json --testbed ../up"),
              "a testbed's name"));
  EXPECT_FALSE(fs::exists(path("baselines")));
}

TEST_F(Baseline, ALibraryThatSaysDebugIsOnlyAWarning) {
  const Json run = made_run({{"k", 1}}, 3, Json::Object{{"library_build_type", "debug"}});
  const Outcome outcome = save(run);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("debug build of Google Benchmark"));
  EXPECT_EQ(save(run, "--allow-debug-library --reset k").err, "");
}

TEST_F(Baseline, ABaseWithNoCaseInCommonIsNoPass) {
  save_run("--rounds 1 --set length=4");
  const std::string other = "--rounds 1 --set length=8 --against ";
  EXPECT_EQ(run(other + path("r.json")).status, 4);
  EXPECT_EQ(run(other + "auto").status, 4);
  EXPECT_EQ(run(other + "auto --allow-no-baseline").status, 0);
}

TEST_F(Baseline, ATestbedBringsItsPolicy) {
  save(made_run({{"k", 1}}));
  EXPECT_EQ(compare({{"k", 1.2}}).status, 1);
  write("baselines/policy.json",
        R"({"version": 1, "rules": [{"match": "k", "threshold": "30%"}]})");
  EXPECT_EQ(compare({{"k", 1.2}}).status, 0);
  write("baselines/box/policy.json", R"({"version": 1, "rules": []})");
  EXPECT_EQ(compare({{"k", 1.2}}).status, 1);
}

TEST(ControlLoop, TellsAChangedMachineFromChangedCode) {
  const auto run = [](double time, double ceiling, const char* kind = "processor",
                      const char* simd = "AVX2") {
    const Json context = Json::parse(fmt::format(
        R"({{"kerngauge": {{"devices": [{{"name": "cpu", "kind": "{}", "facts": {{"simd": "{}"}}}}],
            "ceilings": {{"peak/tuned/cpu/what:f32/threads:1/steady": {}}}}}}})",
        kind, simd, ceiling));
    RunResult stored = interpret_run(
        made_run({{"nbody/tiled/cpu/bodies:9/threads:1/steady", time}}, 10, context), "run");
    stored.cases[0].work.ceiling = "f32";
    return std::vector{stored};
  };
  const std::vector base = run(1, 100);
  const auto verdict = [&](const std::vector<RunResult>& newer) {
    return compare_runs({base}, newer, {}).cases.at(0);
  };
  EXPECT_EQ(verdict(run(2, 100)).judgement.verdict, Verdict::slower);
  EXPECT_EQ(verdict(run(2, 50)).judgement.verdict, Verdict::inconclusive);
  EXPECT_THAT(verdict(run(2, 50)).detail, HasSubstr("the machine changed"));
  EXPECT_TRUE(verdict(run(2, 50)).is_suspect());
  std::vector starved_control = run(1.25, 80);
  starved_control[0].cases[0].notes[disturbed_ceiling_note] = "it was";
  EXPECT_EQ(verdict(starved_control).judgement.verdict, Verdict::slower);
  EXPECT_EQ(verdict(run(1.25, 80)).judgement.verdict, Verdict::inconclusive);
  EXPECT_FALSE(verdict(run(1.25, 80)).withholds_pass());
  EXPECT_EQ(verdict(run(3, 50)).judgement.verdict, Verdict::slower);
  EXPECT_EQ(verdict(run(0.5, 200)).judgement.verdict, Verdict::inconclusive);
  EXPECT_EQ(verdict(run(2, 50, "gpu")).judgement.verdict, Verdict::slower);
  EXPECT_EQ(verdict(run(2, 50, "processor", "SSE4")).judgement.verdict, Verdict::slower);
}

}  // namespace
}  // namespace kerngauge::test
