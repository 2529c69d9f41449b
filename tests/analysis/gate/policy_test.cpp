// Living with a gate.
#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {
namespace {

class PolicyFile : public InFolder {
 protected:
  Outcome compare(const Times& base, const Times& newer, const std::string& rules,
                  const std::string& options = "--json -") {
    return kerngauge(fmt::format(
        "compare {} {} --policy {} {}",
        write("base.json",
              made_run(base, 10, Json::Object{{"commit", "3f2a91c0ffee1234"}}).pretty()),
        write("new.json", made_run(newer).pretty()),
        write("rules.json", fmt::format(R"({{"version": 1, "rules": [{}]}})", rules)), options));
  }
};

TEST_F(PolicyFile, TheLastMatchingRuleWins) {
  const Outcome outcome = compare(
      {{"a/x", 1}, {"a/y", 1}, {"a/z", 1}, {"b", 1}},
      {{"a/x", 1.2}, {"a/y", 1.2}, {"a/z", 1.2}, {"b", 1}},
      R"({"match": "^a/", "threshold": "30%"}, {"match": "y$", "threshold": "10%"}, {"match": "z$", "advisory": true, "reason": "noisy"})");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(verdicts(outcome.json()), "a/y:slower a/z:slower a/x:same b:same");
  EXPECT_EQ(verdict_on(outcome.json(), "a/z")["excused"].text(), "noisy");
}

TEST_F(PolicyFile, AnAcceptHoldsUpToItsSizeAndLapsesWithTheBase) {
  const auto accept = [&](double time, const char* base) {
    return compare({{"k", 1}}, {{"k", time}},
                   fmt::format(R"({{"match": "k", "accept": "30%", "base": "{}"}})", base),
                   "--detect 10%");
  };
  EXPECT_EQ(accept(1.25, "3F2A91C").status, 0);
  EXPECT_EQ(accept(1.35, "3f2a91c").status, 1);
  const Outcome lapsed = accept(1.25, "0123abc");
  EXPECT_EQ(lapsed.status, 1);
  EXPECT_THAT(lapsed.err, HasSubstr("has lapsed"));
}

TEST_F(PolicyFile, ARenamedCaseIsStillJudgedAndTheRuleIsHarmlessLater) {
  const std::string rule = R"({"match": "^k", "rename": "k$1"})";
  EXPECT_EQ(verdicts(compare({{"k/8", 1}}, {{"k$1/8", 2}}, rule).json()), "k$1/8:slower");
  EXPECT_EQ(verdicts(compare({{"k$1/8", 1}}, {{"k$1/8", 1}}, rule).json()), "k$1/8:same");
}

TEST_F(PolicyFile, ALaterRuleCanTakeARemovalBack) {
  EXPECT_EQ(compare({{"k", 1}, {"m", 1}}, {{"m", 1}},
                    R"({"match": "k", "removed": true}, {"match": "k", "removed": false})")
                .status,
            3);
}

TEST_F(PolicyFile, NoRuleExcusesAnError) {
  EXPECT_EQ(compare({{"k", 1}}, {{"k", 0}}, R"({"match": "k", "advisory": true, "removed": true})")
                .status,
            3);
  EXPECT_EQ(compare({{"k", 1}, {"m", 1}}, {{"m", 1}}, R"({"match": "k", "advisory": true})").status,
            3);
}

TEST_F(PolicyFile, TheRulesThatAFailurePrintsExcuseJustIt) {
  const std::string odd = R"(f<a, b>(*[x]{2}|\"+?$^.)";
  const Times base{{odd, 1}, {"gone (old)", 1}, {"other", 1}}, newer{{odd, 1.4}, {"other", 1}};
  const Outcome failed = compare(base, newer, "", "");
  ASSERT_EQ(failed.status, 3);
  std::string rules;
  for (const std::string& line : failed.lines()) rules += line.starts_with("  {") ? line : "";
  EXPECT_THAT(rules, HasSubstr(R"("base":"3f2a91c0ffee")"));
  EXPECT_EQ(compare(base, newer, rules).status, 0);
  EXPECT_EQ(compare(base, {{odd, 1.4}, {"other", 1.4}}, rules).status, 1);
}

TEST_F(PolicyFile, AnUnusedRuleGetsAWarningButNotForAFilter) {
  const Times times{{"a", 1}, {"b", 1}};
  const Outcome outcome =
      compare(times, times, R"({"match": "b", "advisory": true}, {"match": "c", "removed": true})",
              "--filter a");
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("the rule for 'c'"), Not(HasSubstr("the rule for 'b'"))));
}

TEST_F(PolicyFile, EachFaultIsNamed) {
  const std::map<std::string, std::string> causes{
      {R"({"match": "k", "treshold": "5%"})", R"(rule 1: unknown key "treshold")"},
      {R"({"match": "k"}, {"threshold": "5%"})", R"(rule 2: it needs a "match")"},
      {R"({"match": "k", "threshold": 0.1})", "such as 5%, not '0.1'"},
      {R"({"match": "k", "accept": "-5%"})", "not '-5%'"},
      {R"({"match": "k", "advisory": "yes"})", "true or false"},
      {R"({"match": "k", "match": "m"})", "stands twice"},
      {R"({"match": "k", "base": "3f2a91c"})", R"(goes with "accept")"},
      {R"({"match": "("})", "not a regular expression"},
      {R"({"match": "k"},)", "not JSON"},
      {R"(/* ours */)", "not JSON"},
      {R"({"match": "\d"})", "Invalid escape"},
      {R"({"match": "k", "accept": "5%", "base": "main"})", "digits of a commit"}};
  for (const auto& [rules, cause] : causes)
    EXPECT_TRUE(refused(compare({{"k", 1}}, {{"k", 1}}, rules), cause));
  EXPECT_TRUE(refused(
      kerngauge("compare a b --policy " + write("p.json", R"({"version": 2, "rules": []})")),
      R"("version" is 2)"));
}

}  // namespace
}  // namespace kerngauge::test
