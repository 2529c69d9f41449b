// `kerngauge nbody`, the drop-in for the CUDA sample.
#include <png.h>

#include "tests/helpers/program.hpp"

namespace kerngauge::test {
namespace {

class Sample : public InFolder {
 protected:
  /// The pixels of the state after those flags.
  std::vector<png_byte> picture(const std::string& flags) {
    const Outcome outcome =
        kerngauge(fmt::format("nbody {} -snapshot={}", flags, path("state.png")));
    EXPECT_EQ(outcome.status, 0) << flags << outcome;
    png_image image{.version = PNG_IMAGE_VERSION};
    EXPECT_NE(png_image_begin_read_from_file(&image, path("state.png").c_str()), 0);
    image.format = PNG_FORMAT_GRAY;
    std::vector<png_byte> pixels(std::size_t{image.width} * image.height);
    EXPECT_NE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr), 0);
    return pixels;
  }

  static std::size_t differing(const std::vector<png_byte>& a, const std::vector<png_byte>& b) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < a.size(); ++i) count += std::abs(a[i] - b.at(i)) > 8 ? 1U : 0U;
    return count;
  }

  static bool has_cuda() { return kerngauge("list --device cuda").status == 0; }
};

TEST_F(Sample, PrintsTheSamplesResultLines) {
  for (const auto& [flag, precision, flops] :
       {std::tuple("", "single", 20), {"-fp64", "double", 30}}) {
    const Outcome outcome =
        kerngauge(fmt::format("nbody -benchmark -cpu --NumBodies=1001 -i=3 {}", flag));
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.out, HasSubstr("tiled"));
    const Words lines = outcome.lines();
    const Words last(lines.end() - 3, lines.end());
    const std::string decimal = "[0-9]+\\.[0-9]{3}";
    ASSERT_THAT(
        last,
        ElementsAre(
            testing::MatchesRegex("1001 bodies, total time for 3 iterations: " + decimal + " ms"),
            testing::MatchesRegex("= " + decimal + " billion interactions per second"),
            testing::MatchesRegex(
                fmt::format("= {} {}-precision GFLOP/s at {} flops per interaction", decimal,
                            precision, flops))));
    const double milliseconds = std::stod(last[0].substr(last[0].find(':') + 1));
    const double billions = std::stod(last[1].substr(1));
    EXPECT_NEAR(billions, 3 * 1001.0 * 1001 / milliseconds / 1e6, 0.001 + (billions / 100));
    EXPECT_NEAR(std::stod(last[2].substr(1)), billions * flops, 0.02);
  }
}

TEST_F(Sample, ComparesOnTheProcessorWithNoGpu) {
  for (const char* flags :
       {"-compare", "-qatest -fp64 -numbodies=1", "-compare -hostmem -blockSize=64"}) {
    const Outcome outcome = kerngauge(fmt::format("nbody -cpu {}", flags), "CUDA_VISIBLE_DEVICES=");
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.lines().back(), "  OK");
  }
}

TEST_F(Sample, TakesEveryBodyOfABigEndianTipsyFile) {
  const fs::path file = public_file("tipsy/onestar.tbin");
  if (file.empty()) GTEST_SKIP() << no_public_files;
  EXPECT_THAT(kerngauge("nbody -cpu -compare -benchmark -tipsy=" + file.string()).out,
              AllOf(HasSubstr("  OK\n"), HasSubstr("1089 bodies, total time")));
}

TEST_F(Sample, BadFlagsEndWithStatusTwo) {
  const std::map<std::string, std::string> causes{
      {"-cpu -numbodies=0", "-numbodies must be"},
      {"-cpu -numbodies=many", "not 'many'"},
      {"-cpu -numbodies=900000000000", "but the memory of cpu is"},
      {"-cpu -tipsy=absent", "No such file"},
      {"-cpu -i=0", "-i"},
      {"-cpu -blockSize=2048", "blocksize"},
      {"-cpu -snapshot=/no/such/folder.png/x.png", "cannot write"},
      {"-numdevices=0", "numdevices"},
      {"-numdevices=2 -device=1", "excludes"},
      {"-benchmrak", "benchmrak"},
      {"-benchmark", "-cpu runs on the processor"}};
  for (const auto& [flags, cause] : causes) {
    EXPECT_TRUE(refused(kerngauge("nbody " + flags, "CUDA_VISIBLE_DEVICES="), cause)) << flags;
  }
}

TEST_F(Sample, HasNoWindowButDrawsTheFinalState) {
  EXPECT_THAT(kerngauge("nbody -cpu -fullscreen -numbodies=9").out,
              HasSubstr("There is no window"));
  const std::vector<png_byte> early = picture("-cpu -numbodies=2000 -i=1");
  EXPECT_EQ(early.size(), 1024 * 1024);
  EXPECT_EQ(differing(early, picture("-cpu -numbodies=2000 -i=1")), 0);
  EXPECT_GT(differing(early, picture("-cpu -numbodies=2000 -i=2")), 10000);
}

TEST_F(Sample, EveryWayOfUsingCudaFollowsTheProcessorsSimulation) {
  if (!has_cuda()) GTEST_SKIP() << "there is no cuda device";
  // A partition that missed another's new positions would move its bodies by many pixels.
  const std::string common = "-fp64 -numbodies=3001 -i=40 ";
  const std::vector<png_byte> expected = picture(common + "-cpu");
  for (const char* flags : {"-device=0", "-numdevices=1 -hostmem", "-blockSize=1000",
                            "-blockSize=33", "-devicelist=0,0,0", "-devicelist=0,0,0 -hostmem"}) {
    EXPECT_LT(differing(expected, picture(common + flags)), 20) << flags;
  }
  for (const char* flags :
       {"", "-numbodies=2 -devicelist=0,0,0", "-blockSize=1", "-hostmem -devicelist=0,0"}) {
    EXPECT_EQ(kerngauge(fmt::format("nbody -compare {}", flags)).lines().back(), "  OK") << flags;
  }
  EXPECT_TRUE(refused(kerngauge("nbody -numdevices=999"), "there is no CUDA device"));
}

}  // namespace
}  // namespace kerngauge::test
