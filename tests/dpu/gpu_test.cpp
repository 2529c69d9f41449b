// The GPU's plan and kernels: emulated everywhere, and through the CUDA runner where there is a
// GPU.
#include <numeric>
#include <vart/experimental/runner_helper.hpp>
#include <xir/attrs/attrs.hpp>

#include "devices/module.hpp"
#include "kernels/dpu/inference.hpp"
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
  for (std::uint64_t seed = 0; seed < 3 * gpu::tiles.size(); ++seed) {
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

template <class Work>
std::vector<Work> all_of_kind(const gpu::Program& program) {
  std::vector<Work> works;
  for (const gpu::Launch& launch : program.launches) {
    if (const Work* const work = std::get_if<Work>(&launch.work)) works.push_back(*work);
  }
  return works;
}

constexpr gpu::Gpu hopper{.way = gpu::Way::wgmma, .multiprocessors = 132};

models::Network seeded(const std::vector<models::Map>& outputs) {
  models::Network network = finish(outputs);
  models::seed_weights(network);
  return network;
}

TEST(EmulatedGpu, OddLayersEqualTheReference) {
  for (const gpu::Way way : {gpu::Way::dp4a, gpu::Way::wgmma})
    expect_emulation_to_match(odd_layers(), 3, {.way = way, .multiprocessors = 2});
}

TEST(GpuPlan, AResidualBlockIsOneKernelForEachConvolution) {
  const models::Map input = models::Map::image(14, 14, models::Activation::relu, 64);
  const models::Map sum =
      input.conv(16).conv(64, 3, models::linear).add(input, models::Activation::relu);
  const gpu::Program program = gpu::plan_program(seeded({sum}), 8, hopper);
  const auto convolutions = all_of_kind<gpu::Convolution>(program);
  ASSERT_EQ(program.launches.size(), 2);
  ASSERT_EQ(convolutions.size(), 2);
  EXPECT_FALSE(convolutions[0].adds);
  EXPECT_TRUE(convolutions[1].adds);
}

TEST(GpuPlan, AnImageIsUnfoldedAlsoInACompiledGraph) {
  const auto graph = compiled(seeded({models::Map::image(32, 32).conv(64, {7, 2})}));
  const gpu::Program program =
      gpu::plan_program(models::read_subgraph(dpu_part(*graph)), 1, hopper);
  ASSERT_EQ(program.launches.size(), 2);
  EXPECT_EQ(all_of_kind<gpu::Unfolding>(program).size(), 1);
  EXPECT_LE(all_of_kind<gpu::Convolution>(program).at(0).pieces,
            16);  // And not one for each of 49 taps.
}

TEST(GpuPlan, AConcatenationCopiesOnlyThePartsWithoutWholePieces) {
  const auto moves_for = [](int channels) {
    const models::Map input = models::Map::image(9, 9, models::Activation::relu, 32);
    const models::Map joined = concat({input.conv(32), input.conv(channels), input.conv(16)});
    return all_of_kind<gpu::Move>(gpu::plan_program(seeded({joined.conv(16)}), 1, hopper)).size();
  };
  EXPECT_EQ(moves_for(48), 0);
  EXPECT_EQ(moves_for(40), 2);
}

TEST(GpuPlan, GroupedAndTransposedLayersMultiplyNoMoreThanTheirOwnTaps) {
  const auto input = [] { return models::Map::image(20, 20, models::Activation::relu, 1024); };
  models::Network network = seeded({input().conv(1024, 3)});
  network.layers[1].groups = 8;
  network.layers[1].weights.values.resize(network.weight_count(network.layers[1]));
  const auto pieces_of = [](const models::Network& one) {
    return all_of_kind<gpu::Convolution>(gpu::plan_program(one, 4, hopper)).at(0).pieces;
  };
  EXPECT_EQ(pieces_of(network), 9 * 1024 / 8 / gpu::piece);
  EXPECT_EQ(pieces_of(seeded({input().transposed_conv(32, 4, 2)})), 2 * 2 * 1024 / gpu::piece);
}

TEST(GpuPlan, MapsUseTheSameMemoryAgainButNeverAnInputs) {
  models::Map map = models::Map::image(16, 16, models::Activation::relu, 64);
  for (int i = 0; i < 12; ++i) map = map.conv(64);
  const gpu::Program program = gpu::plan_program(seeded({map}), 2, hopper);
  EXPECT_EQ(program.places.bytes, 3 * 2 * 16 * 16 * 64);
  for (const gpu::Launch& launch : program.launches)
    EXPECT_NE(program.offset_of(launch.output), program.offset_of(program.inputs[0]));
}

TEST(GpuPlan, RefusesABatchThatTheKernelsCannotCount) {
  const models::Network network = seeded({models::Map::image(1024, 1024).conv(64)});
  EXPECT_THAT([&] { gpu::plan_program(network, 1000, hopper); },
              testing::ThrowsMessage<UsageError>(
                  HasSubstr("can have 511 frames in a batch on a GPU, not 1000")));
}

gpu::Matrices matrices(int rows, int columns, int channels, int side = 1) {
  return {.lines = rows / 16,
          .width = 16,
          .columns = columns,
          .taps = side * side,
          .taps_across = side,
          .overhang = side - 1,
          .pieces_in_tap = [=](int) { return gpu::pieces_in(channels); },
          .room = gpu::pieces_in(channels)};
}

TEST(GpuTiles, LittleWorkIsCutSmallAndMuchWorkLarge) {
  const auto area = [](const gpu::Matrices& work) {
    const gpu::Tile& tile = gpu::tiles.at(gpu::choose_tiling(work, hopper).tile);
    return tile.rows * tile.columns;
  };
  EXPECT_LE(area(matrices(64, 512, 512, 3)), 64 * 64);
  EXPECT_GE(area(matrices(50000, 512, 512, 3)), 128 * 128);
  EXPECT_EQ(gpu::tiles.at(gpu::choose_tiling(matrices(1000000, 16, 64), hopper).tile).columns, 32);
}

TEST(GpuTiles, WhatTheCopyEngineCannotDoGoesToMma) {
  gpu::Matrices work = matrices(4096, 64, 64, 3);
  work.can_stream = false;
  EXPECT_EQ(gpu::tiles.at(gpu::choose_tiling(work, hopper).tile).way, gpu::Way::mma);
  work.rounds_exactly = true;
  EXPECT_TRUE(gpu::tiles.at(gpu::choose_tiling(work, hopper).tile).rounds_exactly());
}

TEST(GpuTiles, EveryTilingFitsItsGpu) {
  // The most shared memory of a block on the smallest GPU of each way.
  constexpr std::array most_shared{48 * 1024, 99 * 1024, 227 * 1024};
  Dice dice(1);
  for (std::size_t trial = 0; trial < 3000; ++trial) {
    const std::size_t index = trial % gpu::tiles.size();
    const gpu::Tile& tile = gpu::tiles.at(index);
    const gpu::Matrices work =
        matrices(16 << dice.between(0, 16), 16 * dice.between(1, 300),
                 dice.between(1, 1 << dice.between(4, 11)), dice.between(1, 7));
    const gpu::Tiling tiling = gpu::choose_tiling(
        work,
        {.way = tile.way, .multiprocessors = dice.one_of({16, 114, 132}), .forced_tile = index});
    ASSERT_LE(tiling.shared_bytes, most_shared.at(static_cast<std::size_t>(tile.way))) << trial;
    ASSERT_THAT(tiling.blocks, testing::AllOf(testing::Ge(1), testing::Le(tiling.count))) << trial;
    // With fewer stages, or a block that changes its kept panel, a kernel would hang or be wrong.
    ASSERT_GE(tile.streams() ? tiling.streaming.stages : tile.stages, 2) << trial;
    ASSERT_TRUE(!tiling.streaming.keeps_weights || tiling.blocks % tiling.panels == 0) << trial;
  }
}

TEST(GpuBatch, ARepeatedFrameHasTheReferenceOfItsOriginal) {
  const dpu::Inference problem{
      std::make_shared<models::Model>(models::Model{
          .stages = {{.network = finish({models::Map::image(5, 5).conv(8)}), .feeds = {{}}}}}),
      7};
  std::vector<std::size_t> indices(problem.outputs());
  std::iota(indices.begin(), indices.end(), 0);
  Values values;
  for (const Expected& expected :
       dpu::reference(problem, dpu::seeded_frames(problem.model, problem.batch), indices))
    values.push_back(static_cast<std::int8_t>(expected.value));
  const auto frame_at = [&](std::size_t first) {
    return Values(&values[first], &values[first] + problem.frame_outputs());
  };
  EXPECT_NE(frame_at(0), frame_at(problem.frame_outputs()));
  const std::vector<Repeat> repeats = dpu::repeated_frames(problem);
  ASSERT_EQ(repeats.size(), 5);
  for (const Repeat& repeat : repeats) EXPECT_EQ(frame_at(repeat.first), frame_at(repeat.original));
}

TEST(GpuBatch, TheMemoryThatACaseAsksForCoversItsPlanWithLittleToSpare) {
  for (const models::ZooEntry& entry : models::zoo()) {
    const auto model = std::make_shared<models::Model>(models::zoo_model(entry.name));
    const dpu::Inference problem{model, 64};
    const Cost cost = dpu::cost_on_gpu(problem);
    const double asked =
        cost.input_bytes + cost.scratch_bytes + static_cast<double>(problem.outputs());
    double planned = 0;
    for (models::Stage& stage : model->stages) {
      models::seed_weights(stage.network);
      const gpu::Program program = gpu::plan_program(stage.network, 64, hopper);
      planned += static_cast<double>(program.map_bytes() + program.constants.size());
    }
    EXPECT_THAT(asked / planned, testing::AllOf(testing::Ge(1), testing::Le(3.2))) << entry.name;
  }
}

TEST(GpuBatch, TransfersAroundHostNodesBelongToTheLaunch) {
  const models::Network network = finish({models::Map::image(4, 4).conv(3)});
  const auto transfers = [&](const std::vector<bool>& on_host) {
    const auto model = std::make_shared<models::Model>();
    for (const bool is_on_host : on_host) {
      models::Stage stage{.network = network, .feeds = {{}}};
      if (!model->stages.empty()) stage.feeds[0] = models::Feed{model->stages.size() - 1, 0, 0};
      if (is_on_host) stage.host.emplace();
      model->stages.push_back(stage);
    }
    const Cost cost = dpu::cost_on_gpu({model, 10});
    return std::pair(cost.uploaded_bytes, cost.downloaded_bytes);
  };
  EXPECT_THAT(transfers({false}), testing::Pair(480, 480));
  EXPECT_THAT(transfers({false, true, false}), testing::Pair(480, 480));
  EXPECT_THAT(transfers({false, true}), testing::Pair(480, 0));
  EXPECT_THAT(transfers({true, false}), testing::Pair(0, 480));
}

class CudaRunner : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists("/dev/nvidiactl") || !fs::exists(library_))
      GTEST_SKIP() << "there is no cuda device";
  }

  [[nodiscard]] std::unique_ptr<vart::RunnerExt> open(xir::Graph& graph, int batch,
                                                      const std::string& mode = "run") const {
    const auto attributes =
        attributes_of({{"lib", std::map<std::string, std::string>{{"DPU", library_}}},
                       {"mode", mode},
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
