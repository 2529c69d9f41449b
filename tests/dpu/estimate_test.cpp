// Estimates of .xmodel files.
#include "models/published.hpp"
#include "tests/dpu/support.hpp"

namespace kerngauge::test {
namespace {

Json estimated(const std::string& arguments) {
  return kerngauge("estimate --json - " + arguments).json();
}

using EstimateFile = WithModels;

TEST_F(EstimateFile, ItsGraphDecidesAndNotItsName) {
  const Json answer = estimated(save_classifier("resnet50.xmodel"));
  EXPECT_EQ(answer["fps"], estimated(save_classifier("other.xmodel"))["fps"]);
  EXPECT_GT(number(answer["fps"]), 1000);
}

TEST_F(EstimateFile, AnInstalledGraphTakesThePlaceOfScaling) {
  save_classifier("models/pmg_pt/pmg_pt.xmodel");
  const Outcome outcome =
      kerngauge("estimate pmg_pt --json -", "VAI_LIBRARY_MODELS_DIR=" + path("models"));
  EXPECT_EQ(outcome.json()["method"].text(), "layers");
}

TEST_F(EstimateFile, ALayersNameStaysText) {
  models::Network network = small_classifier();
  network.layers[1].name = "a\"{}\x1b[31m";
  const std::string file = save("odd.xmodel", *compiled(network));
  EXPECT_THAT(estimated(file)["layers"].elements().at(0)["name"].text(),
              testing::StartsWith(network.layers[1].name));
  EXPECT_THAT(kerngauge("estimate " + file).out, AllOf(HasSubstr("a\"{}"), Not(HasSubstr("\x1b"))));
}

TEST_F(EstimateFile, FaultsAreNamedAndNoModelIsOverwritten) {
  const std::string file = save_classifier("whole.xmodel");
  const std::string bytes = read_file(file);
  EXPECT_TRUE(refused(kerngauge("estimate " + write("empty.xmodel", "")), "it is empty"));
  EXPECT_TRUE(
      refused(kerngauge("estimate " + write("cut.xmodel", bytes.substr(0, bytes.size() / 2))),
              "cut short"));
  EXPECT_TRUE(refused(kerngauge(fmt::format("estimate {0} --json {0}", file)), "is an input"));
  EXPECT_EQ(read_file(file), bytes);
}

TEST_F(EstimateFile, AGraphThatIsNotCompiledHasTheLayersOfItsCompiledTwin) {
  const auto graph = compiled(small_classifier());
  const Json after = estimated(save("compiled.xmodel", *graph));
  dpu_part(*graph).set_attr<std::string>("device", "CPU");
  const Json before = estimated(save("quantised.xmodel", *graph));
  const auto cycles_of_convolutions = [](const Json& answer) {
    std::vector<double> cycles;
    for (const Json& layer : answer["layers"].elements()) {
      if (layer["op"].text() == "conv") cycles.push_back(number(layer["cycles"]));
    }
    return cycles;
  };
  EXPECT_EQ(cycles_of_convolutions(before).size(), 2);
  EXPECT_EQ(cycles_of_convolutions(before), cycles_of_convolutions(after));
  EXPECT_NEAR(number(before["accelerator_ms"]) / number(after["accelerator_ms"]), 1, 0.05);
}

TEST_F(EstimateFile, PublicFilesComeNearTheirPublishedSpeed) {
  if (public_file("xmodel").empty()) GTEST_SKIP() << no_public_files;
  for (const std::string name : {"densebox_640_360", "ssd_adas_pruned_0_95"}) {
    const double fps = number(estimated(public_file("xmodel/" + name + "_b3136.xmodel"))["fps"]);
    EXPECT_NEAR(fps / models::find_published(name)->on_board.at("zcu102").single, 1, 0.3) << name;
  }
}

TEST_F(EstimateFile, AQuantisedGraphHasTheConvolutionsOfItsCompiledTwin) {
  if (public_file("xmodel").empty()) GTEST_SKIP() << no_public_files;
  const auto convolutions = [](const Json& answer) {
    return std::ranges::count(answer["layers"].elements(), "conv",
                              [](const Json& layer) { return layer["op"].text(); });
  };
  const Json before = estimated(public_file("xmodel/resnet20_cifar_quantised.xmodel"));
  const Json after = estimated(public_file("xmodel/resnet20_cifar_versal.xmodel"));
  EXPECT_GE(convolutions(before), 20);
  EXPECT_EQ(convolutions(before), convolutions(after));
  EXPECT_NEAR(number(before["fps"]) / number(after["fps"]), 1, 0.05);
}

}  // namespace
}  // namespace kerngauge::test
