// A comment that names an issue is a public report of that fault.
#include <set>

#include "kernels/multiply/reference.hpp"
#include "tests/helpers/arrays.hpp"
#include "tests/helpers/devices.hpp"

namespace kerngauge::test {
namespace {

using multiply::U16;
using multiply::U8;
using Multiply = InFolder;

// Around each vector and block. 257 x 256 pixels hold every pair of bytes.
constexpr const char* awkward_images =
    " --set dtype=u8,u16,f32 --set width=1,15,17,257 --set height=1,3,256";

TEST_F(Multiply, TheSeededInputHasEveryPairOfBytesAndFewSaturateBeyond) {
  const auto input = multiply::operands(multiply::Multiply<U8>{.width = 512, .height = 256});
  std::set<std::pair<U8, U8>> pairs;
  for (std::size_t i = 0; i < 65536; ++i) pairs.emplace(input.first[i], input.factor[i]);
  EXPECT_EQ(pairs.size(), 65536);
  int saturated = 0;
  for (std::size_t i = 65536; i < input.first.size(); ++i) {
    saturated += input.first[i] * input.factor[i] > 255 ? 1 : 0;
  }
  EXPECT_THAT(saturated, AllOf(testing::Gt(65536 / 10), testing::Lt(65536 / 2)));
}

TEST_F(Multiply, EverySimdTarget) {
  for (const std::string& target : simd_targets()) {
    expect_verified(std::string("^multiply --device cpu --threads 1,3") + awkward_images,
                    "KERNGAUGE_SIMD=" + target);
  }
}

TEST_F(Multiply, BeyondTheCaches) {
  expect_verified("^multiply/tuned --device cpu --threads 3 --set width=10001 --set height=2001");
}

TEST_P(Accelerator, MultiplyAtAwkwardSizes) {
  // OpenCV builds a kernel for each width of vector. It also must survive being set up again and
  // again on our context: opencv/opencv#20518.
  expect_verified("^multiply" + on_device() +
                  " --threads 1,2 --set dtype=u8,u16,f32 --set width=257 --set height=1,256");
}

TEST_F(Multiply, AFileIsMultipliedByItselfAndSaturates) {
  const std::string file = write("in.npy", npy_of<U16>({2, 1, 3}, {0, 1, 255, 256, 257, 65535}));
  for (const auto& [name, dump] : outputs_of<U16>("^multiply/tuned --input " + file, path("out"))) {
    EXPECT_THAT(dump.shape, ElementsAre(2, 1, 3));
    EXPECT_THAT(dump.values, ElementsAre(0, 1, 65025, 65535, 65535, 65535)) << name;
  }
  for (const auto& [name, dump] :
       outputs_of<U8>("^multiply/fused --set repeats=4 --input " +
                          write("b.npy", npy_of<U8>({1, 4}, {1, 2, 3, 4})),
                      path("out"))) {
    EXPECT_THAT(dump.values, ElementsAre(1, 32, 243, 255)) << name;
  }
}

TEST_F(Multiply, OpencvsOverflowIsNamedIfItHappens) {
  if (!has_module("opencv")) GTEST_SKIP() << "this build has no OpenCV";
  const Outcome outcome = kerngauge("verify ^multiply --device cpu --threads 1 --input " +
                                    write("in.npy", npy_of<U16>({1, 1}, {46647})));
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out,
              ContainsRegex("/mat/[^ ]* +ok|Left out: multiply/mat/.* overflows on a product"));
}

TEST_F(Multiply, FusedIsLabelledCountsOneMultiplyAndHasNoSpeedUp) {
  const std::string selection =
      "run ^multiply --device cpu --threads 1 --set width=100 --set height=10 --set repeats=50 "
      "--rounds 1 --min-time 1e-4";
  const Outcome table = kerngauge(selection);
  EXPECT_THAT(table.out, ContainsRegex("fused \\[1\\][^\n]* -\n"));
  EXPECT_THAT(table.out, HasSubstr("not ranked"));
  const Json row = iteration_rows(kerngauge(selection + " --out -").json(), "/fused/").at(0);
  const double seconds = number(row["real_time"]) / 1e9;
  EXPECT_NEAR(number(row["items_per_second"]) * seconds, 1000, 1e-3);
  EXPECT_NEAR(number(row["bytes_per_second"]) * seconds, 3000.0 / 50, 1e-3);
}

TEST_F(Multiply, BadAxesAreRefused) {
  EXPECT_TRUE(
      refused(kerngauge("list ^multiply --set repeats=0"), "repeats must be a whole number"));
  EXPECT_TRUE(
      refused(kerngauge("list ^multiply --set repeats=99999999999"), "the limit is 1000000"));
  EXPECT_TRUE(refused(kerngauge("list ^multiply --set width=4294967296 --set height=4294967296"),
                      "more than any memory holds"));
  EXPECT_TRUE(refused(kerngauge("list ^multiply --set channel=1"), "needs an --input"));
}

// krrishnarraj/clpeak#89
TEST_F(Multiply, WithNoOpenclPlatformTheRestRuns) {
  if (!has_module("umat")) GTEST_SKIP() << "this build has no OpenCV or no OpenCL";
  const Outcome outcome =
      kerngauge("verify ^multiply --set width=9 --set height=9", "OCL_ICD_VENDORS=" + path("none"));
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("multiply/mat/cpu"), HasSubstr("pocl-opencl-icd")));
}

class Umat : public testing::Test {
 protected:
  void SetUp() override {
    if (device("opencl:0").is_null()) GTEST_SKIP() << "there is no opencl device";
    if (!has_module("umat")) GTEST_SKIP() << "this build has no OpenCV";
    if (kerngauge("verify ^multiply/umat_mul/ --device opencl:0 --set width=1 --set height=1")
            .out.find("this OpenCV has no OpenCL") != std::string::npos) {
      GTEST_SKIP() << "this OpenCV has no OpenCL";
    }
  }
  static Outcome run(const std::string& more, const std::string& environment = "") {
    return kerngauge("run ^multiply/umat --device opencl:0 --rounds 1 --min-time 0.001 " + more,
                     environment);
  }
};

// opencv/opencv#6926 and shimat/opencvsharp#2110
TEST_F(Umat, RunsOnTheCasesDeviceWhateverOpencvWouldChooseAndStatesItsAllocation) {
  const std::vector<Json> rows = iteration_rows(
      run("--set width=64 --set height=8 --out -", "OPENCV_OPENCL_DEVICE=:GPU:99").json(), "/umat");
  ASSERT_EQ(rows.size(), 2);
  for (const Json& row : rows) {
    EXPECT_EQ(row["notes"]["opencv_device"].text(), device("opencl:0")["model"].text());
  }
  EXPECT_THAT(rows[0]["notes"]["allocation"].text(), HasSubstr("a new product for each call"));
  EXPECT_THAT(rows[1]["notes"]["allocation"].text(), HasSubstr("DEVICE_MEMORY"));
}

TEST_F(Umat, AFallBackToTheProcessorGetsNoTime) {
  const Outcome outcome =
      run("--set width=64 --set height=8", "OPENCV_OPENCL_BUILD_EXTRA_OPTIONS=-Dint=broken");
  EXPECT_EQ(outcome.status, 3) << outcome;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("multiplied on the processor"), HasSubstr("2 failed")));
  EXPECT_THAT(run("", "OPENCV_OPENCL_RUNTIME=disabled").out, HasSubstr("turns it off"));
}

// opencv/opencv#20696 and #13648. To enqueue alone would seem faster than any memory is.
TEST_F(Umat, TheTimeHoldsTheWorkAndNotOnlyItsEnqueueing) {
  const double fastest_memory = device("opencl:0")["kind"].text() == "gpu" ? 2e13 : 1e12;
  const std::vector<Json> rows = iteration_rows(run("--set width=8000 --out -").json(), "/umat");
  ASSERT_EQ(rows.size(), 2);
  for (const Json& row : rows) EXPECT_LT(number(row["bytes_per_second"]), fastest_memory);
}

// opencv/opencv#6123
TEST_F(Umat, TheFirstCallIsReportedApart) {
  const Outcome outcome = run("--set width=64 --set height=8 --phase first,steady,upload,download");
  EXPECT_THAT(outcome.out,
              ContainsRegex("opencl:0: umat_mul[a-z]* takes [^\n]* for the first call, then"));
}

}  // namespace
}  // namespace kerngauge::test
