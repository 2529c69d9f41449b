// --shard, merge, and scripts/slurm on a real Slurm of one node.
#include <set>

#include "tests/support.hpp"

namespace kerngauge::test {
namespace {

class Shards : public InFolder {
 protected:
  static std::string selection() {
    return "^wait/known/pretend --device pretend:0 --set length=1,2,3 --set dtype=f32 --rounds 2 "
           "--min-time 1e-4" +
           plugin_option("pretend_device");
  }
  Outcome run_shard(const std::string& shard, const std::string& file,
                    const std::string& environment = "", const std::string& options = "") {
    return kerngauge(
        fmt::format("run {} --shard {} --out {} {}", selection(), shard, path(file), options),
        environment);
  }
  Outcome merge(const Words& files) {
    std::string arguments = "merge --out " + path("whole");
    for (const std::string& file : files) arguments += ' ' + path(file);
    return kerngauge(arguments);
  }
  /// The script's lines get the folder as $1, and the arguments of `run` after it.
  Outcome with_slurm(const std::string& lines) {
    return execute(fmt::format("tests/with-slurm {} bash {} '{}' {}", path("slurm"),
                               write("script", lines), path("it 100%a"), selection()));
  }
};

TEST_F(Shards, SplitASelectionEvenlyAndKeepAProblemTogether) {
  const std::string list = "list '^(nbody|softmax)' --device cpu --preset full";
  const Words all = kerngauge(list).lines();
  Words joined;
  std::map<std::string, std::set<int>> shards_of_problem;
  for (int shard = 0; shard < 3; ++shard) {
    const Words part = kerngauge(fmt::format("{} --shard {}/3", list, shard)).lines();
    EXPECT_GT(part.size(), all.size() / 6);
    for (const std::string& name : part) {
      const std::size_t axes = name.find("/dtype");
      shards_of_problem[name.substr(axes, name.find("/threads") - axes)].insert(shard);
      joined.push_back(name);
    }
  }
  EXPECT_THAT(joined, testing::UnorderedElementsAreArray(all));
  for (const auto& [problem, shards] : shards_of_problem) EXPECT_EQ(shards.size(), 1) << problem;
  for (const char* bad : {"3/3", "1", "-1/2", "0/0", "a/b"})
    EXPECT_TRUE(refused(kerngauge(list + " --shard=" + bad), "--shard takes I/N"));
}

TEST_F(Shards, MergeIntoOneRunAlthoughSomeAreEmpty) {
  for (int i = 0; i < 4; ++i)
    ASSERT_EQ(run_shard(fmt::format("{}/4", i), fmt::format("{}.json", 3 - i)).status, 0);
  ASSERT_EQ(merge({""}).status, 0);
  const Json whole = read_json("whole");
  EXPECT_EQ(iteration_rows(whole).size(), 6);
  EXPECT_EQ(number(iteration_rows(whole).back()["family_index"]), 2);
  EXPECT_EQ(number(whole["context"]["kerngauge"]["cases"]), 3);
  EXPECT_TRUE(whole["context"]["kerngauge"]["shard"].is_null());
  EXPECT_EQ(kerngauge(fmt::format("run {} --against {}", selection(), path("whole"))).status, 0);
  EXPECT_EQ(run_shard("1/4", "again", "", "--against " + path("whole")).status, 0);
}

TEST_F(Shards, MergeRefusesWhatIsMissingRepeatedOrMismatched) {
  run_shard("0/2", "0");
  run_shard("1/2", "1");
  run_shard("1/3", "of_three");
  run_shard("1/2", "other_cases", "", "--phase cold");
  run_shard("1/2", "other_hardware", "PRETEND_MODEL=other");
  kerngauge(fmt::format("run {} --out {}", selection(), path("no_shard")));
  const auto merged_with = [&](const std::string& file) {
    return kerngauge(fmt::format("merge {} '{}' --out {}", path("0"), path(file), path("whole")));
  };
  EXPECT_TRUE(refused(merge({"0"}), "missing: shard 1 of 2"));
  EXPECT_TRUE(refused(merge({"0", "1", "1"}), "is repeated"));
  EXPECT_TRUE(refused(merged_with("of_three"), "the number of shards differs"));
  EXPECT_TRUE(refused(merged_with("other_cases"), "split from other cases"));
  EXPECT_TRUE(refused(merged_with("other_hardware"), "pretend:0 is other, not test double"));
  EXPECT_TRUE(refused(merged_with("no_shard"), "is not a shard"));
  EXPECT_TRUE(refused(kerngauge(fmt::format("merge {0} {1} --out {0}", path("0"), path("1"))),
                      "cannot be an output"));
  EXPECT_FALSE(fs::exists(path("whole")));

  run_shard("1/2", "1", "PRETEND_WRONG=1");
  const Outcome failed = merge({"0", "1"});
  EXPECT_EQ(failed.status, 3);
  EXPECT_THAT(failed.err, AllOf(HasSubstr("shard 1/2"), Not(HasSubstr("shard 0/2"))));
}

TEST_F(Shards, RunThroughSlurmAndAFailedOneRunsAgainAlone) {
  write("program",
        fmt::format(
            "#!/bin/bash\n[[ -z $SLURM_ARRAY_TASK_ID ]] || echo $SLURM_ARRAY_TASK_ID >>{}\n[[ "
            "$SLURM_ARRAY_TASK_ID != $DOOMED ]] || kill -KILL $$\nexec {} \"$@\"\n",
            path("started"), built("bin/kerngauge")));
  fs::permissions(path("program"), fs::perms::owner_all);
  const Outcome outcome = with_slurm(fmt::format(R"(
    DOOMED=1 scripts/slurm --out "$1" --shards 3 --program {0} -- --presett full 2>&1
    DOOMED=1 scripts/slurm --out "$1" --shards 3 --program {0} --wait -- "${{@:2}}" 2>&1
    echo "first: $?"
    DOOMED=none scripts/slurm --out "$1" --only 1 --wait
    echo "again: $?")",
                                                 path("program")));
  if (outcome.status == 77) GTEST_SKIP() << "no Slurm can run here";
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("--presett"), HasSubstr("shard 1 failed"),
                                 Not(HasSubstr("shard 0 failed")), HasSubstr("--only 1\n"),
                                 HasSubstr("first: 3"), HasSubstr("again: 0")))
      << outcome;
  EXPECT_THAT(Outcome{.out = read_file(path("started"))}.lines(),
              testing::UnorderedElementsAre("0", "1", "2", "1"));
  EXPECT_EQ(iteration_rows(read_json("it 100%a/result.json")).size(), 6);
  EXPECT_TRUE(fs::exists(path("it 100%a/report.html")));
}

TEST_F(Shards, SlurmRunsTheSelectionOnEachNode) {
  const Outcome outcome = with_slurm(fmt::format(
      R"(scripts/slurm --out "$1" --each-node --program {} --wait -- "${{@:2}}" && cat "$1"/nodes/*)",
      built("bin/kerngauge")));
  if (outcome.status == 77) GTEST_SKIP() << "no Slurm can run here";
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(iteration_rows(outcome.json()).size(), 6);
  EXPECT_THAT(read_file(path("it 100%a/report.html")), HasSubstr(R"("against":"peers")"));
}

}  // namespace
}  // namespace kerngauge::test
