// The DPU's model. Expected values are worked out from docs/estimate.md.
#include "models/builder.hpp"
#include "models/estimator/calibration.hpp"
#include "models/estimator/dpu.hpp"
#include "models/estimator/search.hpp"
#include "models/tables.hpp"
#include "models/zoo/zoo.hpp"
#include "tests/helpers/program.hpp"

namespace kerngauge::test {
namespace {

using models::Choices;
using models::Estimate;
using models::FrameWork;
using models::LayerWork;
using models::Map;

const models::Architecture& b4096 = models::architectures.back();

models::Model model_of(const std::vector<Map>& outputs) { return {.stages = {{finish(outputs)}}}; }

Map input(int side, int channels) { return Map::image(side, side, models::linear, channels); }

LayerWork last_layer(const Map& map) { return work_of(model_of({map}), b4096).layers.back(); }

Estimate resnet50(const Choices& settings) {
  static const models::Subject subject = models::find_subject("resnet50");
  return estimate(subject, models::Processor::dpu, settings);
}

TEST(DpuModel, CyclesRoundEachDimensionUpToItsLanes) {
  EXPECT_EQ(last_layer(input(14, 40).conv(20, 3)).cycles, 2 * 14 * 2 * 9 * 3);
  // A row of 7 x 3 values takes two turns of 16 lanes.
  EXPECT_EQ(last_layer(input(32, 3).conv(16, {7, 2})).cycles, 2 * 16 * 1 * 7 * 2);
  EXPECT_EQ(last_layer(input(10, 32).transposed_conv(16, 2, 2)).cycles, 2 * 10 * 1 * 4 * 2);
  EXPECT_EQ(last_layer(input(14, 40).depthwise(3)).cycles, 4 * 14 * 3 * 9);
  EXPECT_EQ(last_layer(input(8, 3).depthwise(3, {}, 5)).cycles, 2 * 8 * 1 * 5 * 9);
  EXPECT_EQ(last_layer(input(14, 40).max_pool({2, 2})).cycles, 2 * 7 * 3 * 4);
  const Map x = input(14, 40);
  EXPECT_EQ(last_layer(x.conv(40).add(x)).cycles, 2 * 14 * 14 * 3);
  const LayerWork full = last_layer(input(16, 32).conv(32, 3));
  EXPECT_EQ(full.ideal_cycles, full.cycles);
}

TEST(DpuModel, OnlyMapsLargerThanTheBanksGoThroughTheMemory) {
  // The banks hold 64 x 64 x 64 values.
  const models::Model model = model_of({input(64, 3).conv(64).conv(65).conv(16)});
  const FrameWork work = work_of(model, b4096);
  EXPECT_EQ(work.layers[0].read, 64 * 64 * 16);
  EXPECT_EQ(work.layers[0].written + work.layers[1].read, 0);
  EXPECT_EQ(work.layers[1].written, 64 * 64 * 80);
  EXPECT_EQ(work.layers[2].read, 64 * 64 * 80);
  EXPECT_EQ(work.layers[2].written, 64 * 64 * 16);
  EXPECT_EQ(work.layers[1].weights, 64 * 65);
  EXPECT_EQ(work.layers[1].reloaded, 0);
  // Two buffers of weights meet two of input, and the input is the smaller.
  EXPECT_EQ(last_layer(input(32, 512).conv(2048)).reloaded, 32 * 32 * 512);
}

TEST(DpuModel, TheArmTakesLargePoolsAndDecodesOutputs) {
  EXPECT_FALSE(last_layer(input(8, 4).global_average()).on_arm);
  const Map features = input(9, 4).conv(10);
  const models::Model model = model_of({features, features.global_average()});
  const FrameWork work = work_of(model, b4096);
  EXPECT_TRUE(work.layers.back().on_arm);
  EXPECT_EQ(work.arm_tasks, 2);
  EXPECT_EQ(work.input_values, 9 * 9 * 4);
  EXPECT_EQ(work.scalar_values, (9 * 9 * 10) + 10);
}

TEST(DpuModel, TheDpuTakesTheGreatestOfALongRow) {
  const models::Window row{{1, 100}, 1, models::Padding::valid};
  EXPECT_FALSE(last_layer(input(100, 4).max_pool(row)).on_arm);
  EXPECT_TRUE(last_layer(input(100, 4).average_pool(row)).on_arm);
}

TEST(DpuModel, TheArmLabelsEachPixelOfASegmentersImage) {
  const Map scores = input(32, 3).conv(5, {3, 2});
  const FrameWork segmenter = work_of(model_of({scores}), b4096);
  EXPECT_EQ(segmenter.labelled_pixels, 32 * 32);
  EXPECT_EQ(segmenter.pixel_scores, 16 * 16 * 5);
  EXPECT_EQ(segmenter.scalar_values, 0);
  const models::Board& board = models::boards.front();
  EXPECT_DOUBLE_EQ(arm_seconds(segmenter, board, {.input_cycles = 1, .label_cycles = 10}),
                   ((32 * 32 * (3 + 10)) + (16 * 16 * 5)) / (board.arm_mhz * 1e6));
  const FrameWork detector = work_of(model_of({scores.conv(5, {3, 2})}), b4096);
  EXPECT_EQ(detector.labelled_pixels + detector.pixel_scores, 0);
  EXPECT_EQ(work_of(model_of({input(1, 8).conv(4)}), b4096).labelled_pixels, 0);
}

TEST(DpuModel, TransfersOverlapWithArithmeticButForTheirFirstAndLastTiles) {
  const models::Dpu dpu = published_dpu(models::boards.front());
  const models::Constants constants{
      .words_per_cycle = 1, .memory_share = 1, .tile_share = 1.0 / 256, .start_cycles = 7};
  const LayerWork work{.cycles = 1000, .weights = 2048, .read = 2048, .written = 2048};
  EXPECT_EQ(time_layer(work, dpu, constants).cycles, 7 + 1000 + (256 / 2));
  EXPECT_STREQ(time_layer(work, dpu, constants).limit, "compute");
  EXPECT_STREQ(time_layer(work, dpu, constants, 20).limit, "memory");
}

TEST(DpuModel, ThreadsRiseToWhatTheCoresOrTheArmAllow) {
  models::FrameTime frame{0.01, 400, [](double) { return 0.03; }};
  EXPECT_DOUBLE_EQ(throughput(frame, 3, 1).fps, 25);
  EXPECT_DOUBLE_EQ(throughput(frame, 3, 3).fps, 75);
  EXPECT_DOUBLE_EQ(throughput(frame, 3, 8).fps, 100);
  frame.most_arm_fps = 60;
  EXPECT_STREQ(throughput(frame, 3, 8).limit, "ARM cores");
}

TEST(DpuModel, MoreHardwareIsFasterAndCoresShareTheMemory) {
  EXPECT_LT(resnet50({{"arch", "B1152"}}).fps, resnet50({{"arch", "B2304"}}).fps);
  EXPECT_LT(resnet50({{"mhz", "200"}}).fps, resnet50({{"mhz", "300"}}).fps);
  EXPECT_EQ(resnet50({{"cores", "1"}}).fps, resnet50({{"cores", "3"}}).fps);
  EXPECT_EQ(resnet50({{"dsp", "low"}}).fps, resnet50({}).fps);
  const double gain =
      resnet50({{"threads", "8"}}).fps / resnet50({{"threads", "8"}, {"cores", "1"}}).fps;
  EXPECT_GT(gain, 2);
  EXPECT_LT(gain, 2.9);
}

TEST(DpuModel, ResourcesMatchTheProductGuide) {
  const std::vector<models::Row> rows = models::published_table("pg338-resources");
  ASSERT_EQ(rows.size(), 16);
  for (const models::Row& row : rows) {
    const models::Resources ours =
        resnet50({{"arch", row.at("arch")}, {"dsp", row.at("dsp_mode")}, {"cores", "1"}}).resources;
    EXPECT_EQ(ours.dsp, std::stod(row.at("dsp")));
    EXPECT_NEAR(ours.bram, std::stod(row.at("bram36")), 0.5);
    EXPECT_EQ(ours.lut, std::stod(row.at("lut")));
    EXPECT_EQ(ours.registers, std::stod(row.at("register")));
  }
}

TEST(DpuModel, EachBoardFitsItsPublishedDesignAndNoFurtherCore) {
  for (const models::Board& board : models::boards) {
    EXPECT_TRUE(resnet50({{"board", board.name}}).fits()) << board.name;
    EXPECT_FALSE(
        resnet50({{"board", board.name}, {"cores", std::to_string(board.cores + 1)}}).fits())
        << board.name;
  }
}

TEST(DpuModel, ValidationMeetsItsTargetsAndFindsTheConstantsInUse) {
  const auto [constants, checks, held_out] = models::validate();
  ASSERT_EQ(checks.size(), 6);
  EXPECT_EQ(checks[0].rows.size(), models::zoo().size());
  for (std::size_t i = 0; i < 4; ++i) {
    EXPECT_LT(checks[i].error_at(0.5), 0.09) << i;
    EXPECT_LT(checks[i].error_at(0.9), 0.32) << i;
    models::Predictions first = checks[i];
    std::erase_if(first.rows,
                  [](const auto& row) { return models::find_in_zoo(row.model)->added_later; });
    EXPECT_LT(first.error_at(0.5), 0.08) << i;
    EXPECT_LT(first.error_at(0.9), 0.25) << i;
  }
  ASSERT_EQ(held_out.size(), 4);
  EXPECT_EQ(held_out[0].rows.size(), 33);
  EXPECT_NEAR(held_out[0].error_at(0.5), 0.155, 0.01);
  EXPECT_NEAR(held_out[1].error_at(0.5), 0.117, 0.01);
  for (const auto& [name, value, meaning] : models::constant_names) {
    EXPECT_NEAR(constants.*value / (models::fitted.*value), 1, 0.02) << name;
  }
  EXPECT_NEAR(checks[0].spread().low, models::spread_of_one_thread.low, 0.01);
  EXPECT_NEAR(checks[0].spread().high, models::spread_of_one_thread.high, 0.01);
  EXPECT_NEAR(checks[1].spread().low, models::spread_of_many_threads.low, 0.01);
  EXPECT_NEAR(checks[1].spread().high, models::spread_of_many_threads.high, 0.01);
  EXPECT_GT(checks[4].spread().low, models::spread_of_one_thread.low);
  EXPECT_LT(checks[4].spread().high, models::spread_of_one_thread.high);
  EXPECT_GT(checks[5].spread().low, models::spread_of_scaled_threads.low);
  EXPECT_NEAR(checks[5].spread().high, models::spread_of_scaled_threads.high, 0.01);
}

TEST(DpuModel, AGraphsEstimateDoesNotDependOnItsName) {
  models::Subject renamed = models::find_subject("resnet50");
  renamed.model.name = "vgg_16_tf";
  EXPECT_EQ(estimate(renamed, models::Processor::dpu, {}).fps, resnet50({}).fps);
}

TEST(DpuModel, EveryPublishedModelGetsAnAnswerOnEveryBoard) {
  ASSERT_EQ(models::published_models().size(), 108);
  for (const models::PublishedModel& row : models::published_models()) {
    const models::Subject subject = models::find_subject(row.name);
    EXPECT_EQ(subject.row == nullptr, models::find_in_zoo(row.name) != nullptr);
    for (const models::Board& board : models::boards) {
      const auto with = [&](models::Processor processor, const char* threads) {
        const Estimate found =
            estimate(subject, processor, {{"board", board.name}, {"threads", threads}});
        EXPECT_TRUE(0 < found.lowest_fps && found.lowest_fps < found.fps &&
                    found.fps < found.highest_fps)
            << row.name;
        return found.fps;
      };
      with(models::Processor::dlhdl, "1");
      const double single = with(models::Processor::dpu, "1");
      const double multi = with(models::Processor::dpu, "8");
      EXPECT_GT(multi, single) << row.name;
      if (subject.row == nullptr || !row.on_board.contains(board.name)) continue;
      EXPECT_NEAR(single / row.on_board.at(board.name).single, 1, 1e-6) << row.name;
      EXPECT_NEAR(multi / row.on_board.at(board.name).multi, 1, 1e-6) << row.name;
    }
  }
}

TEST(DpuModel, NoModelIsSlowerWithMoreCoresOrThreads) {
  constexpr double settled = 0.9999;
  for (const models::PublishedModel& row : models::published_models()) {
    const models::Subject subject = models::find_subject(row.name);
    for (const models::Board& board : models::boards) {
      const auto fps = [&](unsigned cores, unsigned threads) {
        return estimate(subject, models::Processor::dpu,
                        {{"board", board.name},
                         {"cores", std::to_string(cores)},
                         {"threads", std::to_string(threads)}})
            .fps;
      };
      for (unsigned cores = 1; cores < models::most_dpu_cores; ++cores) {
        for (const unsigned threads : {1U, 2U, 4U, 8U}) {
          EXPECT_GE(std::min(fps(cores + 1, threads), fps(cores, 2 * threads)),
                    settled * fps(cores, threads))
              << row.name << " on " << board.name << ", " << cores << " cores, " << threads;
        }
      }
    }
  }
}

TEST(Search, TheFrontHasWhatNothingBeatsOnSpeedAndEveryResource) {
  const auto point = [](double fps, double dsp, double lut, std::size_t board = 0) {
    return Estimate{
        .board = &models::boards.at(board), .fps = fps, .resources = {.dsp = dsp, .lut = lut}};
  };
  const std::vector all{point(10, 5, 5), point(20, 5, 5), point(15, 4, 9),  point(20, 5, 6),
                        point(1, 1, 1),  point(20, 5, 5), point(1, 9, 9, 1)};
  EXPECT_THAT(models::pareto_front(all), ElementsAre(false, true, true, false, true, true, true));
}

}  // namespace
}  // namespace kerngauge::test
