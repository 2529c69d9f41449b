// Each of the 13 parameters moves speed and resources as MathWorks documents it.
#include "models/builder.hpp"
#include "models/estimator/dlhdl.hpp"
#include "tests/helpers/program.hpp"

namespace kerngauge::test {
namespace {

using models::Estimate;

Estimate on_dlhdl(const char* network, const models::Choices& settings = {}) {
  const models::Subject subject = models::find_subject(network);
  Estimate found = estimate(subject, models::Processor::dlhdl, settings);
  found.layers.clear();  // They point into the subject.
  return found;
}

enum class Takes : std::uint8_t { more_lut, more_of_all, more_bram, more_with_joins, fewer };

struct Direction {
  const char* parameter;
  const char* from;
  const char* to;
  Takes takes;
};

constexpr std::array directions{
    Direction{"TargetFrequency", "200", "300", Takes::more_lut},
    Direction{"conv.ConvThreadNumber", "16", "64", Takes::more_of_all},
    Direction{"fc.FCThreadNumber", "4", "16", Takes::more_of_all},
    Direction{"conv.InputMemorySize", "30x30x1", "227x227x3", Takes::more_bram},
    Direction{"conv.OutputMemorySize", "30x30x1", "227x227x3", Takes::more_bram},
    Direction{"fc.InputMemorySize", "100", "25088", Takes::more_bram},
    Direction{"fc.OutputMemorySize", "100", "4096", Takes::more_bram},
    Direction{"conv.FeatureSizeLimit", "128", "2048", Takes::more_bram},
    Direction{"adder.InputMemorySize", "40", "80", Takes::more_with_joins},
    Direction{"adder.OutputMemorySize", "40", "80", Takes::more_with_joins},
    Direction{"conv.KernelDataType", "single", "int8", Takes::fewer},
    Direction{"fc.KernelDataType", "single", "int8", Takes::fewer},
    Direction{"adder.KernelDataType", "single", "int8", Takes::fewer}};
static_assert(directions.size() == 13);

TEST(Dlhdl, EachParameterMovesInItsDocumentedDirection) {
  for (const auto& [parameter, from, to, takes] : directions) {
    SCOPED_TRACE(parameter);
    const Estimate before = on_dlhdl("resnet18", {{parameter, from}});
    const Estimate after = on_dlhdl("resnet18", {{parameter, to}});
    EXPECT_GT(after.fps, before.fps);
    const double dsp = after.resources.dsp - before.resources.dsp;
    const double bram = after.resources.bram - before.resources.bram;
    const double lut = after.resources.lut - before.resources.lut;
    const std::map<Takes, bool> as_documented{
        {Takes::more_lut, dsp == 0 && bram == 0 && lut > 0 && lut < 0.05 * before.resources.lut},
        {Takes::more_of_all, dsp > 0 && bram > 0 && lut > 0},
        {Takes::more_bram, dsp == 0 && bram > 0},
        {Takes::more_with_joins, dsp == 0 && bram >= 0 && lut > 0},
        {Takes::fewer, dsp < 0 && bram <= 0 && lut < 0}};
    EXPECT_TRUE(as_documented.at(takes)) << dsp << " " << bram << " " << lut;
  }
}

TEST(Dlhdl, TheAdderMattersOnlyToNetworksWithJoins) {
  const Estimate plain = on_dlhdl("vgg_16_tf");
  const Estimate other = on_dlhdl("vgg_16_tf", {{"adder.InputMemorySize", "99999"},
                                                {"adder.OutputMemorySize", "99999"},
                                                {"adder.KernelDataType", "int8"}});
  EXPECT_EQ(other.fps, plain.fps);
  for (const models::ResourceKind& kind : models::resource_kinds) {
    EXPECT_EQ(other.resources.*kind.amount, plain.resources.*kind.amount);
  }
}

TEST(Dlhdl, ASumOfOneOperandIsNoJoin) {
  const models::Map x = models::Map::image(8, 8, models::linear, 4).conv(4);
  models::Subject subject{{.stages = {{models::finish({x.conv(4).add(x)})}}}};
  const auto adder_matters = [&] {
    return estimate(subject, models::Processor::dlhdl, {}).fps !=
           estimate(subject, models::Processor::dlhdl, {{"adder.InputMemorySize", "1"}}).fps;
  };
  EXPECT_TRUE(adder_matters());
  subject.model.stages.front().network.layers.back().inputs.pop_back();
  EXPECT_FALSE(adder_matters());
}

TEST(Dlhdl, AMemoryOfAnySizeWorksAndALargerOneIsNeverSlower) {
  for (const char* network : {"resnet18", "mobilenet_v2", "vgg_16_tf"}) {
    for (const Direction& direction : directions) {
      if (direction.takes != Takes::more_bram && direction.takes != Takes::more_with_joins)
        continue;
      double fps = std::numeric_limits<double>::min();
      for (const char* size : {"1", "2", "7", "100", "3000", "50000", "1000000", "1e12"}) {
        const double next = on_dlhdl(network, {{direction.parameter, size}}).fps;
        EXPECT_GE(next, fps) << network << " " << direction.parameter << " " << size;
        fps = next;
      }
    }
  }
}

TEST(Dlhdl, HasMathWorksDefaults) {
  EXPECT_THAT(on_dlhdl("resnet18").settings, testing::UnorderedElementsAreArray(models::Choices{
                                                 {"board", "zcu102"},
                                                 {"threads", "1"},
                                                 {"TargetFrequency", "200"},
                                                 {"conv.ConvThreadNumber", "16"},
                                                 {"conv.InputMemorySize", "227x227x3"},
                                                 {"conv.OutputMemorySize", "227x227x3"},
                                                 {"conv.FeatureSizeLimit", "2048"},
                                                 {"conv.KernelDataType", "single"},
                                                 {"fc.FCThreadNumber", "4"},
                                                 {"fc.InputMemorySize", "25088"},
                                                 {"fc.OutputMemorySize", "4096"},
                                                 {"fc.KernelDataType", "single"},
                                                 {"adder.InputMemorySize", "40"},
                                                 {"adder.OutputMemorySize", "40"},
                                                 {"adder.KernelDataType", "single"}}));
}

TEST(Dlhdl, ShowsThePublicPointsAndSaysThatItIsNotCalibrated) {
  const Outcome outcome =
      kerngauge("estimate resnet18 --processor dlhdl --set conv.ConvThreadNumber=4,16,64");
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("not calibrated"), ContainsRegex("resnet18, ms +112.88 +[0-9]"),
                    HasSubstr("Pareto")));
}

}  // namespace
}  // namespace kerngauge::test
