// The GPU's plan and kernels: emulated everywhere, and through the CUDA runner where there is a
// GPU.
#include <vart/experimental/runner_helper.hpp>
#include <xir/attrs/attrs.hpp>

#include "devices/module.hpp"
#include "kernels/dpu/runner_attributes.hpp"
#include "models/reference.hpp"
#include "models/zoo/zoo.hpp"
#include "tests/dpu/emulated_gpu.hpp"
#include "tests/dpu/random_networks.hpp"
#include "tests/dpu/support.hpp"

namespace kerngauge::test {
namespace {

namespace gpu = dpu::gpu;

/// Each frame differs. The function gives the outputs of all frames from the inputs of all.
void expect_the_reference(
    const models::Network& network, int batch,
    const std::function<std::vector<Values>(const std::vector<Values>&)>& run) {
  ASSERT_EQ(models::why_not_runnable(network), "");
  std::vector<Values> inputs(network.inputs.size()), expected(network.outputs.size());
  std::uint64_t seed = 0;
  for (int frame = 0; frame < batch; ++frame) {
    std::vector<Values> own;
    for (const std::size_t input : network.inputs) {
      Values& all = inputs[own.size()];
      std::ranges::copy(own.emplace_back(random_values(network.layers[input].shape.size(), ++seed)),
                        std::back_inserter(all));
    }
    const std::vector<Values> layers = models::run_reference(network, own);
    for (std::size_t i = 0; i < expected.size(); ++i)
      std::ranges::copy(layers[network.outputs[i]], std::back_inserter(expected[i]));
  }
  const std::vector<Values> outputs = run(inputs);
  ASSERT_EQ(outputs.size(), expected.size());
  for (std::size_t i = 0; i < outputs.size(); ++i)
    EXPECT_TRUE(outputs[i] == expected[i]) << network.layers[network.outputs[i]].name;
}

void expect_emulation_to_match(const models::Network& network, int batch, const gpu::Gpu& device) {
  expect_the_reference(network, batch, [&](const std::vector<Values>& inputs) {
    return run_emulated(gpu::plan_program(network, batch, device), inputs, batch);
  });
}

TEST(EmulatedGpu, RandomNetworksEqualTheReference) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const models::Network network = seed % 2 == 0 ? random_network(dice) : random_chain(dice);
    // With few multiprocessors, a block has several tiles.
    const std::size_t tile = seed % gpu::tiles.size();
    expect_emulation_to_match(network, dice.between(1, 3),
                              {.way = gpu::tiles.at(tile).way,
                               .multiprocessors = dice.one_of({1, 2, 100}),
                               .forced_tile = tile});
  }
}

class CudaRunner : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists("/dev/nvidiactl") || !fs::exists(library_))
      GTEST_SKIP() << "there is no cuda device";
  }

  [[nodiscard]] std::unique_ptr<vart::RunnerExt> open(xir::Graph& graph, int batch) const {
    const auto attributes =
        attributes_of({{"lib", std::map<std::string, std::string>{{"DPU", library_}}},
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

TEST_F(CudaRunner, RandomNetworksEqualTheReferenceInEveryWay) {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    const char* const without =
        std::array{"KERNGAUGE_NO_MMA", "KERNGAUGE_NO_WGMMA", "KERNGAUGE_NOTHING"}.at(seed % 3);
    setenv(without, "1", 1);
    Dice dice(seed);
    const models::Network network = seed % 2 == 0 ? random_network(dice) : random_chain(dice);
    const int batch = dice.one_of({1, 2, 5});
    const auto graph = models::write_graph(network);
    expect_the_reference(network, batch, [&](const std::vector<Values>& inputs) {
      return run_with_own_buffers(*open(*graph, batch), inputs);
    });
    unsetenv(without);
  }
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
