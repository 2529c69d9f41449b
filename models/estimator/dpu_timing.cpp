#include "models/estimator/dpu_timing.hpp"

#include <algorithm>
#include <cmath>

namespace kerngauge::models {

LayerEstimate time_layer(const LayerWork& work, const Dpu& dpu, const Constants& constants,
                         double busy_cores) {
  if (work.on_arm) return {.layer = work.layer, .limit = "ARM"};
  const double memory_rate = constants.memory_share * dpu.board->memory_rate / busy_cores;
  const double bytes_per_cycle = std::min(constants.words_per_cycle * dpu.architecture.channels,
                                          memory_rate / (dpu.mhz * 1e6));
  // Loads and stores have a channel each.
  const double loaded = work.weights + work.read + work.reloaded;
  const double transfers = std::max(loaded, work.written) / bytes_per_cycle;
  // They overlap with the arithmetic, but for the first tiles to come and the last to go.
  const double tile = constants.tile_share * dpu.architecture.map_buffer();
  const double bytes = loaded + work.written;
  const double exposed =
      std::min(work.weights, tile) + std::min(work.read, tile) + std::min(work.written, tile);
  const auto [shorter, longer] = std::minmax(work.cycles, transfers);
  const double cycles =
      constants.start_cycles + longer + (shorter * exposed / std::max(bytes, 1.0));
  const char* const busier = transfers > work.cycles ? "memory" : "compute";
  return {work.layer, cycles, bytes, work.ideal_cycles / cycles,
          constants.start_cycles > longer ? "start" : busier};
}

double arm_seconds(const FrameWork& work, const Board& board, const Constants& constants) {
  return ((work.arm_tasks * constants.task_cycles) +
          ((work.input_values + work.pixel_scores) * constants.input_cycles) +
          (work.scalar_values * constants.scalar_cycles) +
          (work.labelled_pixels * constants.label_cycles)) /
         (board.arm_mhz * 1e6);
}

FrameTime time_frame(const FrameWork& work, const Dpu& dpu, const Constants& constants) {
  const double on_arm = arm_seconds(work, *dpu.board, constants);
  return {on_arm, arm_cores / on_arm, [&](double busy_cores) {
            double cycles = 0;
            for (const LayerWork& layer : work.layers) {
              cycles += time_layer(layer, dpu, constants, busy_cores).cycles;
            }
            return cycles / (dpu.mhz * 1e6);
          }};
}

Throughput throughput(const FrameTime& frame, unsigned cores, unsigned threads) {
  // Fewer busy cores shorten the DPU's part, which leaves fewer busy: this falls to where it holds.
  for (double busy = std::min(cores, threads);;) {
    const double on_dpu = frame.dpu_seconds(busy);
    const Throughput least = std::ranges::min(
        {Throughput{threads / (frame.arm_seconds + on_dpu), "threads"},
         Throughput{cores / on_dpu, "DPU cores"}, Throughput{frame.most_arm_fps, "ARM cores"}},
        {}, &Throughput::fps);
    const double fewer = std::max(1.0, least.fps * on_dpu);
    if (constexpr double settled = 1e-6; !(busy - fewer > settled))
      return {least.fps, least.limit, on_dpu};
    busy = fewer;
  }
}

}  // namespace kerngauge::models
