// The GPU's kernels through the CUDA runner, where there is a GPU.
#include <vart/experimental/runner_helper.hpp>
#include <xir/attrs/attrs.hpp>

#include "devices/module.hpp"
#include "kernels/dpu/runner_attributes.hpp"
#include "tests/dpu/gpu_support.hpp"

namespace kerngauge::test {
namespace {

class CudaRunner : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists("/dev/nvidiactl") || !fs::exists(library_))
      GTEST_SKIP() << "there is no cuda device";
  }

  [[nodiscard]] std::unique_ptr<vart::RunnerExt> open(xir::Graph& graph, int batch,
                                                      const std::string& mode = "run",
                                                      std::optional<std::size_t> tile = {}) const {
    const auto attributes =
        attributes_of({{"lib", std::map<std::string, std::string>{{"DPU", library_}}},
                       {"mode", mode},
                       {dpu::tile_attribute, tile},
                       {dpu::batch_attribute, static_cast<std::size_t>(batch)}});
    return vart::RunnerExt::create_runner(&dpu_part(graph), attributes.get());
  }

  static std::vector<Values> run_with_own_buffers(vart::RunnerExt& runner,
                                                  const std::vector<Values>& inputs) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      vart::TensorBuffer& buffer = *runner.get_inputs().at(i);
      std::ranges::copy(inputs[i], start_of(buffer));
      buffer.sync_for_write(0, inputs[i].size());
    }
    EXPECT_EQ(
        runner.wait(
            static_cast<int>(runner.execute_async(runner.get_inputs(), runner.get_outputs()).first),
            -1),
        0);
    std::vector<Values> outputs;
    for (vart::TensorBuffer* buffer : runner.get_outputs()) {
      const auto size = static_cast<std::size_t>(buffer->get_tensor()->get_element_num());
      buffer->sync_for_read(0, size);
      outputs.emplace_back(start_of(*buffer), start_of(*buffer) + size);
    }
    return outputs;
  }

  static std::int8_t* start_of(vart::TensorBuffer& buffer) {
    const std::vector<int> origin(buffer.get_tensor()->get_shape().size());
    return std::bit_cast<std::int8_t*>(buffer.data(origin).first);
  }

 private:
  std::string library_ = module_folder().parent_path() / "libvart-kerngauge-cuda-runner.so";
};

TEST_F(CudaRunner, EveryTileEqualsTheReference) {
  constexpr std::size_t trials = 5;
  for (std::uint64_t seed = 0; seed < trials * gpu::tiles.size(); ++seed) {
    SCOPED_TRACE(seed);
    const std::size_t tile = seed / trials;
    const char* const without =
        std::array{"KERNGAUGE_NO_MMA", "KERNGAUGE_NO_WGMMA", "KERNGAUGE_NOTHING"}.at(
            static_cast<std::size_t>(gpu::tiles.at(tile).way));
    setenv(without, "1", 1);
    Dice dice(seed);
    const models::Network network = network_for(tile, dice);
    const int batch = dice.one_of({1, 2, 5});
    const auto graph = models::write_graph(network);
    expect_the_reference(network, batch, [&](const std::vector<Values>& inputs) {
      return run_with_own_buffers(*open(*graph, batch, "run", tile), inputs);
    });
    unsetenv(without);
  }
}

TEST_F(CudaRunner, BatchesThatGiveEachBlockManyTilesEqualTheReference) {
  constexpr int batch = 150;
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const models::Network network = random_narrow_layers(dice);
    const auto graph = models::write_graph(network);
    expect_the_reference(network, batch, [&](const std::vector<Values>& inputs) {
      return run_with_own_buffers(*open(*graph, batch), inputs);
    });
  }
}

TEST_F(CudaRunner, OddLayersEqualTheReference) {
  const models::Network network = odd_layers();
  const auto graph = models::write_graph(network);
  expect_the_reference(network, 3, [&](const std::vector<Values>& inputs) {
    return run_with_own_buffers(*open(*graph, 3), inputs);
  });
}

TEST_F(CudaRunner, DoesNotPassForTheReference) {
  const auto graph = models::write_graph(small_classifier());
  EXPECT_THROW((void)open(*graph, 1, "ref"), std::invalid_argument);
}

TEST_F(CudaRunner, TakesACallersOwnBuffersWithMoreFramesThanABatch) {
  const models::Network network = small_classifier();
  const auto graph = models::write_graph(network);
  expect_the_reference(network, 5, [&](std::vector<Values> inputs) {
    const xir::DataType bytes{xir::DataType::XINT, 8};
    const auto input = xir::Tensor::create(network.layers[0].name, {5, 12, 16, 3}, bytes);
    const auto output = xir::Tensor::create(network.layers.back().name, {5, 10}, bytes);
    std::vector<Values> outputs{Values(50)};
    vart::CpuFlatTensorBuffer from(inputs[0].data(), input.get()),
        to(outputs[0].data(), output.get());
    open(*graph, 2)->execute_async({&from}, {&to});
    return outputs;
  });
}

}  // namespace
}  // namespace kerngauge::test
