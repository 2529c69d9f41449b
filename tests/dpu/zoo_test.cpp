#include "models/zoo/zoo.hpp"

#include <numeric>
#include <set>

#include "models/model.hpp"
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
      {"resnet50_pt", 2},           {"squeezenet_pt", 2},
      {"ENet_cityscapes_pt", 1.12}, {"SemanticFPN_Mobilenetv2_pt", 1.49},
      {"facerec_resnet64", 1.07},   {"hourglass-pe_mpii", 1.14},
      {"retinaface", 1.06}};
  const std::map<std::string, double> other_pixels{{"retinaface", 384 * 640},
                                                   {"ssd_pedestrian_pruned_0_97", 360 * 640}};
  ASSERT_EQ(models::zoo().size(), 83);
  for (const models::ZooEntry& entry : models::zoo()) {
    const models::PublishedModel* const row = models::find_published(entry.name);
    ASSERT_NE(row, nullptr) << entry.name;
    const models::Model model = models::zoo_model(entry.name);
    const bool explained = known.contains(entry.name);
    EXPECT_NEAR(model.operations() / row->operations / (explained ? known.at(entry.name) : 1), 1,
                explained ? 0.02 : 0.05)
        << entry.name;
    EXPECT_EQ(model.stages.size(), row->files().size()) << entry.name;
    EXPECT_EQ(model.stages[0].network.layers[0].shape.pixels(),
              other_pixels.contains(entry.name) ? other_pixels.at(entry.name) : row->input_pixels)
        << entry.name;
  }
}

TEST(Zoo, ThePublishedPresetListsEveryNetwork) {
  const Words names = kerngauge("list ^dpu --device cpu --preset published --threads 1").lines();
  ASSERT_EQ(names.size(), models::zoo().size());
  EXPECT_THAT(names, testing::Contains("dpu/vart/cpu/model:yolov3_bdd/threads:1/steady"));
}

TEST(Zoo, ARowSaysWhereEachOfItsCompiledFilesIs) {
  const auto link = [](const std::string& file) {
    return HasSubstr(" https://www.xilinx.com/bin/public/openDownload?filename=" + file +
                     "-zcu102_zcu104_kv260-r1.4.0.tar.gz ");
  };
  const auto sentence = [](const char* name) {
    return where_to_get(*models::find_published(name));
  };
  EXPECT_THAT(sentence("plate_num"), link("plate_num"));
  EXPECT_THAT(sentence("plate_detection"), link("plate_detect"));
  EXPECT_THAT(sentence("centerpoint_0_pt+centerpoint_1_pt"),
              AllOf(link("centerpoint_0_pt"), link("centerpoint_1_pt")));
}

void expect_lively(models::Network network, const std::string& name) {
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
    EXPECT_GT(std::sqrt(squares / samples), 4) << name << " " << network.layers[i + 1].name;
    EXPECT_LT(saturated / samples, 0.1) << name << " " << network.layers[i + 1].name;
  }
}

std::set<std::string> families() {
  std::set<std::string> all;
  for (const models::ZooEntry& entry : models::zoo()) all.insert(entry.family);
  return all;
}

class Seeded : public testing::TestWithParam<std::string> {};

TEST_P(Seeded, ActivationsNeitherDieNorSaturate) {
  for (const models::ZooEntry& entry : models::zoo()) {
    if (entry.family != GetParam()) continue;
    const models::Model model = models::zoo_model(entry.name);
    for (const models::Stage& stage : model.stages) expect_lively(stage.network, entry.name);
  }
}

INSTANTIATE_TEST_SUITE_P(Zoo, Seeded, testing::ValuesIn(families()),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace kerngauge::test
