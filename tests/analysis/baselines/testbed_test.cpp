// What saving does to a testbed, and what it never does.
#include <future>

#include "analysis/results/reader.hpp"
#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {
namespace {

std::string sample(const std::string& name) {
  return fmt::format("tests/data/green/{}.json", name);
}

/// It starts with five runs in which `a` and `b` take 100 ns.
class Testbed : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    for (int i = 1; i <= 5; ++i)
      ASSERT_EQ(save(sample(fmt::format("steady/steady-{}", i))).status, 0);
  }

  Outcome command(const std::string& arguments) {
    return kerngauge(arguments + " --baselines " + path("perf"));
  }
  Outcome save(const std::string& file, const std::string& options = "") {
    return command(fmt::format("baseline save {} {}", file, options));
  }
  Outcome compare(const std::string& file) { return command("compare --json - auto " + file); }

  /// A later run on the same machine. The times are in units of 100 ns.
  std::string later(Times times, int processors = 2) {
    for (auto& [name, time] : times) time *= 1e-4;
    const std::string date = fmt::format("2026-02-01T00:{:02}:00+00:00", ++minutes_);
    return write(
        fmt::format("{}.json", minutes_),
        made_run(times, 10, Json::Object{{"date", date}, {"num_cpus", processors}}).pretty());
  }
  [[nodiscard]] std::map<std::string, std::string> contents() const {
    std::map<std::string, std::string> files;
    for (const fs::path& file : fs::recursive_directory_iterator(path("perf"))) {
      if (fs::is_regular_file(file)) files[file.filename()] = read_file(file);
    }
    return files;
  }

 private:
  int minutes_ = 0;
};

TEST_F(Testbed, ASaveLeavesTheOtherCasesUntilTheyAreDropped) {
  for (int i = 0; i < 12; ++i) ASSERT_EQ(save(later({{"a", 1}})).status, 0);
  EXPECT_THAT(save(sample("only-a")).out, HasSubstr("still expects 1 case"));
  EXPECT_EQ(verdicts(compare(sample("b-10x")).json()), "b:slower a:same");
  EXPECT_EQ(compare(sample("only-a")).status, 3);
  EXPECT_TRUE(refused(command("baseline drop ^c"), "matches no case"));
  EXPECT_EQ(command("baseline drop ^b").out, "b is no longer expected.\n");
  EXPECT_EQ(compare(sample("only-a")).status, 0);
}

TEST_F(Testbed, ASlowerRunIsRefusedAndChangesNothing) {
  const auto before = contents();
  const Outcome outcome = save(sample("slow-2x"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("a takes 1.99 times"), HasSubstr("--reset"), HasSubstr("--noise")));
  EXPECT_EQ(save(sample("slow-2x"), "--reset ^b").status, 1);
  EXPECT_TRUE(refused(save(sample("slow-2x"), "--reset nothing"), "--reset matches no case"));
  EXPECT_EQ(contents(), before);
  EXPECT_EQ(compare(sample("slow-6x")).status, 1);
}

TEST_F(Testbed, ResetStartsOnlyItsCasesAnew) {
  EXPECT_THAT(save(sample("slow-2x"), "--reset ^a").out, HasSubstr("a starts anew, as asked"));
  EXPECT_EQ(compare(later({{"a", 2}, {"b", 1}})).status, 0);
  const Json slower = compare(later({{"a", 2.3}, {"b", 1}})).json();
  EXPECT_EQ(verdicts(slower), "a:slower b:same");
  EXPECT_EQ(verdict_on(slower, "b")["evidence"].text(), "history");
}

TEST_F(Testbed, UntilItsFifthRunACaseIsRefusedOnlyBeyondOneAndAHalfTimes) {
  ASSERT_EQ(save(later({{"c", 1}})).status, 0);
  EXPECT_EQ(save(later({{"c", 1.6}})).status, 1);
  EXPECT_EQ(save(later({{"c", 1.3}})).status, 0);
  EXPECT_EQ(save(later({{"a", 1.3}})).status, 1);
}

TEST_F(Testbed, NoiseWidensTheGateButHidesNoTripling) {
  EXPECT_THAT(save(sample("slow-2x"), "--noise").out, HasSubstr("kept as noise"));
  EXPECT_EQ(compare(later({{"a", 2}, {"b", 1}})).status, 0);
  EXPECT_EQ(compare(later({{"a", 1}, {"b", 2}})).status, 1);
  for (int i = 0; i < 12; ++i) ASSERT_EQ(save(later({{"a", 6}}), "--noise").status, 0);
  EXPECT_EQ(compare(later({{"a", 3}, {"b", 1}})).status, 4);
}

TEST_F(Testbed, WhatPassesOnlyAsNoiseOrAsAdvisoryWidensNothing) {
  ASSERT_EQ(save(later({{"a", 1.5}}), "--noise").status, 0);
  write("perf/policy.json", R"({"version": 1, "rules": [{"match": "b", "advisory": true}]})");
  for (int i = 0; i < 3; ++i) {
    EXPECT_THAT(save(later({{"a", 1.6}, {"b", 3}})).out,
                AllOf(HasSubstr("only as noise"), HasSubstr("only as advisory")));
    ASSERT_EQ(save(later({{"a", 1}, {"b", 1}})).status, 0);
  }
  fs::remove(path("perf/policy.json"));
  EXPECT_EQ(verdicts(compare(later({{"a", 1.9}, {"b", 1.2}})).json()), "a:slower b:slower");
}

TEST_F(Testbed, SlowRunsAmongTheFirstFiveAreNotTakenForNoise) {
  for (const double time : {1.0, 1.45, 1.45, 2.1, 2.1})
    ASSERT_EQ(save(later({{"c", time}})).status, 0);
  EXPECT_EQ(save(later({{"c", 2.3}})).status, 1);
}

TEST_F(Testbed, InFormatOneASlowdownThatWasSavedIsNotAccepted) {
  fs::remove(path("perf/cpu-2c/cases.jsonl"));
  for (int i = 6; i <= 8; ++i)
    fs::copy(later({{"a", 3}}), path(fmt::format("perf/cpu-2c/000{}-2026-02-01.json", i)));
  EXPECT_THAT(save(later({{"a", 3}})).err, HasSubstr("3.00 times its accepted level of 100 ns"));
}

TEST_F(Testbed, GreenSavesCannotCreep) {
  // Each run is as slow as the gate will pass, and is saved.
  double time = 1;
  for (int saves = 0; saves < 25; ++saves) {
    const Json verdict = verdict_on(compare(later({{"a", 1}, {"b", 1}})).json(), "a");
    time = 0.995 * (1 + number(verdict["could_see"]));
    const std::string run = later({{"a", time}, {"b", 1}});
    ASSERT_EQ(compare(run).status, 0);
    ASSERT_EQ(save(run).status, 0);
  }
  EXPECT_LT(time, 1.1);
  EXPECT_EQ(compare(later({{"a", 1.04 * 1.04 * 1.04}, {"b", 1}})).status, 1);
}

TEST_F(Testbed, ALuckyRunChangesNothingAndThreeConfirmASpeedUp) {
  write("perf/cpu-2c/release-1.0.json", read_file(sample("unchanged")));
  const std::size_t files = contents().size();
  ASSERT_EQ(save(sample("lucky-fast")).status, 0);
  EXPECT_EQ(contents().size(), files + 1);
  EXPECT_EQ(compare(sample("unchanged")).status, 0);
  EXPECT_EQ(compare(later({{"a", 1.1}, {"b", 1}})).status, 1);
  ASSERT_EQ(save(later({{"a", 0.9}, {"b", 1}})).status, 0);
  EXPECT_EQ(compare(sample("unchanged")).status, 0);
  EXPECT_THAT(save(later({{"a", 0.901}, {"b", 1}})).out, HasSubstr("a is confirmed to be faster"));
  EXPECT_EQ(verdicts(compare(sample("unchanged")).json()), "a:slower b:same");
  EXPECT_EQ(save(later({{"a", 1}})).status, 1);
}

TEST_F(Testbed, OnlyItsOwnFilesAreRemovedAndEachIsNamed) {
  for (const char* name : {"release-1.0.json", "0001-2020-01-01.json"})
    write(std::string("perf/cpu-2c/") + name, read_file(sample("unchanged")));
  const auto before = contents();
  const Outcome outcome = save(later({{"a", 1}, {"b", 1}}), "--keep 2");
  const auto after = contents();
  Words removed;
  for (const auto& [name, text] : before) {
    if (after.contains(name)) continue;
    removed.push_back(name.substr(0, 9));
    EXPECT_THAT(outcome.out, HasSubstr("Removed " + path("perf/cpu-2c/" + name)));
  }
  EXPECT_THAT(removed, ElementsAre("0001-2026", "0002-2026", "0003-2026", "0004-2026"));
  EXPECT_EQ(after.at("release-1.0.json"), before.at("release-1.0.json"));
  EXPECT_THAT(save(path("1.json")).out, HasSubstr("Already saved"));
}

TEST_F(Testbed, SavesAtTheSameMomentAllLand) {
  std::vector<std::future<Outcome>> saves;
  Times all{{"a", 1}, {"b", 1}};
  Words files;
  for (int i = 0; i < 8; ++i) files.push_back(later({all.emplace_back(fmt::format("c{}", i), 1)}));
  for (const std::string& file : files)
    saves.push_back(std::async(std::launch::async, [&] { return save(file); }));
  for (auto& each : saves) EXPECT_EQ(each.get().status, 0);
  EXPECT_THAT(command("baseline list").out, ContainsRegex("cpu-2c +13 +10 "));
  EXPECT_THAT(compare(later(all)).err, HasSubstr("pass: 10 same"));
}

TEST_F(Testbed, ThePolicyBelongsToItWhateverTheFolderIsCalled) {
  EXPECT_EQ(compare(sample("slow-4pct")).status, 0);
  write("perf/policy.json", R"({"version": 1, "rules": [{"match": "", "threshold": "1%"}]})");
  EXPECT_EQ(compare(sample("slow-4pct")).status, 1);
  EXPECT_EQ(save(sample("slow-4pct")).status, 1);
  for (const char* base : {"perf/cpu-2c", "perf/cpu-2c/0005-2026-01-06.json"})
    EXPECT_EQ(kerngauge(fmt::format("compare {} {}", path(base), sample("slow-4pct"))).status, 1)
        << base;
  write("perf/cpu-2c/policy.json", R"({"version": 1, "rules": []})");
  EXPECT_EQ(compare(sample("slow-4pct")).status, 0);
}

TEST_F(Testbed, ARenamedCaseKeepsItsLevel) {
  write("perf/policy.json", R"({"version": 1, "rules": [{"match": "^b", "rename": "c"}]})");
  EXPECT_EQ(save(later({{"c", 2}})).status, 1);
  ASSERT_EQ(save(later({{"c", 1.04}})).status, 0);
  fs::remove(path("perf/policy.json"));
  const Json verdict = compare(later({{"a", 1}, {"c", 1.2}})).json();
  EXPECT_EQ(verdicts(verdict), "c:slower a:same");
  EXPECT_NEAR(number(verdict_on(verdict, "c")["ratio"]), 1.2, 0.01);
}

TEST_F(Testbed, IsFoundByItsHardwareAndNotItsName) {
  fs::rename(path("perf/cpu-2c"), path("perf/runner"));
  EXPECT_THAT(save(sample("unchanged")).out, HasSubstr("perf/runner/0006-"));
  EXPECT_THAT(save(later({{"c", 1}})).out, HasSubstr("perf/runner/0007-"));
  EXPECT_THAT(save(later({{"a", 9}}, 8)).out, HasSubstr("perf/cpu-8c/0001-"));
  EXPECT_EQ(save(later({{"a", 9}}, 8), "--testbed runner").status, 4);
  EXPECT_EQ(compare(later({{"a", 1}}, 4)).status, 4);
}

TEST_F(Testbed, DamageMattersOnlyInThisMachinesOwn) {
  ASSERT_EQ(save(later({{"a", 9}}, 8)).status, 0);
  write("perf/cpu-8c/0002-2026-03-01.json", "{");
  write("perf/unknown/0001-2026-03-01.json", "{");
  EXPECT_EQ(compare(sample("unchanged")).status, 0);
  EXPECT_EQ(save(sample("unchanged")).status, 0);
  write("perf/cpu-2c/0003-2026-01-04.json", "{");
  for (const Outcome& outcome : {compare(sample("unchanged")), save(sample("only-a"))}) {
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("cpu-2c/0003-2026-01-04.json"));
  }
}

TEST_F(Testbed, OneThatCannotBeReadIsNotTakenForNone) {
  fs::permissions(path("perf/cpu-2c"), fs::perms::none);
  // Root reads any folder, unless it gives that up.
  const Outcome outcome = execute(
      fmt::format("{} {} compare auto {} --allow-no-baseline --baselines {}",
                  geteuid() == 0 ? "setpriv --bounding-set -dac_override,-dac_read_search" : "",
                  built("bin/kerngauge"), sample("unchanged"), path("perf")));
  fs::permissions(path("perf/cpu-2c"), fs::perms::owner_all);
  EXPECT_TRUE(refused(outcome, "Permission denied"));
}

TEST_F(Testbed, ARunThatWasNotCommittedIsNoPass) {
  ASSERT_EQ(save(sample("slow-2x"), "--reset ^a").status, 0);
  fs::remove(path("perf/cpu-2c/0006-2026-01-07.json"));
  const Outcome outcome = compare(sample("slow-6x"));
  EXPECT_EQ(outcome.status, 4);
  EXPECT_THAT(outcome.out, HasSubstr("no file of the testbed has its times"));
}

TEST_F(Testbed, ItsLedgerIsTheSameAsWindowsSavesItAndAConflictIsNamed) {
  const std::string ledger = "perf/cpu-2c/cases.jsonl", clean = read_file(path(ledger));
  const std::string expected = compare(sample("slow-2x")).out;
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : clean + '\n') windows += c == '\n' ? "\r\n" : std::string(1, c);
  write(ledger, windows);
  EXPECT_EQ(compare(sample("slow-2x")).out, expected);
  write(ledger, clean + "<<<<<<< HEAD\n");
  EXPECT_THAT(compare(sample("unchanged")).err,
              HasSubstr("cases.jsonl, line 4: a merge left a conflict"));
  write(ledger, R"({"format": 3})");
  EXPECT_THAT(compare(sample("unchanged")).err, HasSubstr("the format 3 is unknown"));
}

TEST_F(Testbed, ASkipIsSavedButTakesNoHistoryAway) {
  ASSERT_EQ(save(sample("skipped-case")).status, 0);
  EXPECT_EQ(command("compare auto --filter ^a " + sample("skipped-case")).status, 0);
  const auto with_b = [&](const char* fields) {
    Json run = Json::parse(read_file(later({{"a", 1}})));
    Json::Array rows = run["benchmarks"].elements();
    rows.push_back(Json::parse(fmt::format(R"({{"run_type": "iteration", {}}})", fields)));
    run.set("benchmarks", std::move(rows));
    return write("with.json", run.compact());
  };
  const std::string skipping = with_b(R"("name": "b", "skipped": true)");
  EXPECT_THAT(save(skipping).out, HasSubstr("b was skipped, so it keeps its times"));
  EXPECT_EQ(compare(skipping).status, 3);
  EXPECT_EQ(save(with_b(R"("name": "b", "error_occurred": true)"), "--allow-errors").status, 3);
  // Before 1.8, the library can skip a case only with an error.
  constexpr const char* old_skip =
      R"("name": "c", "error_occurred": true, "error_message": "no GPU")";
  EXPECT_EQ(save(with_b(old_skip)).status, 3);
  EXPECT_EQ(save(with_b(old_skip), "--allow-errors").status, 0);
  EXPECT_EQ(save(with_b(old_skip)).status, 0);
  EXPECT_EQ(command("compare auto --filter [ac] " + with_b(old_skip)).status, 0);
}

TEST_F(Testbed, DisturbedRoundsAreLeftOut) {
  Json run = Json::parse(read_file(later({{"a", 1}, {"b", 3}, {"hot", 1}})));
  Json::Array rows = run["benchmarks"].elements();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i < 6) rows[i].set("real_time", 1);
    if (i < 6 || i >= 10)
      rows[i].set("disturbances", Json::Array{i < 20 ? starved_mark : power_limit_mark});
  }
  run.set("benchmarks", std::move(rows));
  const Outcome outcome = save(write("disturbed.json", run.compact()));
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("6 disturbed rounds of a"), HasSubstr("b is left out")));
  const Json saved = read_json("perf/cpu-2c/0006-2026-02-01.json");
  EXPECT_EQ(iteration_rows(saved, "a").size(), 4);
  EXPECT_EQ(iteration_rows(saved, "b").size(), 0);
  EXPECT_EQ(iteration_rows(saved, "hot").size(), 10);
}

TEST_F(Testbed, InFormatOneItExpectsItsNewestRunAndIsJudgedByAll) {
  ASSERT_EQ(save(sample("only-a")).status, 0);
  fs::remove(path("perf/cpu-2c/cases.jsonl"));
  EXPECT_EQ(compare(sample("only-a")).status, 0);
  EXPECT_EQ(verdicts(compare(sample("b-10x")).json()), "b:slower a:same");
  EXPECT_EQ(save(later({{"b", 1.3}})).status, 1);
  ASSERT_EQ(save(later({{"c", 1}})).status, 0);
  EXPECT_EQ(verdicts(compare(later({{"c", 1}})).json()), "a:missing c:same");
}

}  // namespace
}  // namespace kerngauge::test
