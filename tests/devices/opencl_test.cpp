// OpenCL drivers that are not here, played by a test double in front of the one that is.
#include "tests/helpers/devices.hpp"

namespace kerngauge::test {
namespace {

class OtherDriver : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    if (device("opencl:0").is_null()) GTEST_SKIP() << "there is no opencl device";
  }
  static std::string with_trait(const std::string& trait) {
    return fmt::format("LD_PRELOAD={} PRETEND_OPENCL={}", built("lib/libpretend_opencl.so"), trait);
  }
};

TEST_F(OtherDriver, AClockThatDoesNotWaitForTheWorkGivesWayToTheHosts) {
  const Outcome outcome = kerngauge(
      "run ^nbody/classic --device opencl:0 --set dtype=f32 --set bodies=4096 --rounds 1 --out " +
          path("r.json"),
      with_trait("early_markers"));
  EXPECT_THAT(outcome.out,
              HasSubstr("] timed by the host's clock, since the device's does not wait"))
      << outcome;
  EXPECT_THAT(iteration_rows(read_json("r.json")).at(0)["notes"]["clock"].text(),
              HasSubstr("host's clock"));
}

TEST_F(OtherDriver, RocmGivesItsProductAndItsPlaceOnTheBus) {
  const Json gpu = kerngauge("devices --device opencl --json -", with_trait("rocm"))
                       .json()["devices"]
                       .elements()
                       .at(1);
  EXPECT_EQ(gpu["model"].text(), "Radeon RX 7900 XTX");
  EXPECT_EQ(gpu["location"].text(), "0000:c3:00.0");
  EXPECT_EQ(gpu["facts"]["instruction_set"].text(), "gfx1100");
}

TEST_F(OtherDriver, KernelsKeepToTheirOwnLimitOfWorkGroups) {
  for (const char* selection : {"^softmax --set dtype=f32 --set rows=37 --set classes=2,21,5001",
                                "^mean3d/tuned --set size=40x30x9 --set radius=1"})
    expect_verified(std::string(selection) + " --device opencl:0", with_trait("small_groups"));
}

TEST_F(OtherDriver, ACallThatHasNoEffectIsAWrongAnswer) {
  for (const auto& [trait, what, cause] :
       {std::tuple("no_launches", "enqueue", "(the calls that had their effect) is 0,"),
        {"no_launches", "chain", "(the kernels that ran in order) is 0,"},
        {"no_launches", "stream_wait", "(the kernels that ran in order) is 0,"},
        {"short_copies", "upload_pinned --set bytes=999", "(the bytes that are right) is 998,"},
        {"short_copies", "both_ways --set bytes=999", "(the bytes that are right) is 998,"},
        {"stale_programs", "compile", "when launched again, output 0"}}) {
    const Outcome outcome = kerngauge(
        fmt::format("verify ^runtime --device opencl:0 --set what={}", what), with_trait(trait));
    EXPECT_EQ(outcome.status, 3) << what;
    EXPECT_THAT(outcome.out, HasSubstr(cause)) << what;
  }
}

// None of the steps of these holds its tables and sums itself.
TEST_F(OtherDriver, ABufferLivesAsLongAsAKernelIsBoundToIt) {
  expect_verified("^mean3d --set size=40x30x9 --set radius=1 --device opencl:0", with_trait(""));
}

TEST_F(OtherDriver, PoclWithNoCacheIsNotSaidToBeMissing) {
  if (device("opencl:0")["facts"]["platform"].text() != "Portable Computing Language")
    GTEST_SKIP() << "it needs PoCL";
  EXPECT_THAT(kerngauge("devices", "-u XDG_CACHE_HOME -u POCL_CACHE_DIR HOME=/dev/null").out,
              AllOf(HasSubstr("POCL_CACHE_DIR"), Not(HasSubstr("pocl-opencl-icd"))));
}

}  // namespace
}  // namespace kerngauge::test
