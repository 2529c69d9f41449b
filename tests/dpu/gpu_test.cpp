// The GPU's plan, and its kernels in emulation.
#include <numeric>

#include "kernels/dpu/inference.hpp"
#include "models/reference.hpp"
#include "models/zoo/zoo.hpp"
#include "tests/dpu/emulated_gpu.hpp"
#include "tests/dpu/gpu_support.hpp"

namespace kerngauge::test {
namespace {

void expect_emulation_to_match(const models::Network& network, int batch, const gpu::Gpu& device) {
  expect_the_reference(network, batch, [&](const std::vector<Values>& inputs) {
    return run_emulated(gpu::plan_program(network, batch, device), inputs, batch);
  });
}

TEST(EmulatedGpu, EveryTileEqualsTheReference) {
  for (std::uint64_t seed = 0; seed < 3 * gpu::tiles.size(); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const std::size_t tile = seed / 3;
    const models::Network network = network_for(tile, dice);
    // With few multiprocessors, a block has several tiles.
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
  EXPECT_LE(all_of_kind<gpu::Convolution>(program).at(0).sections[0].pieces,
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

models::Map map_of(int channels) {
  return models::Map::image(56, 56, models::Activation::relu, channels);
}

/// Of a network's only layer, for a batch that fills a Hopper.
gpu::Launch launch_of(const models::Map& output, int groups = 1) {
  models::Network network = finish({output});
  network.layers[1].groups = groups;
  models::seed_weights(network);
  return gpu::plan_program(network, 64, hopper).launches.at(0);
}

TEST(GpuPlan, GroupedDilatedAndTransposedLayersGetTheirOwnKernels) {
  const auto form_of = [](const gpu::Launch& launch) { return gpu::tiles.at(launch.tile).form; };
  EXPECT_EQ(form_of(launch_of(map_of(128).conv(128, 3))), gpu::Form::plain);
  EXPECT_EQ(form_of(launch_of(map_of(128).conv(128, 3), 32)), gpu::Form::grouped);
  EXPECT_EQ(form_of(launch_of(map_of(32).conv(32, {3, 1, models::Padding::same, 2}))),
            gpu::Form::dilated);
  EXPECT_EQ(form_of(launch_of(map_of(32).transposed_conv(32, 2, 2))), gpu::Form::transposed);
}

TEST(GpuPlan, WideGroupsAndThePhasesOfAStrideMultiplyNoMoreThanTheirOwnTaps) {
  const auto taps_of = [](const gpu::Launch& launch, int channels) {
    std::vector<int> taps;
    for (const auto& section : std::get<gpu::Convolution>(launch.work).sections) {
      if (section.blocks > 0) taps.push_back(section.pieces / gpu::pieces_in(channels));
    }
    return taps;
  };
  using testing::ElementsAre;
  EXPECT_THAT(taps_of(launch_of(map_of(1024).conv(1024, 3), 8), 1024 / 8), ElementsAre(9));
  EXPECT_THAT(taps_of(launch_of(map_of(256).transposed_conv(256, 4, 2)), 256), ElementsAre(4));
  EXPECT_THAT(taps_of(launch_of(map_of(256).transposed_conv(256, 3, 2)), 256),
              ElementsAre(4, 2, 2, 1));
}

TEST(GpuPlan, APhaseWithMoreTapsGetsMoreBlocks) {
  const gpu::Launch launch = launch_of(map_of(256).transposed_conv(256, 3, 2));
  const auto& sections = std::get<gpu::Convolution>(launch.work).sections;
  EXPECT_GT(sections[0].blocks, 5 * sections[1].blocks / 4);
  EXPECT_GT(sections[2].blocks, 5 * sections[3].blocks / 4);
  EXPECT_EQ(sections[3].first_block + sections[3].blocks, launch.blocks);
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
          .pieces_in_tap = [=](const gpu::Tile&) { return gpu::pieces_in(channels); },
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
  for (std::size_t trial = 0; trial < 6000; ++trial) {
    const std::size_t index = trial % gpu::tiles.size();
    const gpu::Tile& tile = gpu::tiles.at(index);
    gpu::Matrices work = matrices(16 << dice.between(0, 16), 16 * dice.between(1, 300),
                                  dice.between(1, 1 << dice.between(4, 11)), dice.between(1, 7));
    work.form = tile.form;
    if (tile.form == gpu::Form::grouped)
      work.pieces_in_tap = [](const gpu::Tile& own) { return own.columns / gpu::piece; };
    if (tile.form == gpu::Form::dilated) work.overhang *= work.dilation = dice.between(2, 40);
    work.skipped = [&](int first, int /*count*/) {
      const int phase = work.taps > 1 ? 4 * first / work.columns : 0;
      return gpu::Skipped{phase / 2, phase % 2};
    };
    const gpu::Tiling tiling = gpu::choose_tiling(
        work,
        {.way = tile.way, .multiprocessors = dice.one_of({16, 114, 132}), .forced_tile = index});
    const gpu::Tile& taken = gpu::tiles.at(tiling.tile);
    ASSERT_LE(tiling.shared_bytes, most_shared.at(static_cast<std::size_t>(tile.way))) << trial;
    ASSERT_THAT(tiling.blocks, testing::AllOf(testing::Ge(1), testing::Le(tiling.count))) << trial;
    // With fewer stages, or a block that changes its kept panel, a kernel would hang or be wrong.
    ASSERT_GE(taken.streams() ? tiling.streaming.stages : taken.stages, 2) << trial;
    for (const gpu::Convolution::Section& section : tiling.sections) {
      ASSERT_THAT(section.blocks, testing::AllOf(testing::Ge(1), testing::Le(section.tiles)));
      ASSERT_TRUE(!tiling.streaming.keeps_weights ||
                  section.blocks % static_cast<int>(section.panels.value) == 0)
          << trial;
    }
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

}  // namespace
}  // namespace kerngauge::test
