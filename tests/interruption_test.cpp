// Runs that are killed, resumed, or started at the same time.
#include <fcntl.h>
#include <sys/file.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "devices/memory_file.hpp"
#include "fixtures/child.hpp"
#include "fixtures/words.hpp"
#include "tests/made_runs.hpp"

namespace kerngauge::test {
namespace {

using namespace std::chrono_literals;

bool comes_true(const std::function<bool()>& condition) {
  for (int look = 0; look < 30000 && !condition(); ++look) std::this_thread::sleep_for(2ms);
  return condition();
}

class Interruption : public InFolder {
 protected:
  [[nodiscard]] std::string run_arguments(const std::string& more) const {
    return fmt::format(
        "run ^wait/known/pretend --device pretend:0 --set length=1,2,3,4,5 --min-time 1e-4 --out "
        "{} --plugin {} {}",
        path("result.json"), path("plugin.so"), more);
  }
  void SetUp() override {
    InFolder::SetUp();
    fs::copy(split_words(built("lib/libpretend_device.so")).front(), path("plugin.so"));
  }

  /// In a group of its own, with its id in the file "id". All its processes have a mark.
  std::unique_ptr<Child> start(const std::string& arguments, const std::string& environment = "") {
    const std::string command =
        fmt::format("echo $$ >{}; exec env MARK={} {} {} {}", path("id"), path(""), environment,
                    built("bin/kerngauge"), arguments);
    fs::remove(path("id"));
    auto child = std::make_unique<Child>(
        Command{"sh", "-c", command},
        Child::Setting{.descriptors = {{1, output.descriptor()}, {2, output.descriptor()}},
                       .own_group = true});
    EXPECT_TRUE(comes_true([&] { return fs::exists(path("id")) && !fs::is_empty(path("id")); }));
    return child;
  }
  [[nodiscard]] pid_t id() const { return std::stoi(read_file(path("id"))); }
  [[nodiscard]] bool none_is_left() const {
    return comes_true([&] {
      return execute(fmt::format("sh -c 'grep -lszxF MARK={} /proc/[0-9]*/environ'", path("")))
          .out.empty();
    });
  }
  [[nodiscard]] std::ptrdiff_t journal_lines() const {
    return fs::exists(path("result.json.resume"))
               ? std::ranges::count(read_file(path("result.json.resume")), '\n')
               : 0;
  }
  void interrupt_after_a_few_cases() {
    const auto child = start(run_arguments("--rounds 2"), "PRETEND_LAUNCH_MS=20");
    ASSERT_TRUE(comes_true([&] { return journal_lines() > 2; }));
  }

  MemoryFile output;
};

TEST_F(Interruption, ARunKilledAtManyMomentsEndsWithEveryCaseExactlyOnce) {
  write("result.json", "the old result");
  Draws draws(1);
  constexpr std::ptrdiff_t rounds = 6, cases = 10;
  const std::string arguments = run_arguments(fmt::format("--resume --rounds {}", rounds));
  const std::string logged = "PRETEND_LOG=" + path("log");
  int kills = 0;
  for (; kills < 30 && journal_lines() < (rounds - 1) * cases; ++kills) {
    const std::ptrdiff_t before = journal_lines();
    const auto child = start(arguments, logged);
    // Half of the moments lie after some progress, however slow the machine is.
    ASSERT_TRUE(kills % 2 == 0 || comes_true([&] { return journal_lines() > before; }));
    std::this_thread::sleep_for(draws.below(200) * 1ms);
    const int signal = std::array{SIGINT, SIGTERM, SIGKILL}.at(draws.below(3));
    kill(signal == SIGINT ? -getpgid(id()) : id(), signal);  // Ctrl-C goes to the whole group.
    child->wait(60);
    ASSERT_TRUE(none_is_left());
    ASSERT_EQ(read_file(path("result.json")), "the old result");
    if (kills == 9)
      std::ofstream(path("result.json.resume"), std::ios::app) << R"({"name": "half a li)";
  }
  EXPECT_GT(kills, 10);
  const Outcome last = kerngauge(arguments, logged);
  ASSERT_EQ(last.status, 0) << last;
  EXPECT_THAT(last.err, HasSubstr("Resuming after"));
  std::map<std::string, std::vector<double>> repetitions;
  for (const Json& row : iteration_rows(read_json("result.json")))
    repetitions[row["name"].text()].push_back(number(row["repetition_index"]));
  EXPECT_EQ(repetitions.size(), cases);
  for (const auto& [name, indices] : repetitions)
    EXPECT_THAT(indices, ElementsAre(0, 1, 2, 3, 4, 5)) << name;
  // A kill costs only the visit that it fell into.
  EXPECT_LE(std::ranges::count(read_file(path("log")), '\n'), (rounds * cases) + kills);
  EXPECT_FALSE(fs::exists(path("result.json.resume")));
}

TEST_F(Interruption, ResumingRefusesAnotherMachineBuildOrSelection) {
  interrupt_after_a_few_cases();
  const std::string journal = read_file(path("result.json.resume"));
  const std::string resume = run_arguments("--resume --rounds 2");
  EXPECT_TRUE(refused(kerngauge(resume, "PRETEND_MODEL=other"),
                      "pretend:0 was test double, and is now other"));
  EXPECT_TRUE(refused(kerngauge(resume + " --set length=6"),
                      "the selection did not have wait/known/pretend:0/dtype:f32/length:6/"));
  EXPECT_TRUE(refused(kerngauge(resume + " --set dtype=f32"),
                      "the selection also had wait/known/pretend:0/dtype:f64/length:1/"));
  EXPECT_TRUE(refused(kerngauge(run_arguments("--resume --rounds 3")), "rounds was 2"));
  std::ofstream(path("plugin.so"), std::ios::app) << "built again";
  EXPECT_TRUE(refused(kerngauge(resume), "the build changed"));
  EXPECT_EQ(read_file(path("result.json.resume")), journal);
  EXPECT_TRUE(refused(kerngauge("run --resume --out -"), "--resume needs"));
  EXPECT_TRUE(refused(kerngauge("run --out " + path("no/folder.json")), "cannot write"));
}

TEST_F(Interruption, StartingAnewKeepsTheUnfinishedRun) {
  interrupt_after_a_few_cases();
  const std::string journal = read_file(path("result.json.resume"));
  write("result.json.resume.1", "an earlier one");
  const Outcome anew = kerngauge(run_arguments("--rounds 1"));
  EXPECT_EQ(anew.status, 0);
  EXPECT_THAT(anew.err, HasSubstr("is kept as " + path("result.json.resume.2")));
  EXPECT_EQ(read_file(path("result.json.resume.1")), "an earlier one");
  EXPECT_EQ(read_file(path("result.json.resume.2")), journal);
  fs::rename(path("result.json.resume.2"), path("result.json.resume"));
  EXPECT_THAT(kerngauge(run_arguments("--resume --rounds 2")).err, HasSubstr("Resuming after"));
}

TEST_F(Interruption, AWrongAnswerIsNotForgottenByResuming) {
  {
    const auto child = start(run_arguments("--rounds 2"), "PRETEND_WRONG=1 PRETEND_LAUNCH_MS=100");
    ASSERT_TRUE(comes_true([&] { return journal_lines() > 1; }));
  }
  EXPECT_EQ(kerngauge(run_arguments("--resume --rounds 2")).status, 3);
}

TEST_F(Interruption, KillingAbLeavesNoProgramBehind) {
  const std::string side =
      shell_word(fmt::format("{} --log={} stuck=hang", built("bin/scripted_program"), path("log")));
  const auto child = start(fmt::format("ab --base {0} --new {0}", side));
  ASSERT_TRUE(comes_true([&] { return fs::exists(path("log")); }));
  kill(id(), SIGKILL);
  EXPECT_TRUE(none_is_left());
}

TEST_F(Interruption, EndingAChildEndsTheGroupThatItFounded) {
  const std::string script = fmt::format("touch {}; sleep 1000", path("started"));
  {
    const Child child({"timeout", "1000", "sh", "-c", script},
                      {.variable = "MARK=" + path(""), .own_group = true});
    ASSERT_TRUE(comes_true([&] { return fs::exists(path("started")); }));
  }
  EXPECT_TRUE(none_is_left());
}

TEST_F(Interruption, KillingAbJustAsAProgramStartsLeavesNoneBehind) {
  const std::string side = shell_word("sh -c 'kill -KILL $PPID; exec sleep 1000'");
  // On one core, the program often runs before `ab` hears that it has started.
  const std::string one_core = fmt::format("taskset --cpu-list {}", sched_getcpu());
  for (int trial = 0; trial < 20; ++trial) {
    const auto ending = start(fmt::format("ab --base {0} --new {0}", side), one_core)->wait(60);
    ASSERT_TRUE(ending && ending->by_signal);
  }
  EXPECT_TRUE(none_is_left());
}

TEST_F(Interruption, AProgramsStatusIsSeenThoughTheCallerIgnoresItsChildren) {
  EXPECT_TRUE(refused(kerngauge("ab --base false --new false", "env --ignore-signal=CHLD"),
                      "exited with status 1"));
}

TEST_F(Interruption, RunsThatWantOneDeviceTakeTurns) {
  const std::string locks = "KERNGAUGE_LOCKS=" + path("");
  const auto said = [&](const char* text) {
    return read_file(output.path()).find(text) != std::string::npos;
  };
  const int lock = open(write("kerngauge-pretend:0.lock", "").c_str(), O_RDONLY | O_CLOEXEC);
  ASSERT_EQ(flock(lock, LOCK_EX), 0);
  const auto child = start(run_arguments("--rounds 50"), locks);
  EXPECT_TRUE(comes_true([&] {
    return said("Waiting for another kerngauge run to finish with the device pretend:0");
  }));
  EXPECT_EQ(
      kerngauge("verify ^wait --device pretend:2 --set length=1" + plugin_option("pretend_device"),
                locks)
          .status,
      0);
  EXPECT_EQ(journal_lines(), 0);

  flock(lock, LOCK_UN);
  ASSERT_TRUE(comes_true([&] { return journal_lines() > 1; }));
  EXPECT_NE(flock(lock, LOCK_EX | LOCK_NB), 0);
  kill(id(), SIGKILL);
  EXPECT_TRUE(comes_true([&] { return flock(lock, LOCK_EX | LOCK_NB) == 0; }));
  close(lock);
}

TEST_F(Interruption, WithNoVerbOnlyAListingTakesNoLock) {
  const auto locks = [&](const char* flag) {
    const Outcome outcome =
        kerngauge(fmt::format("--benchmark_filter=^wait.*f32 --benchmark_min_time=0.001 --device "
                              "pretend:0 --set length=4 {}{}",
                              flag, plugin_option("pretend_device")),
                  "KERNGAUGE_LOCKS=" + path(""));
    EXPECT_EQ(outcome.status, 0) << outcome;
    return fs::remove(path("kerngauge-pretend:0.lock"));
  };
  EXPECT_FALSE(locks("--benchmark_list_tests"));
  EXPECT_TRUE(locks("--benchmark_list_tests=false"));
}

TEST_F(Interruption, AFullDiskLeavesBaselinesWhole) {
  const std::string save =
      fmt::format("baseline save --testbed t --keep 1 --baselines {} ", path("baselines"));
  ASSERT_EQ(kerngauge(save + write("old.json", made_run({{"a", 2}}, 50).pretty())).status, 0);
  const fs::path kept = path("baselines/t/0001-0000-00-00.json");
  const std::string before = read_file(kept);
  const Outcome outcome =
      execute(fmt::format("prlimit --fsize=1000 {} {}{}", built("bin/kerngauge"), save,
                          write("new.json", made_run({{"a", 1}}, 50).pretty())));
  EXPECT_TRUE(refused(outcome, "cannot write"));
  EXPECT_EQ(read_file(kept), before);
  EXPECT_EQ(std::distance(fs::directory_iterator(path("baselines/t")), {}), 2);
}

}  // namespace
}  // namespace kerngauge::test
