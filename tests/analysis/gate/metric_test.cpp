// Verdicts by counts, CPU time and counters, on result files that are made up.
#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {
namespace {

class ByMetric : public InFolder {
 protected:
  /// Ten rounds of the case k. Each value of the fields is off by up to half the `scatter`.
  std::string timed(const std::string& file, const Json::Object& fields, double scatter = 0.01) {
    Json run = made_run({{"k", 1}});
    Json::Array rows = run["benchmarks"].elements();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (const auto& [key, value] : fields)
        rows[i].set(key, number(value) * (1 + (scatter * (static_cast<double>(i) - 4.5) / 10)));
    }
    run.set("benchmarks", rows);
    return write(file, run.compact());
  }

  /// A run that only counted. Each file is from a machine with another number of processors.
  std::string counted(const std::string& file, double instructions,
                      const std::string& offsets = "0, 0", const std::string& libc = "2.36",
                      const std::string& more = "") {
    return write(
        file,
        fmt::format(R"({{"context": {{"date": "2026-01-01T00:00:{0:02}+00:00", "num_cpus": {0},
        "kerngauge_metrics": "instructions", "counting": {{"features": "x86-64 avx2", "libc": "{1}"}}}},
      "benchmarks": [{{"name": "k", "run_type": "iteration", "real_time": {0}e3, "instructions": {2}, "allocations": 0,
        "counting": {{"iterations": 10, "offsets": {{"instructions": [{3}], "allocations": [0, 0]}}{4}}},
        "functions": {{"instructions": {{"steady": 900, "grows": {5}}}}}}}]}})",
                    ++files_, libc, instructions, offsets, more, instructions - 900));
  }

  static Outcome compare(const std::string& base, const std::string& newer,
                         const std::string& options = "") {
    return kerngauge(fmt::format("compare {} {} --json - {}", base, newer, options));
  }
  Outcome save(const std::string& file, const std::string& options = "") {
    return kerngauge(
        fmt::format("baseline save {} --baselines {} {}", file, path("baselines"), options));
  }

 private:
  int files_ = 0;
};

TEST_F(ByMetric, ACaseAppearsOnceForEachAndFailsIfAnyIsWorse) {
  const Outcome outcome = compare(timed("a.json", {{"cpu_time", 1}, {"rate", 100}, {"bytes", 50}}),
                                  timed("b.json", {{"cpu_time", 1.2}, {"rate", 50}, {"bytes", 25}}),
                                  "--metric time,cpu_time --metric rate:higher,bytes");
  EXPECT_EQ(outcome.status, 1) << outcome;
  Words found;
  const Json document = outcome.json();
  for (const Json& each : document["cases"].elements())
    found.push_back(fmt::format("{} {} {:.1f}", each["metric"].text(), each["verdict"].text(),
                                number(each["ratio"])));
  EXPECT_THAT(found, ElementsAre("rate slower 2.0", "cpu_time slower 1.2", "bytes faster 0.5",
                                 "time same 1.0"));
  EXPECT_NEAR(number(verdict_on(document, "k")["new"]), 50, 0.1);
}

TEST_F(ByMetric, ACounterThatIsLostMisspeltOrRisesFromZeroIsNoPass) {
  const std::string none = timed("none.json", {}), zero = timed("zero.json", {{"misses", 0}});
  EXPECT_EQ(compare(zero, zero, "--metric misses").status, 0);
  EXPECT_EQ(compare(zero, timed("some.json", {{"misses", 0.01}}, 0), "--metric misses").status, 1);
  EXPECT_EQ(compare(zero, none, "--metric misses").status, 3);
  EXPECT_EQ(compare(zero, zero, "--metric time,mises").status, 4);
  EXPECT_EQ(compare(none, none, "--metric time,instructions").status, 4);
  EXPECT_TRUE(refused(compare(none, none, "--metric items_per_second"), "items_per_second:higher"));
  EXPECT_TRUE(refused(compare(none, none, "--metric time:higher"), "never better"));
}

TEST_F(ByMetric, CpuTimeIsNoGainWhereTheCaseHasGainedThreads) {
  const std::string base = timed("base.json", {{"cpu_time", 1}});
  Json run = made_run({{"k", 0.1}});
  Json::Array rows = run["benchmarks"].elements();
  rows.front().set("wall_only", true);
  run.set("benchmarks", rows);
  const std::string threaded = write("new.json", run.compact());
  EXPECT_EQ(compare(base, threaded, "--metric cpu_time").status, 4);
  EXPECT_THAT(compare(threaded, threaded, "--metric cpu_time").out,
              HasSubstr("leaves out its other threads"));
}

TEST_F(ByMetric, CountsSeeOnePercentOnAnotherMachineOfTheSameKind) {
  const std::string base = counted("base.json", 1000);
  EXPECT_EQ(compare(base, counted("a.json", 1009)).status, 0);
  const Outcome outcome = compare(base, counted("b.json", 1011));
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_EQ(verdict_on(outcome.json(), "k")["functions"].compact(),
            R"([{"name":"grows","base":100,"new":111,"unit":"instructions"}])");
  EXPECT_EQ(compare(base, path("b.json"), "--threshold 2%").status, 0);
  EXPECT_EQ(compare(base, counted("c.json", 1000, "0, 0", "2.39")).status, 4);
  EXPECT_EQ(compare(base, path("c.json"), "--across").status, 0);
  EXPECT_EQ(compare(base, path("a.json"), "--metric time").status, 4);
}

TEST_F(ByMetric, AFunctionThatWasOnlyInlinedElsewhereHasNotGrown) {
  const auto with_profile = [&](const char* file, double total, const std::string& profile) {
    return write(file,
                 fmt::format(R"({{"benchmarks": [{{"name": "k", "real_time": 1, "instructions": {},
                                        "functions": {{"instructions": {{{}}}}}}}]}})",
                             total, profile));
  };
  const Outcome outcome = compare(
      with_profile(
          "a.json", 1000,
          R"("moved, inlined in main": 500, "f, inlined in big": 400, "f, inlined in small": 100)"),
      with_profile("b.json", 1050,
                   R"("moved": 500, "f, inlined in big": 400, "f, inlined in small": 150)"),
      "--metric instructions");
  EXPECT_EQ(verdict_on(outcome.json(), "k")["functions"].compact(),
            R"([{"name":"f, inlined in small","base":100,"new":150,"unit":"instructions"}])");
}

TEST_F(ByMetric, ACountThatDoesNotRepeatIsJudgedByItsSpread) {
  const std::string base = counted("base.json", 1000, "-15, 0, 15");
  const Outcome open = compare(base, counted("a.json", 1030, "-15, 0, 15"));
  EXPECT_EQ(verdicts(open.json()), "k:inconclusive");
  EXPECT_THAT(open.out, HasSubstr("does not repeat"));
  EXPECT_EQ(compare(base, counted("b.json", 1100, "-15, 0, 15")).status, 1);
}

TEST_F(ByMetric, WorkThatWentOutOfSightIsNoGainAndAFaultNoBase) {
  const std::string base = counted("base.json", 2000),
                    blind = counted("a.json", 1000, "0, 0", "2.36", R"(, "blind": "a child")");
  EXPECT_EQ(compare(base, blind).status, 4);
  const std::string broken = counted("b.json", 1000, "", "2.36", R"(, "error": "no count came")");
  EXPECT_EQ(compare(broken, broken).status, 3);
  EXPECT_EQ(compare(broken, counted("c.json", 1000)).status, 3);
  EXPECT_EQ(save(broken).status, 3);
}

TEST_F(ByMetric, SavingNeverRaisesTheAcceptedCount) {
  const auto against_testbed = [&](double instructions) {
    return compare("auto", counted("new.json", instructions), "--baselines " + path("baselines"))
        .status;
  };
  ASSERT_EQ(save(counted("a.json", 1000)).status, 0);
  ASSERT_EQ(save(counted("a.json", 1008), "--keep 1").status, 0);
  EXPECT_EQ(against_testbed(1016), 1);
  EXPECT_EQ(save(counted("a.json", 1016), "--noise").status, 1);
  ASSERT_EQ(save(counted("a.json", 1016), "--reset k").status, 0);
  EXPECT_EQ(against_testbed(1016), 0);
  ASSERT_EQ(save(counted("a.json", 950)).status, 0);
  EXPECT_EQ(against_testbed(1016), 1);
  EXPECT_THAT(kerngauge("baseline show --baselines " + path("baselines")).out,
              ContainsRegex("k +950 +0"));
}

TEST_F(ByMetric, ThePrintedRuleExcusesOnlyItsOwnMetric) {
  const std::string base = timed("a.json", {{"instructions", 1000}, {"bytes", 10}}, 0);
  const std::string newer = timed("b.json", {{"instructions", 1020}, {"bytes", 10}}, 0);
  const Words lines =
      kerngauge(fmt::format("compare {} {} --metric instructions", base, newer)).lines();
  const std::string& rule = lines.at(lines.size() - 2);
  EXPECT_THAT(rule, HasSubstr(R"("metric":"instructions","accept":"3%")"));
  const std::string policy =
      " --policy " + write("policy.json", R"({"version": 1, "rules": [)" + rule + "]}");
  EXPECT_EQ(compare(base, newer, "--metric instructions" + policy).status, 0);
  EXPECT_EQ(compare(base, timed("c.json", {{"instructions", 1020}, {"bytes", 10.2}}, 0),
                    "--metric instructions,bytes --threshold 1%" + policy)
                .status,
            1);
}

}  // namespace
}  // namespace kerngauge::test
