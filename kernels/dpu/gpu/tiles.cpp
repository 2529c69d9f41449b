#include "kernels/dpu/gpu/tiles.hpp"

#include <algorithm>
#include <cmath>

namespace kerngauge::dpu::gpu {
namespace {

double clocks_with(const Tile& tile, const Matrices& matrices, const Gpu& gpu) {
  const double count =
      std::ceil(1.0 * matrices.rows / tile.rows) * std::ceil(1.0 * matrices.columns / tile.columns);
  const double each = std::ceil(count / gpu.multiprocessors);
  const double bytes = matrices.pieces(tile.columns) * piece,
               steps = std::ceil(bytes / Convolution::step_bytes);
  const double work =
      ((tile.rows + tile.columns) * bytes / 40) + (tile.rows * tile.columns / 20.0) + tile.rows;
  return (each * work) + (std::ceil(each / tile.resident) * ((steps * 150) + 500));
}

}  // namespace

int Gpu::blocks_at_once(const Tile& tile) const {
  constexpr int kept_by_the_driver = 1024;
  return multiprocessors *
         std::clamp(shared_bytes / (tile.shared_bytes() + kept_by_the_driver), 1, tile.resident);
}

std::size_t choose_tile(const Matrices& matrices, const Gpu& gpu) {
  if (gpu.forced >= 0 && !matrices.needs_exact_rounding && matrices.can_stream)
    return static_cast<std::size_t>(gpu.forced);
  const auto clocks = [&](const Tile& tile) {
    const bool suits = tile.way == gpu.way && tile.stages > 0 &&
                       (tile.rounds_exactly() || !matrices.needs_exact_rounding);
    return suits ? clocks_with(tile, matrices, gpu) : HUGE_VAL;
  };
  return static_cast<std::size_t>(std::ranges::min_element(tiles, {}, clocks) - tiles.begin());
}

}  // namespace kerngauge::dpu::gpu
