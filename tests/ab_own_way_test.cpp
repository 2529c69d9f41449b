// `ab` measures what the program would, and finds its cases whatever else the program prints.
#include "analysis/own_way.hpp"
#include "fixtures/benchmark_filter.hpp"
#include "tests/ab.hpp"

namespace kerngauge::test {
namespace {

testing::AssertionResult is_slower(const Outcome& outcome, const std::string& name, double least,
                                   double most, const std::string& detail = "") {
  const Json verdict = outcome.status == 1 ? verdict_on(outcome.json(), name) : Json();
  const double ratio = number(verdict["ratio"]);
  if (verdict["verdict"].text() == "slower" && ratio > least && ratio < most &&
      verdict["detail"].text().find(detail) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << outcome;
}

TEST_F(Ab, SeesPastASlowFirstCall) {
  EXPECT_TRUE(is_slower(ab({"k=lazy:0.1"}, {"k=lazy:0.2"}), "k", 1.99, 2.01, "own way, since"));
}

TEST_F(Ab, SeesACostThatComesSeldomOrGrows) {
  const Outcome outcome = ab({"a=steady:0.2", "b=steady:0.2", "c=steady:0.2"},
                             {"a=stalls:0.2", "b=grows:0.2", "c=steady:0.2"});
  EXPECT_TRUE(is_slower(outcome, "a", 3, 5, "own way"));
  EXPECT_TRUE(is_slower(outcome, "b", 2, 10, "own way"));
  EXPECT_EQ(verdict_on(outcome.json(), "c")["verdict"].text(), "same");
  EXPECT_TRUE(verdict_on(outcome.json(), "c")["detail"].is_null());
}

TEST_F(Ab, SeesStateThatAnEarlierCaseLeft) {
  const Outcome outcome = ab({"insert=fills:10", "find=reads:10", "last=5"},
                             {"insert=fills:10", "find=reads:20", "last=5"});
  EXPECT_TRUE(is_slower(outcome, "find", 1.99, 2.01, "after the cases before it"));
  EXPECT_NEAR(number(verdict_on(outcome.json(), "find")["base_seconds"]), 10e-3, 1e-9);
  // The same, where the base's time does not depend on that state, and the change is small.
  EXPECT_TRUE(is_slower(ab({"insert=fills:1", "find=1"}, {"insert=fills:1", "find=reads:1.2"}),
                        "find", 1.19, 1.21));
}

TEST_F(Ab, ACrashThatNeedsTheWholeProgramCounts) {
  const Outcome outcome = ab({"a=fills:1", "b=1", "c=1"}, {"a=fills:1", "b=chokes:1", "c=1"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(verdicts(outcome.json()), "b:error a:same c:same");
  const Words choking{"a=fills:1", "b=chokes:1"};
  EXPECT_EQ(verdicts(ab(choking, choking).json()), "a:same b:skipped");
}

TEST_F(Ab, NoPassComesBeforeTheProgramsOwnWay) {
  const Outcome outcome = ab({"k=drags:1"}, {"k=drags:1"}, "--budget 3 --out " + path("out"));
  EXPECT_EQ(outcome.status, 4) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("No verdict: the budget was spent"));
  EXPECT_EQ(kerngauge(fmt::format("compare {0}/base.json {0}/new.json", path("out"))).status, 4);
}

TEST_F(Ab, FindsACaseBehindABannerAndStartsNoLineOfALog) {
  std::string banner = "--banner=";
  for (int line = 0; line < 50; ++line) banner += fmt::format("line {}\n", line);
  const Words base{banner + "loading... ", "changed=10", "other=10"};
  Words fresh = base;
  fresh[1] = "changed=20";
  const std::string counted =
      write("counted", fmt::format("echo >>{}; exec \"$@\"", path("starts")));
  const auto side = [&](const Words& words) {
    return fmt::format("sh {} {} {} {} {}", counted, built("bin/scripted_program"),
                       shell_word(words[0]), words[1], words[2]);
  };
  EXPECT_EQ(verdicts(ab_of(side(base), side(fresh)).json()), "changed:slower other:same");
  // On each side: the listing, finding the cases, all the other lines at once, 24 samples, and its
  // own way.
  EXPECT_EQ(read_file(path("starts")).size(), 2 * (3 + 24 + 1));
  EXPECT_EQ(verdicts(ab(base, fresh, "^changed$").json()), "changed:slower");
  EXPECT_THAT(log(), AllOf(testing::SizeIs(2 * 14), testing::Each(HasSubstr("changed="))));
}

TEST_F(Ab, KeepsToTheCommandsOwnFilter) {
  const Words cases{"--benchmark_filter=^a", "a1=1", "a2=1", "b2=crash"};
  EXPECT_EQ(verdicts(ab(cases, cases).json()), "a1:same a2:same");
  EXPECT_EQ(verdicts(ab(cases, cases, "2").json()), "a2:same");
}

TEST_F(Ab, ListsAProgramThatHasAFileReporter) {
  EXPECT_TRUE(is_slower(ab({"--file-reporter", "k=1"}, {"--file-reporter", "k=2"}), "k", 1.9, 2.1));
}

TEST_F(Ab, TheListingHasTheTimeout) {
  const std::string slow = fmt::format("sh {}", write("slow", "exec sleep 600"));
  const Outcome outcome = ab_of(slow, slow, "--timeout 0.5");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("no answer in 0.5 s; --timeout allows more"));
}

TEST_F(Ab, TakesALibraryThatListsAsJson) {
  // A double of the library after 1.9.5, in which the last --benchmark_format counts.
  const std::string recent = write("recent", R"(
    for word; do case $word in --benchmark_format=*) format=${word#*=} ;; --benchmark_list*) list=1 ;; esac; done
    [ "$list$format" = 1json ] || exec "$@"
    printf '{\n  "benchmarks": [\n    {\n      "name": "k/iterations:1/manual_time"\n    }\n  ]\n}\n')");
  const auto side = [&](const char* cases) {
    return fmt::format("sh {} {} {} --benchmark_format=json", recent, built("bin/scripted_program"),
                       cases);
  };
  EXPECT_EQ(verdicts(ab_of(side("k=1 m=crash"), side("k=2 m=hang"), "k").json()), "k:slower");
}

TEST(BenchmarkFilter, StaysShortForAnyNumberOfCases) {
  Words names;
  for (int i = 0; i < 100000; ++i) names.push_back(fmt::format("sort/{}", i));
  EXPECT_EQ(filter_without(names, Words{"find/1"}), "-^sort/");
  EXPECT_THAT(
      filter_without(names, Words{"loading... sort/x"}),
      AllOf(testing::StartsWith("-^sort/0$|^sort/1$"), testing::SizeIs(testing::Lt(20000))));
  EXPECT_LT(filter_for(names).text.size(), 20000);
  EXPECT_EQ(filter_without({}, names), "");
}

TEST(OwnWay, ACostThatSomeSamplesMetDoesNotPassForTheirNoise) {
  CaseResult samples;
  for (int i = 0; i < 12; ++i) samples.rounds.push_back({1, i % 3 == 0 ? 10.0 : 1.0});
  EXPECT_TRUE(disagrees({0, departure_of(samples, {.rounds = {{1, 4}}})}, 0, 0.05, false));
  EXPECT_EQ(departure_of(samples, {.rounds = {{1, 1.2}}}), 0);
}

TEST(OwnWay, OnlyWhatShortSamplesCouldHideIsADisagreement) {
  EXPECT_FALSE(disagrees({0.2, 0.2}, 0, 0.05, false));
  EXPECT_TRUE(disagrees({-1, -1}, 0, 0.05, false));
  EXPECT_TRUE(disagrees({0, 0.15}, 0, 0.05, false));
  EXPECT_FALSE(disagrees({0, 0.15}, 0.2, 0.05, false));
  EXPECT_FALSE(disagrees({0.15, 0}, 0, 0.05, false));
  EXPECT_TRUE(disagrees({0.15, 0}, 0, 0.05, true));
}

}  // namespace
}  // namespace kerngauge::test
