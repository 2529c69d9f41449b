// `ab`, on programs and devices whose times are scripted.
#include "tests/ab.hpp"

#include "fixtures/pinning.hpp"

namespace kerngauge::test {
namespace {

TEST_F(Ab, NamesOnlyTheSlowerCase) {
  const Outcome outcome =
      ab({"a=10", "b=10", "c=10", "d=10"}, {"a=10.3", "b=11", "c=8", "e=10"},
         "--policy " +
             write("p.json", R"({"version": 1, "rules": [{"match": "d", "removed": true}]})"));
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_EQ(verdicts(outcome.json()), "b:slower d:missing c:faster a:same e:new");
  EXPECT_NEAR(number(verdict_on(outcome.json(), "b")["ratio"]), 1.1, 1e-9);
}

TEST_F(Ab, PairsEachCaseBackToBackOnOneProcessor) {
  ASSERT_EQ(ab({"a=10", "b=20"}, {"a=10.1", "b=20.1"}).status, 0);
  const Words lines = log();
  // Each side runs whole at the start, and again at the end.
  ASSERT_EQ(lines.size(), 4 + (2 * 2 * 12) + 4);
  const std::string all = fmt::format("{}", fmt::join(allowed_processors(), ","));
  for (std::size_t i = 4; i + 4 < lines.size(); i += 2) {
    const std::string name = i % 4 == 0 ? "a=10" : "b=20";
    const std::string processors = i < 8 ? all : lines[i].substr(lines[i].find(' ') + 1);
    EXPECT_THAT((Words{lines[i], lines[i + 1]}),
                testing::UnorderedElementsAre(fmt::format("{} {}", name, processors),
                                              fmt::format("{}.1 {}", name, processors)));
    EXPECT_TRUE(i < 8 || processors.find(',') == std::string::npos) << lines[i];
  }
}

TEST_F(Ab, GivesWhatCompareGivesForItsSamples) {
  const Outcome live = ab({"a=10", "b=10", "c=error", "d=10", "e=error"},
                          {"a=10", "b=12", "c=error", "e=10"}, "--out " + path("out"));
  EXPECT_EQ(verdicts(live.json()), "d:missing b:slower a:same e:new c:skipped");
  const Outcome stored =
      kerngauge(fmt::format("compare {0}/base.json {0}/new.json --json -", path("out")));
  EXPECT_EQ(stored.status, live.status);
  EXPECT_EQ(verdicts(stored.json()), verdicts(live.json()));
  EXPECT_EQ(stored.err, live.err);
  EXPECT_EQ(verdict_on(live.json(), "b")["clock"].text(), "manual");
}

TEST_F(Ab, ACaseThatBothSidesSkipCostsNothingButIsNoPassAlone) {
  EXPECT_EQ(ab({"a=1", "wide=error"}, {"a=1", "wide=error"}).status, 0);
  EXPECT_EQ(ab({"wide=error"}, {"wide=error"}).status, 4);
}

TEST_F(Ab, ABaseThatFailsOnceIsSampledAgain) {
  const std::string script = fs::absolute("tests/data/green/fails_once.sh");
  for (const int failing : {1, 2, 11, 14}) {
    const auto side = [&](int time, int fails_at, char tag) {
      return fmt::format("env -C {} {} {} {} {}{}", path(""), script, time, fails_at, tag, failing);
    };
    const Outcome outcome = ab_of(side(10, failing, 'b'), side(30, 0, 'n'),
                                  "--detect 20% --out " + path("out"), "HOME=/home/alice");
    EXPECT_EQ(verdicts(outcome.json()), "b:slower a:same") << failing;
    EXPECT_NEAR(number(verdict_on(outcome.json(), "b")["ratio"]), 3, 1e-9);
    EXPECT_EQ(number(verdict_on(outcome.json(), "b")["samples"]), 12);
    EXPECT_THAT(
        read_file(path("out/base.json")),
        AllOf(HasSubstr(failing == 11 ? "~/data.bin" : "benchmarks"), Not(HasSubstr("alice"))));
  }
}

TEST_F(Ab, ASlowdownThatTheBudgetLeavesUnprovedIsNoPass) {
  Words base, fresh;
  for (int i = 0; i < 200; ++i) {
    base.push_back(fmt::format("k{}=1", i));
    fresh.push_back(fmt::format("k{}=3", i));
  }
  EXPECT_THAT(ab(base, fresh, "--budget 2").status, testing::AnyOf(1, 4));
}

TEST_F(Ab, AStoppedSampleIsTakenAgain) {
  const Outcome outcome = ab({"k=10"}, {"k=stopped:10"}, "--out " + path("out"));
  EXPECT_EQ(outcome.status, 0) << outcome;
  const std::vector<Json> rows = iteration_rows(read_json("out/new.json"));
  EXPECT_EQ(rows.size(), 12);
  for (const Json& row : rows) EXPECT_NEAR(number(row["real_time"]), 10e6, 1);
}

TEST_F(Ab, ThePrintedAcceptLapsesWithTheBasesProgram) {
  const auto gate = [&](const char* base, const char* fresh, const std::string& options) {
    return kerngauge(fmt::format("ab --base '{0} k={1}' --new '{0} k={2}' {3}",
                                 built("bin/scripted_program"), base, fresh, options));
  };
  std::string rule;
  for (const std::string& line : gate("1", "2", "").lines())
    rule += line.starts_with("  {") ? line : "";
  const std::string policy =
      "--policy " + write("p.json", fmt::format(R"({{"version": 1, "rules": [{}]}})", rule));
  EXPECT_EQ(gate("1", "2", policy).status, 0) << rule;
  EXPECT_EQ(gate("2", "4", policy).status, 1);
}

TEST_F(Ab, SpendsFurtherRoundsOnlyOnWhatIsUndecided) {
  // Half of the pairs of `wild` are slower and half faster, whatever their order.
  const Outcome outcome = ab({"calm=10", "wild=10"}, {"calm=10", "wild=alternating"},
                             "--detect 20% --out " + path("out"));
  EXPECT_EQ(outcome.status, 4) << outcome;
  EXPECT_EQ(verdicts(outcome.json()), "wild:inconclusive calm:same");
  EXPECT_EQ(iteration_rows(read_json("out/new.json"), "calm").size(), 12);
  EXPECT_EQ(iteration_rows(read_json("out/base.json"), "wild").size(), 80);
  EXPECT_THAT(outcome.err, HasSubstr("a larger --budget"));
}

TEST_F(Ab, TakesAnyName) {
  const Words names{
      "f<a, b>(*[x]{2}|\\\"+?$^.", "-minus", "all", "k", "k/8", "two\nlines", "größe ]}", " k "};
  Words base, fresh;
  for (const std::string& name : names) {
    base.push_back(name + "=10");
    fresh.push_back(name + (name == "k" ? "=10" : "=20"));
  }
  base.insert(base.end(), {"twin=10", "twin=30"});
  fresh.insert(fresh.end(), {"twin=10", "twin=60"});
  const Json verdict = ab(base, fresh).json();
  EXPECT_EQ(verdict["cases"].elements().size(), names.size() + 2) << verdicts(verdict);
  for (const std::string& name : names)
    EXPECT_EQ(verdict_on(verdict, name)["verdict"].text(), name == "k" ? "same" : "slower") << name;
  EXPECT_EQ(verdict_on(verdict, "twin")["verdict"].text(), "same");
  EXPECT_EQ(verdict_on(verdict, "twin #2")["verdict"].text(), "slower");
}

TEST_F(Ab, AFailureCostsItsOwnCaseAndCountsOnlyOnTheNewSide) {
  const Outcome outcome = ab({"a=10", "b=10", "c=10", "d=crash", "e=10", "f=10"},
                             {"a=error", "b=crash", "c=hang", "d=10", "e=10"}, "--timeout 10");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(verdicts(outcome.json()), "a:error b:error c:error f:missing e:same d:new");
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("it went wrong"), HasSubstr("signal 6"),
                                 HasSubstr("no answer in 10 s")));
}

TEST_F(Ab, ABudgetThatEndsBeforeEveryCaseHasRunGivesNoVerdict) {
  const Outcome outcome = ab({"a=10", "b=10"}, {"a=hang", "b=10"}, "--budget 1");
  EXPECT_EQ(outcome.status, 4) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("before every case had run once"));
}

TEST_F(Ab, FollowsARename) {
  const std::string policy =
      write("p.json", R"({"version": 1, "rules": [{"match": "^old/", "rename": "new/"}]})");
  EXPECT_EQ(verdicts(ab({"old/8=10", "x=1"}, {"new/8=20", "x=1"}, "/8$ --policy " + policy).json()),
            "new/8:slower");
}

TEST_F(Ab, EachFaultIsNamed) {
  EXPECT_TRUE(refused(ab({"a=1"}, {"a=1"}, "nothing"), "no case of either side matches"));
  EXPECT_TRUE(refused(ab({"a=1"}, {"a=1"}, "--device cpu"), "only a REGEX"));
  EXPECT_TRUE(refused(kerngauge("ab --base absent --new true"), "cannot start absent"));
  EXPECT_TRUE(refused(kerngauge("ab --base true --new true"), "listed no benchmarks"));
  const auto pair = [](const std::string& base, const std::string& fresh) {
    return kerngauge(fmt::format("ab --base {} --new {}", shell_word(base), shell_word(fresh)));
  };
  EXPECT_TRUE(
      refused(pair(built("bin/kerngauge"), built("bin/example_suite")), "one side is kerngauge"));
  EXPECT_TRUE(
      refused(pair(built("bin/kerngauge") + " run", built("bin/kerngauge")), "takes no verb"));
}

TEST_F(Ab, TwoBuildsGetOneWorkerASideInEachRound) {
  const Outcome outcome = on_pretend_device("PRETEND_LOG=" + path("log"), "PRETEND_LAUNCH_MS=3");
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_NEAR(number(outcome.json()["geomean"]), 1.5, 1e-6);
  // Each line says how many cases that process had set up before. The last round is as `run` has
  // it.
  Words expected;
  for (int round = 0; round < 12 + 1; ++round) expected.insert(expected.end(), {"0", "1"});
  EXPECT_EQ(log(), expected);
}

TEST_F(Ab, TwoBuildsAreStillVerified) {
  const Outcome outcome = on_pretend_device("", "PRETEND_WRONG=1", "--set dtype=f32");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out, HasSubstr("the reference is 7"));
  EXPECT_EQ(on_pretend_device("PRETEND_WRONG=1", "", "--set dtype=f32").status, 3);
}

TEST_F(Ab, AProbeThatCrashesOnOneSideIsNoPass) {
  EXPECT_EQ(on_pretend_device("PRETEND_PROBE_DIES=1", "").status, 4);
  EXPECT_EQ(on_pretend_device("", "PRETEND_PROBE_DIES=1").status, 3);
}

}  // namespace
}  // namespace kerngauge::test
