// A variant that is wrong, crashes or hangs costs its own case only.
#include <thread>

#include "tests/support.hpp"

namespace kerngauge::test {
namespace {

std::string broken(const std::string& variants, int bodies = 300) {
  return fmt::format(
      "'^nbody/(scalar|{}|chatty)/' --device cpu --threads 1 --set dtype=f32 "
      "--set bodies={}{}",
      variants, bodies, plugin_option("broken_variants"));
}

struct Fault {
  const char *variant, *status, *message;
};
std::ostream& operator<<(std::ostream& stream, const Fault& fault) {
  return stream << fault.variant;
}

class BrokenVariant : public InFolder, public testing::WithParamInterface<Fault> {};

TEST_P(BrokenVariant, GetsNoTimeAndLeavesTheOthersIntact) {
  const Fault fault = GetParam();
  const bool hangs = std::string_view(fault.variant) == "hang";
  const Outcome outcome = kerngauge(fmt::format("run {} --rounds 2 --min-time 0.001 --out - {}",
                                                broken(fault.variant), hangs ? "--timeout 10" : ""),
                                    "ROUND_MARKER=" + path("marker"));
  ASSERT_EQ(outcome.status, 3) << outcome;
  const std::vector<Json> rows = iteration_rows(outcome.json(), fmt::format("/{}/", fault.variant));
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0]["status"].text(), fault.status);
  EXPECT_EQ(rows[0]["error_occurred"], Json(true));
  EXPECT_THAT(rows[0]["error_message"].text(), ContainsRegex(fault.message));
  EXPECT_EQ(number(rows[0]["real_time"]), 0);
  EXPECT_TRUE(rows[0]["items_per_second"].is_null());
  // One runs before it in the same worker, and one after.
  for (const char* other : {"/scalar/", "/chatty/"}) {
    const std::vector<Json> sound = iteration_rows(outcome.json(), other);
    ASSERT_EQ(sound.size(), 2);
    for (const Json& row : sound) {
      EXPECT_EQ(row["status"].text(), "ok");
      EXPECT_GT(number(row["real_time"]), 0);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Each, BrokenVariant,
    testing::Values(Fault{"no_gravity", "wrong",
                          "output 0 .acceleration x of body 0. is -?0, but the reference is"},
                    Fault{"one_wrong", "wrong",
                          "output 50 .* the reference is .* the limit .*wrong: 1 of 3300"},
                    Fault{"unwritten", "wrong", "output 100 .*never written"},
                    Fault{"overrun", "wrong", "wrote past the end of its output"},
                    Fault{"nan", "wrong", "output 450 .* is nan"},
                    Fault{"not_moved", "wrong", "position x of body 0"},
                    Fault{"right_once", "wrong", "when launched again, output 0"},
                    Fault{"throwing", "error", "out of cheese"},
                    Fault{"crash", "crashed", "signal 11"},
                    Fault{"late_crash", "crashed", "signal 11"},
                    Fault{"hang", "timeout", "no answer in 10 s"}));

using Faults = InFolder;

TEST_F(Faults, UnwrittenAndNanOutputsAreFoundOutsideTheSample) {
  const Outcome outcome = kerngauge("verify " + broken("unwritten|nan", 20000));
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("output 100 "), HasSubstr("output 30000 "),
                                 HasSubstr("2 cases verified, 2 failed")));
}

TEST_F(Faults, TheFirstPhaseIsVerifiedToo) {
  const Outcome outcome = kerngauge("run --phase first --rounds 1 --out - " + broken("one_wrong"));
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(number(iteration_rows(outcome.json(), "/one_wrong/").at(0)["real_time"]), 0);
}

TEST_F(Faults, AnUnavailableVariantIsLeftOutWithItsReason) {
  const Outcome outcome =
      kerngauge("run --rounds 1 --min-time 0.001 --out - " + broken("unwilling"));
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_TRUE(iteration_rows(outcome.json(), "unwilling").empty());
  EXPECT_THAT(outcome.err, HasSubstr("it needs a quantum unit"));
}

TEST_F(Faults, AWrongOutputIsStillDumped) {
  EXPECT_EQ(kerngauge("verify --dump " + path("dump") + " " + broken("one_wrong")).status, 3);
  EXPECT_TRUE(
      fs::exists(path("dump/nbody_one_wrong_cpu_dtype-f32_bodies-300_threads-1_steady.npy")));
}

TEST_F(Faults, KillingARunLeavesTheOldFileAndNoWorker) {
  write("result.json", "the old result");
  const std::string script =
      write("kill.sh", fmt::format("export HANGING_PROCESS_FILE={0}\n{1} run {2} --out {3} &\n"
                                   "until [ -s {0} ]; do sleep 0.05; done\nkill -KILL $!\n",
                                   path("worker"), built("bin/kerngauge"), broken("hang"),
                                   path("result.json")));
  ASSERT_EQ(execute("timeout 120 sh " + script).status, 0);
  const fs::path program = fmt::format("/proc/{}/exe", std::stoi(read_file(path("worker"))));
  for (int look = 0; look < 6000 && fs::exists(program); ++look) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_FALSE(fs::exists(program));
  EXPECT_EQ(read_file(path("result.json")), "the old result");
}

TEST_F(Faults, AWriteThatFailsLeavesTheOldFileWhole) {
  write("out/result.json", "the old result");
  // Past the limit on a file's size, a write fails as it does on a full disk.
  const std::string script =
      write("full.sh",
            fmt::format("trap '' XFSZ; ulimit -f 2\n{} run '^peak.*f32' --device cpu --threads 1 "
                        "--min-time 0.001 --out {}\n",
                        built("bin/kerngauge"), path("out/result.json")));
  const Outcome outcome = execute("sh " + script);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write"));
  EXPECT_THAT(outcome.out, HasSubstr("flop/s"));
  EXPECT_EQ(read_file(path("out/result.json")), "the old result");
  fs::remove(path("out/result.json.resume"));
  EXPECT_EQ(std::distance(fs::directory_iterator(path("out")), {}), 1);
}

}  // namespace
}  // namespace kerngauge::test
