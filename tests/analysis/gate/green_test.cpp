// Stored results that once got status 0 and should not, or did not and should.
#include "support/process/shell_words.hpp"
#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {
namespace {

Outcome compare(const std::string& base, const std::string& newer,
                const std::string& options = "--json -") {
  return kerngauge(
      fmt::format("compare tests/data/green/{} tests/data/green/{} {}", base, newer, options));
}

TEST(Green, ALargeSlowdownIsProvedOrASuspect) {
  struct Row {
    const char *base, *newer;
    int status;
    const char* verdicts;
    double ratio;
  };
  for (const auto& [base, newer, status, expected, ratio] :
       {Row{"history", "history_new.json", 1, "match:slower", 3},
        {"one-sample-base.json", "one-sample-new.json", 4, "b:inconclusive a:inconclusive", 4.85},
        {"outlier-base.json", "outlier-new-3x.json", 4, "a:inconclusive", 3},
        {"steady", "new-with-stale-run", 1, "a:slower b:same", 3},
        {"older-libraries-base.json", "older-libraries-new.json", 1,
         "nbody/tiled/cpu/dtype:f32/bodies:4096/threads:1/steady:slower", 3.03},
        {"rms_base.json", "rms_new.json", 1, "resample:slower steady:same", 2},
        {"vendored_base.json", "vendored_new.json", 1, "queue/threads:2:slower", 2}}) {
    const Outcome outcome = compare(base, newer);
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_EQ(verdicts(outcome.json()), expected);
    const Json worst = outcome.json()["cases"].elements().at(0);
    EXPECT_NEAR(number(worst["ratio"]), ratio, 0.02) << base;
    EXPECT_EQ(worst["suspect"].get_or(false), status == 4) << base;
  }
}

TEST(Green, TheHeadlineSaysWhatIsUndecidedAndWhatCouldBeSeen) {
  EXPECT_THAT(
      compare("one-sample-base.json", "one-sample-new.json", "").lines().back(),
      testing::StartsWith("Verdict: inconclusive: 2 undecided (2 suspects); could see 400%;"));
  EXPECT_THAT(compare("skipped-case.json", "skipped-case.json", "").lines().back(),
              testing::StartsWith("Verdict: pass: 1 same, 1 skipped, 0 undecided; could see 5."));
}

TEST(Green, ADecimalCommaInAListIsNamed) {
  EXPECT_TRUE(refused(compare("decimal_comma.json", "decimal_comma.json"), "C locale"));
}

class GreenFiles : public InFolder {
 protected:
  Outcome compare_made(const Json& base, const Json& newer, const std::string& options = "") {
    return kerngauge(fmt::format("compare {} {} --json - {}", write("base.json", base.compact()),
                                 write("new.json", newer.compact()), options));
  }
  /// With one more row, which has these fields.
  static Json with_row(Json run, const std::string& fields) {
    Json::Array rows = run["benchmarks"].elements();
    rows.push_back(Json::parse(R"({"run_type": "iteration", )" + fields + "}"));
    run.set("benchmarks", std::move(rows));
    return run;
  }
  static Json ours(const Times& times, const char* devices = R"({"name": "cpu"})") {
    return made_run(times, 10,
                    Json::parse(fmt::format(R"({{"kerngauge": {{"devices": [{}]}}}})", devices)));
  }
  static constexpr const char *on_cpu = "w/v/cpu/threads:1/steady",
                              *on_gpu = "w/v/cuda:0/threads:1/steady";
};

TEST_F(GreenFiles, ACaseThatFailsAlikeOnBothSidesCostsNothing) {
  const Json good = made_run({{"a", 1}});
  const auto failing = [&](const char* message) {
    return with_row(
        good,
        fmt::format(R"("name": "b", "error_occurred": true, "error_message": "{}")", message));
  };
  const Outcome alike = compare_made(failing("no AVX-512"), failing("no AVX-512"));
  EXPECT_EQ(alike.status, 0);
  EXPECT_EQ(verdicts(alike.json()), "a:same b:skipped");
  EXPECT_EQ(compare_made(failing("no AVX-512"), failing("wrong sum")).status, 3);
  EXPECT_EQ(verdicts(compare_made(failing("x"), made_run({{"a", 1}, {"b", 1}})).json()),
            "a:same b:new");
  const Json untimed = made_run({{"a", 1}, {"b", 0}});
  EXPECT_EQ(compare_made(untimed, untimed).status, 3);
}

TEST_F(GreenFiles, ABaseThatFailedInOneRepetitionKeepsTheOthers) {
  const Json base = with_row(made_run({{"a", 1}}), R"("name": "a", "error_occurred": true)");
  EXPECT_EQ(verdicts(compare_made(base, made_run({{"a", 3}})).json()), "a:slower");
}

TEST_F(GreenFiles, AWrongAnswerOfOursFailsOnEitherSide) {
  const Json right = ours({{on_cpu, 1}, {on_gpu, 1}});
  const Json wrong =
      with_row(ours({{on_cpu, 1}}),
               fmt::format(R"("name": "{}", "error_occurred": true, "status": "wrong")", on_gpu));
  EXPECT_EQ(compare_made(right, right).status, 0);
  for (const auto& [base, newer] : {std::pair(right, wrong), {wrong, right}, {wrong, wrong}})
    EXPECT_EQ(compare_made(base, newer).status, 3);
}

TEST_F(GreenFiles, ADeviceThatOneSideLacksIsNoPass) {
  const Json one = ours({{on_cpu, 1}});
  const Json both = ours({{on_cpu, 1}, {on_gpu, 1}}, R"({"name": "cpu"}, {"name": "cuda:0"})");
  EXPECT_EQ(compare_made(both, one).status, 3);
  const Outcome blind = compare_made(one, both);
  EXPECT_EQ(blind.status, 4);
  EXPECT_EQ(verdict_on(blind.json(), on_gpu)["detail"].text(),
            "the base does not have the device cuda:0");
  EXPECT_EQ(compare_made(one, ours({{on_cpu, 1}, {"w/more/cpu/threads:1/steady", 1}})).status, 0);
}

TEST_F(GreenFiles, AProjectsTagThatLooksLikeTheLibrarysHidesNothing) {
  const auto tagged = [](const char* version, double time) {
    return made_run({{"queue/threads:2", time}}, 10, Json::Object{{"library_version", version}});
  };
  EXPECT_EQ(compare_made(tagged("v0.3.1", 1), tagged("v3.0", 2)).status, 1);
  EXPECT_EQ(compare_made(tagged("v1.8.5", 1), tagged("v1.9.0", 2)).status, 4);
}

TEST_F(GreenFiles, AfterAFailureTheNextNewestRunOfTheBaseIsTheNewest) {
  const auto on_input = [&](double time, const char* digest) {
    Json::Array rows = ours({{on_cpu, time}})["benchmarks"].elements();
    for (Json& row : rows) row.set("input_digest", digest);
    return Json(Json::Object{{"context", ours({})["context"]}, {"benchmarks", rows}}).compact();
  };
  write("base/1.json", on_input(9, "old"));
  write("base/2.json", on_input(1, "current"));
  write("base/3.json", on_input(0, "current"));
  const Outcome outcome = kerngauge(fmt::format("compare {} {} --json -", path("base"),
                                                write("new.json", on_input(2, "current"))));
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_NEAR(number(outcome.json()["geomean"]), 2, 1e-6);
}

TEST_F(GreenFiles, JUnitIsWellFormedWhateverTheName) {
  if (!has_program("xmllint")) GTEST_SKIP() << "there is no xmllint";
  const std::string surrogate =
      write("s.json", R"({"benchmarks": [{"name": "\udc00\uffff\u0085", "real_time": 1}]})");
  for (const std::string& file :
       {std::string("tests/data/green/noncharacter-name.json"), surrogate}) {
    ASSERT_EQ(kerngauge(fmt::format("compare {0} {0} --junit {1}", file, path("v.xml"))).status, 0);
    EXPECT_EQ(execute("xmllint --noout " + path("v.xml")).status, 0) << file;
  }
}

TEST_F(GreenFiles, AClosedPipeCostsNoFile) {
  const std::string base = write("base.json", made_run({{"a", 1}}).compact());
  const Words commands{
      fmt::format("compare {0} {0} --markdown -", base),
      fmt::format("run ^wait --device pretend:0 --set length=4 --rounds 1 --against {}{}", base,
                  plugin_option("pretend_device"))};
  for (const std::string& command : commands) {
    // The reader has gone before the program starts.
    execute("bash -c " +
            shell_word(fmt::format("exec 5> >(true); wait $!; {} {} --json {} >&5 2>&5",
                                   built("bin/kerngauge"), command, path("v.json"))));
    EXPECT_FALSE(read_json("v.json")["verdict"].text().empty()) << command;
    fs::remove(path("v.json"));
  }
}

TEST_F(GreenFiles, ThePrintedAcceptLapsesAlthoughTheBaseNamesNoCommit) {
  for (const int repetitions : {10, 1}) {  // A slower case, and a suspect.
    const auto run = [&](double time) { return made_run({{"k", time}}, repetitions); };
    compare_made(run(1), run(2));
    std::string rule;
    for (const std::string& line :
         kerngauge(fmt::format("compare {} {}", path("base.json"), path("new.json"))).lines())
      rule += line.starts_with("  {") ? line : "";
    const std::string policy =
        "--policy " + write("p.json", fmt::format(R"({{"version": 1, "rules": [{}]}})", rule));
    EXPECT_EQ(compare_made(run(1), run(2), policy).status, 0) << rule;
    const Outcome later = compare_made(run(2), run(4), policy);
    EXPECT_EQ(later.status, repetitions == 1 ? 4 : 1);
    EXPECT_THAT(later.err, HasSubstr("has lapsed"));
  }
}

}  // namespace
}  // namespace kerngauge::test
