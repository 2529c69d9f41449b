#include "models/estimator/dpu.hpp"

#include <algorithm>
#include <cmath>

namespace kerngauge::models {
namespace {

double peak_rate(const Dpu& dpu) { return dpu.architecture.operations_per_cycle() * dpu.mhz; }

bool is_in_table(const PublishedModel& row, const Dpu& dpu, const Estimate& estimate) {
  const auto figures = row.on_board.find(dpu.board->name);
  if (figures == row.on_board.end() || peak_rate(dpu) != peak_rate(published_dpu(*dpu.board)))
    return false;
  const double published = estimate.threads == 1 ? figures->second.single : figures->second.multi;
  return std::abs((estimate.fps / published) - 1) < 1e-9;
}

}  // namespace

FrameTime scale_published(const PublishedModel& row, const Board& from, const Dpu& dpu) {
  const auto [single, multi] = row.on_board.at(from.name);
  const FrameWork least_for_arm{.arm_tasks = static_cast<double>(row.files().size()),
                                .input_values = 3 * row.input_pixels};
  // With many threads, a core took at most this long for a frame. Alone it took no longer.
  const double crowded = from.cores / multi;
  const double on_arm = std::min(arm_seconds(least_for_arm, from, fitted), 0.9 / single);
  const double alone = std::min((1 / single) - on_arm, crowded);

  const double arm_speed = dpu.board->arm_mhz / from.arm_mhz;
  const double arm = ((1 / single) - alone) / arm_speed;
  const double dpu_speed = peak_rate(dpu) / peak_rate(published_dpu(from));
  // At worst the cores take turns. What that does not explain, the ARM held back.
  const double per_neighbour = std::min((crowded - alone) / (from.cores - 1), alone);
  const double most_arm_fps =
      std::max(crowded > from.cores * alone ? 0 : arm_cores / arm, multi * arm_speed);
  return {arm, most_arm_fps, [=](double busy_cores) {
            return (alone + (per_neighbour * (busy_cores - 1))) / dpu_speed;
          }};
}

void estimate_dpu(const Subject& subject, SettingReader& settings, Estimate& estimate) {
  const Dpu dpu = read_dpu(settings, *estimate.board);
  const FrameWork work = work_of(subject.model, dpu.architecture);
  const FrameTime frame =
      subject.row != nullptr
          ? scale_published(*subject.row, nearest_published(*subject.row, *dpu.board), dpu)
          : time_frame(work, dpu, fitted);
  estimate.mhz = dpu.mhz;
  estimate.layers.reserve(work.layers.size());
  for (const LayerWork& layer : work.layers) {
    LayerEstimate& added = estimate.layers.emplace_back(time_layer(layer, dpu, fitted));
    if (!layer.on_arm) continue;
    added.host = layer.host;
    added.arm_seconds = arm_seconds(
        {.arm_tasks = 1, .input_values = layer.products, .scalar_values = layer.scalar_values},
        *dpu.board, fitted);
  }
  estimate.resources = resources_of(dpu);
  estimate.arm_seconds = frame.arm_seconds;
  estimate.accelerator_seconds = frame.dpu_seconds(1);

  const auto [fps, limit, shared_seconds] = throughput(frame, dpu.cores, estimate.threads);
  const Spread of_many = subject.row != nullptr ? spread_of_scaled_threads : spread_of_many_threads;
  const Spread spread = estimate.threads == 1 ? spread_of_one_thread : of_many;
  estimate.fps = fps;
  estimate.limit = limit;
  estimate.shared_accelerator_seconds = shared_seconds;
  estimate.is_published = subject.row != nullptr && is_in_table(*subject.row, dpu, estimate);
  estimate.lowest_fps = fps * spread.low;
  estimate.highest_fps = fps * spread.high;
}

}  // namespace kerngauge::models
