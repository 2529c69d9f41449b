// A comment that names an issue is a public report of that fault.
#include <numbers>

#include "analysis/results/result.hpp"
#include "devices/random.hpp"
#include "kernels/softmax/numbers.hpp"
#include "tests/helpers/arrays.hpp"
#include "tests/helpers/devices.hpp"

namespace kerngauge::test {
namespace {

using softmax::BFloat16;
using softmax::Half;
using Softmax = InFolder;

constexpr const char* every_logit_type = " --set dtype=f32,f16,bf16,i8";
constexpr float infinity = std::numeric_limits<float>::infinity();

std::string values_from(const char* axis, int first, int last) {
  std::string text = fmt::format(" --set {}={}", axis, first);
  for (int value = first + 1; value <= last; ++value) text += fmt::format(",{}", value);
  return text;
}

/// Each with its neighbours, and with those a vector further.
std::string classes_around(std::initializer_list<int> widths) {
  std::string text;
  for (const int width : widths)
    text += fmt::format(" --set classes={},{},{},{},{}", width - 7, width - 1, width, width + 1,
                        width + 8);
  return text;
}

TEST_F(Softmax, EveryNarrowWidthAndEachChangeOfStrategyOnEverySimdTarget) {
  for (const std::string& target : simd_targets()) {
    const std::string choice = "KERNGAUGE_SIMD=" + target, tuned = "^softmax/tuned --device cpu";
    expect_verified(
        tuned + " --threads 1 --set rows=37" + values_from("classes", 1, 130) + every_logit_type,
        choice);
    expect_verified(tuned + " --threads 3 --set rows=1,4" + classes_around({2048, 4096}) +
                        " --set classes=50257" + every_logit_type,
                    choice);
    expect_verified(
        tuned + " --threads 3 --set rows=4099 --set classes=1,2,3,21" + every_logit_type, choice);
    expect_verified(tuned +
                        " --threads 1 --set dtype=i8 --set rows=3 --set classes=4,21,1000,5000" +
                        values_from("fix_point", -8, 16) + " --set fix_point=-64,64",
                    choice);
  }
}

TEST_F(Softmax, ThePlainLoopAndThePeer) {
  Words peers{"softmax/auto"};
  if (has_module("onednn")) peers.emplace_back("softmax/onednn");
  expect_verified(std::string("^softmax/(c|auto|onednn) --device cpu --threads 1,3 --set rows=1,19 "
                              "--set classes=1,2,21,1001,5000") +
                      every_logit_type,
                  "", peers);
}

TEST_P(Accelerator, SoftmaxAtEveryNarrowWidthAndEachChangeOfStrategy) {
  // PoCL compiles for each size of work-group, and takes seconds for each.
  const bool is_gpu = device(GetParam() + ":0")["kind"].text() == "gpu";
  const std::string tuned = "^softmax/tuned" + on_device();
  expect_verified(
      tuned + " --set rows=131" +
      (is_gpu ? values_from("classes", 1, 260) + every_logit_type
              : " --set dtype=f32 --set classes=1,3,4,8,17,21,33,100,129,160,161,255,257"));
  expect_verified(tuned + " --set rows=3" + every_logit_type +
                  (is_gpu ? classes_around({256, 1024, 4096, 8192, 32768, 262144})
                          : " --set classes=2,21,1001,8193"));
  expect_verified(tuned + " --set dtype=i8 --set rows=3 --set classes=4,21,1001" +
                  values_from("fix_point", -8, 16) + " --set fix_point=-64,64");
}

// deeplearning4j/deeplearning4j-examples#730, flashinfer-ai/flashinfer#1178 and
// pytorch/pytorch#25110
TEST_F(Softmax, SpecialValuesFollowPytorchAndLeaveOtherRowsAlone) {
  for (const std::size_t classes : {2U, 21U, 1001U, 8193U}) {
    std::vector<float> logits(7 * classes, 1);
    const auto row = [&](std::size_t index) {
      return std::span(logits).subspan(index * classes, classes);
    };
    std::ranges::fill(row(0), 3e38F);
    std::ranges::fill(row(1), -infinity);
    std::ranges::fill(row(2).first(classes - 1), -infinity);
    row(3).back() = infinity;
    row(5).front() = std::nanf("");
    std::ranges::fill(row(6), std::numeric_limits<float>::lowest());
    const std::string file = write("in.npy", npy_of({7, classes}, logits));
    for (const std::string& target : simd_targets()) {
      expect_verified("^softmax --device cpu --threads 2 --input " + file,
                      "KERNGAUGE_SIMD=" + target);
    }
    for (const auto& [name, dump] :
         outputs_of<float>("^softmax/(c|tuned)/ --input " + file, path("out"))) {
      const auto of_row = [&](std::size_t index) {
        const std::span values = std::span(dump.values).subspan(index * classes, classes);
        return std::vector(values.begin(), values.end());
      };
      const float even = 1.0F / static_cast<float>(classes);
      for (const std::size_t index : {0U, 4U, 6U})
        EXPECT_THAT(of_row(index), testing::Each(testing::FloatNear(even, even * 1e-5F))) << name;
      for (const std::size_t index : {1U, 3U, 5U})
        EXPECT_THAT(of_row(index), testing::Each(testing::IsNan())) << name;
      EXPECT_EQ(std::ranges::count(of_row(2), 0), classes - 1) << name;
    }
  }
}

// The processor has a shorter way for logits that are close to their block's first.
TEST_F(Softmax, LogitsOfEverySpreadAndOffset) {
  for (const std::size_t classes : {3U, 21U, 129U, 161U, 1001U, 5000U}) {
    constexpr std::array spreads{1.0, 20.0, 43.0, 45.0, 60.0};
    constexpr std::array offsets{0.0, 80.0, -1000.0, 1e6};
    // The rows of a whole block are alike.
    const std::size_t alike = std::max<std::size_t>(2048 / classes, 1) * classes;
    std::vector<float> logits(alike * spreads.size() * offsets.size());
    for (std::size_t i = 0; i < logits.size(); ++i) {
      const std::size_t kind = i / alike;
      const double spread = spreads.at(kind % spreads.size());
      logits[i] = static_cast<float>(offsets.at(kind / spreads.size()) +
                                     (i % alike == 0 ? 0 : random_between(-spread, spread, 1, i)));
    }
    const std::string file = write("in.npy", npy_of({logits.size() / classes, classes}, logits));
    for (const std::string& target : simd_targets()) {
      expect_verified(
          "^softmax/tuned --device cpu --threads 1 --set dtype=f32,bf16 --input " + file,
          "KERNGAUGE_SIMD=" + target);
    }
  }
}

TEST_F(Softmax, StaysAccurateDownToTheLeastNormalFloat) {
  for (const std::size_t classes : {4U, 21U, 1001U, 8193U}) {
    std::vector<float> logits(40000 / classes * classes);
    for (std::size_t i = 0; i < logits.size(); ++i)
      logits[i] = static_cast<float>(random_between(-70, 30, classes, i));
    expect_verified("^softmax/(c|tuned)/ --input " +
                    write("in.npy", npy_of({logits.size() / classes, classes}, logits)));
  }
}

TEST(SixteenBitFloats, KeepEveryValueAndRoundToEven) {
  for (std::uint32_t bits = 0; bits < 0x7C00; ++bits) {
    const float value = std::bit_cast<Half>(static_cast<std::uint16_t>(bits));
    const float next =
        bits < 0x7BFF ? std::bit_cast<Half>(static_cast<std::uint16_t>(bits + 1)) : 65536.0F;
    ASSERT_EQ(Half(-value).bits, bits | 0x8000U);
    ASSERT_EQ(Half((value + next) / 2).bits, bits + (bits % 2));
    ASSERT_EQ(Half(std::nextafter((value + next) / 2, infinity)).bits, bits + 1);
  }
  EXPECT_EQ(Half(1).bits, 0x3C00);
  EXPECT_EQ(Half(0x1p-24F).bits, 1);
  EXPECT_EQ(Half(-infinity), -infinity);
  EXPECT_TRUE(std::isnan(static_cast<float>(Half(std::nanf("")))));
  EXPECT_EQ(BFloat16(1 + 0x1p-8F), 1);
  EXPECT_EQ(BFloat16(1 + 0x3p-8F), 1 + 0x1p-6F);
}

TEST_F(Softmax, AFilesLastAxisIsTheClasses) {
  const std::string bytes = write("i8.npy", npy_of<std::int8_t>({2, 1, 2}, {0, 4, 7, 7}));
  for (const auto& [name, dump] :
       outputs_of<float>("^softmax --device cpu --set fix_point=2 --input " + bytes, path("out"))) {
    constexpr float low = 1 / (1 + std::numbers::e_v<float>);
    EXPECT_THAT(dump.shape, ElementsAre(2, 2));
    EXPECT_THAT(dump.values,
                testing::Pointwise(testing::FloatNear(1e-6F), {low, 1 - low, 0.5F, 0.5F}))
        << name;
  }
  const std::string halves =
      write("f16.npy", npy_of({3, 2}, std::vector{Half(-infinity), Half(60000), Half(1), Half(1),
                                                  Half(infinity), Half(1)}));
  for (const auto& [name, dump] :
       outputs_of<Half>("^softmax/(c|tuned)/ --input " + halves, path("out"))) {
    const std::vector<float> values(dump.values.begin(), dump.values.end());
    EXPECT_THAT(values, ElementsAre(0, 1, 0.5, 0.5, testing::IsNan(), testing::IsNan())) << name;
  }
  for (const auto& [name, dump] : outputs_of<float>(
           "^softmax/c/ --set dtype=bf16 --set rows=2 --set classes=1", path("out"))) {
    EXPECT_THAT(dump.values, ElementsAre(1, 1));
  }
}

TEST_F(Softmax, BadInputIsRefused) {
  const auto with_file = [&](const std::string& content) {
    return kerngauge("run ^softmax --input " + write("in.npy", content));
  };
  EXPECT_TRUE(refused(with_file(arrays::npy_header({'c', 64}, Shape{1})), "its type is '<c8'"));
  EXPECT_TRUE(refused(with_file(npy_of<float>({3}, {1, 2})), "cut short"));
  EXPECT_TRUE(refused(with_file("1,2\n"), "not a .npy or .npz file"));
  for (const char* value : {"65", "1.5", "-0", "x"}) {
    EXPECT_TRUE(refused(kerngauge(std::string("list ^softmax --set fix_point=") + value),
                        "from -64 to 64"));
  }
  EXPECT_TRUE(refused(kerngauge("list ^softmax --set classes=2000000000"), "the limit is"));
}

TEST_F(Softmax, AutoSaysWhatItRanAndHardwareIsNeverTimedWithoutAUnit) {
  const std::string selection =
      "run ^softmax --device cpu --threads 1 --set dtype=i8 --set rows=8 --set classes=4 --rounds "
      "1 --min-time 1e-4";
  const std::string usual = kerngauge(selection, "-u XLNX_ENABLE_C_SOFTMAX").out;
  EXPECT_THAT(usual, AllOf(HasSubstr("auto ran tuned (SIMD); XLNX_ENABLE_C_SOFTMAX is unset"),
                           ContainsRegex("Left out: softmax/hardware/.*no softmax unit"),
                           Not(HasSubstr("\nhardware"))));
  const Json notes =
      iteration_rows(kerngauge(selection + " --out -", "XLNX_ENABLE_C_SOFTMAX=1").json(), "/auto/")
          .at(0)["notes"];
  EXPECT_EQ(notes["ran"].text(), "c");
  EXPECT_EQ(notes["XLNX_ENABLE_C_SOFTMAX"].text(), "1");
}

TEST(Crossover, GivesEachRangesWinnerAndAutosPoorChoices) {
  std::vector<CaseResult> results;
  const auto add = [&](const char* variant, const char* device, const char* classes, double seconds,
                       const char* ran = nullptr) {
    results.push_back(
        {.id =
             {"softmax", variant, device, {{"rows", "1"}, {"classes", classes}}, 1, Phase::steady},
         .rounds = {{1, seconds}}});
    if (ran != nullptr) results.back().notes["ran"] = ran;
  };
  for (const auto& [classes, in_c, in_hardware] :
       {std::tuple("1000", 2, 6), {"21", 5, 4}, {"5", 5, 1}}) {
    add("c", "cpu", classes, in_c);
    add("hardware", "dpu:0", classes, in_hardware);
    add("auto", "dpu:0", classes, in_hardware * 1.5, "hardware");
    add("tuned", "cuda:0", classes, 0.1);
  }
  add("c", "cpu", "4", 9);
  add("auto", "cpu", "4", 1, "tuned");
  std::vector<const CaseResult*> pointers;
  pointers.reserve(results.size());
  for (const CaseResult& result : results) pointers.push_back(&result);
  EXPECT_EQ(workload_summaries().at("softmax")(pointers, false),
            "Fastest by classes on cpu and dpu, rows 1, 1 thread:\n  4: tuned\n  5 to 21: "
            "hardware\n  1000: c\n"
            "  At 1000 classes, auto on dpu:0 picks hardware, which is slower: 4.5 times the time "
            "of c.\n\n");
}

TEST_F(Softmax, LogitsOfAnyTypeAreConvertedToTheTypeThatIsSet) {
  const std::string selection =
      "^softmax/tuned --device cpu --input " + write("in.npy", npy_of<double>({1, 2}, {0.5, -0.5}));
  for (const char* more : {"", " --set dtype=i8", " --set dtype=bf16"}) {
    for (const auto& [name, dump] : outputs_of<float>(selection + more, path("out")))
      EXPECT_NEAR(dump.values.at(0), 1 / (1 + std::exp(-1.0)), 0.002) << name;
  }
  EXPECT_THAT(kerngauge("list " + selection).err, HasSubstr("its f64 values are converted to f32"));
}

}  // namespace
}  // namespace kerngauge::test
