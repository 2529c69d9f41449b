#include "models/zoo/zoo.hpp"

#include <numeric>

#include "models/published.hpp"
#include "models/reference.hpp"
#include "tests/dpu/support.hpp"

namespace kerngauge::test {
namespace {

TEST(Zoo, OperationsMatchThePublishedTable) {
  // docs/models.md explains these.
  const std::map<std::string, double> known{
      {"inception_v3_pt", 2},       {"mobilenet_edge_0_75_tf", 2},
      {"mobilenet_edge_1_0_tf", 2}, {"refinedet_VOC_tf", 0.93},
      {"resnet50_pt", 2},           {"squeezenet_pt", 2}};
  ASSERT_EQ(models::zoo().size(), 50);
  for (const models::ZooEntry& entry : models::zoo()) {
    const models::PublishedModel* const row = models::find_published(entry.name);
    ASSERT_NE(row, nullptr) << entry.name;
    const models::Network network = entry.build();
    const bool explained = known.contains(entry.name);
    EXPECT_NEAR(network.operations() / row->operations / (explained ? known.at(entry.name) : 1), 1,
                explained ? 0.02 : 0.05)
        << entry.name;
    EXPECT_EQ(network.layers[0].shape.pixels(), row->input_pixels) << entry.name;
  }
}

TEST(Zoo, ThePublishedPresetListsItsFiftyModels) {
  const Words names = kerngauge("list ^dpu --preset published --threads 1").lines();
  ASSERT_EQ(names.size(), 50);
  EXPECT_THAT(names, testing::Contains("dpu/vart/cpu/model:yolov3_bdd/threads:1/steady"));
}

class Seeded : public testing::TestWithParam<const char*> {};

TEST_P(Seeded, ActivationsNeitherDieNorSaturate) {
  for (const models::ZooEntry& entry : models::zoo()) {
    if (entry.family != GetParam()) continue;
    models::Network network = entry.build();
    models::seed_weights(network);
    network.outputs.resize(network.layers.size() - 1);
    std::iota(network.outputs.begin(), network.outputs.end(), 1);
    Values input = random_values(network.layers[0].shape.size(), 1);
    for (std::int8_t& value : input) value = static_cast<std::int8_t>(value / 2);
    const std::vector<Values> maps = run_through_vart(network, {input});
    for (std::size_t i = 0; i < maps.size(); ++i) {
      constexpr std::size_t samples = 2000;
      double squares = 0;
      double saturated = 0;
      for (std::size_t k = 0; k < samples; ++k) {
        const int value = int{maps[i][k * 1000003 % maps[i].size()]};
        squares += value * value;
        saturated += std::abs(value) >= 127 ? 1 : 0;
      }
      EXPECT_GT(std::sqrt(squares / samples), 4) << entry.name << " " << network.layers[i + 1].name;
      EXPECT_LT(saturated / samples, 0.1) << entry.name << " " << network.layers[i + 1].name;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Zoo, Seeded,
                         testing::Values("edgetpu", "inception", "mobilenet", "resnet",
                                         "squeezenet", "ssd", "vgg", "yolo"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace kerngauge::test
