#include "kernels/dpu/gpu/tiles.hpp"

#include <cmath>
#include <numeric>

namespace kerngauge::dpu::gpu {
namespace {

constexpr int shared_for_the_driver = 1024;

/// For several taps, the widest box that a tap fills, or else that pads it by no more than a third.
int box_for(int pieces, const Matrices& matrices) {
  constexpr int widest = Convolution::pieces_in_step, narrowest = Convolution::pieces_in_slice;
  const int whole = std::clamp(static_cast<int>(std::bit_ceil(size_of(pieces))), narrowest, widest);
  if (matrices.taps == 1) return whole;
  if (const int aligned = std::gcd(matrices.room, whole); aligned > narrowest) return aligned;
  for (int box = whole; box > narrowest; box /= 2) {
    if (3 * steps_in(pieces, box) * box <= 4 * pieces) return box;
  }
  return narrowest;
}

/// Shares out the shared memory. Even a lone block leaves half, for the next kernel's early start.
void plan_streaming(Tiling& tiling, const Gpu& gpu) {
  constexpr int swizzled_bytes = 1024;
  constexpr int most_stages = 12, fewest_stages = 3, barrier_bytes = 256;
  const Tile& tile = tiles.at(tiling.tile);
  const int together = std::clamp(steps_in(tiling.count, gpu.multiprocessors),
                                  std::min(2, tile.resident), tile.resident);
  const int room = (gpu.shared_bytes / together) - shared_for_the_driver - barrier_bytes;
  Convolution::Streaming& streaming = tiling.streaming;
  const int left = streaming.left_bytes =
      streaming.overhang > 0
          ? steps_in((tile.rows + streaming.overhang) * streaming.box_pieces * piece,
                     swizzled_bytes) *
                swizzled_bytes
          : tile.rows * Convolution::step_bytes;
  const int right = tile.columns * Convolution::step_bytes;
  tiling.blocks = std::min(tiling.count, together * gpu.multiprocessors);
  // A block stays with one panel only if the blocks are a multiple of the panels.
  const int in_whole_rows = tiling.blocks / tiling.panels * tiling.panels;
  streaming.keeps_weights =
      room - (tiling.steps * right) >= fewest_stages * left && in_whole_rows > 0 &&
      steps_in(tiling.count, in_whole_rows) <=
          (streaming.overhang > 0 ? 2 : 1.05) * steps_in(tiling.count, tiling.blocks);
  if (streaming.keeps_weights) tiling.blocks = in_whole_rows;
  const int kept = streaming.keeps_weights ? tiling.steps * right : 0;
  const int in_stage = streaming.keeps_weights ? left : left + right;
  streaming.stages = std::min((room - kept) / in_stage, most_stages);
  tiling.shared_bytes = kept + (streaming.stages * in_stage) + barrier_bytes;
  for (int first = 0; int& slice : streaming.slices) {
    const int in_box = first % streaming.box_pieces;
    slice = ((first - in_box) * tile.rows) + in_box;
    first += Convolution::pieces_in_slice;
  }
}

Tiling tiling_with(std::size_t index, int overhang, const Matrices& matrices, const Gpu& gpu) {
  const Tile& tile = tiles.at(index);
  Tiling tiling{.tile = index,
                .pieces_in_tap = matrices.pieces_in_tap(tile.columns),
                .panels = steps_in(matrices.columns, tile.columns)};
  if (tile.streams()) {
    const int box = tiling.streaming.box_pieces = box_for(tiling.pieces_in_tap, matrices);
    if (matrices.taps > 1) tiling.pieces_in_tap = steps_in(tiling.pieces_in_tap, box) * box;
  }
  constexpr int slice = Convolution::pieces_in_slice;
  const int window_rows = matrices.taps / matrices.taps_across;
  const int in_step = overhang > 0 ? Convolution::pieces_in_step / tiling.streaming.box_pieces : 1;
  tiling.taps_across = steps_in(matrices.taps_across, in_step) * in_step;
  tiling.pieces = steps_in(window_rows * tiling.taps_across * tiling.pieces_in_tap, slice) * slice;
  tiling.steps = steps_in(tiling.pieces, Convolution::pieces_in_step);
  tiling.streaming.overhang = overhang;
  tiling.streaming.window_rows = window_rows;
  tiling.rows = matrices.lines * (matrices.width + overhang);
  tiling.count = steps_in(tiling.rows, tile.rows) * tiling.panels;
  if (tile.streams()) {
    plan_streaming(tiling, gpu);
  } else {
    tiling.shared_bytes = tile.stages * tile.stage_bytes();
    const int together = std::clamp(
        gpu.shared_bytes / (tiling.shared_bytes + shared_for_the_driver), 1, tile.resident);
    tiling.blocks = std::min(tiling.count, together * gpu.multiprocessors);
  }
  return tiling;
}

/// The numbers were fitted to every tile's time on the layers of 15 networks, on an H200.
double clocks_of(const Tiling& tiling, const Matrices& matrices, const Gpu& gpu) {
  const Tile& tile = tiles.at(tiling.tile);
  const Convolution::Streaming& streaming = tiling.streaming;
  const double rows = tile.rows, columns = tile.columns;
  const int box = tile.streams() ? streaming.box_pieces : Convolution::pieces_in_step;
  const bool shares = streaming.overhang > 0;
  const double boxes = shares ? streaming.window_rows : steps_in(tiling.pieces, box);
  const double stages = shares ? streaming.window_rows : tiling.steps;
  const double pieces = shares ? matrices.taps * box : tiling.pieces;
  const double turns = steps_in(tiling.count, tiling.blocks);
  const double weights =
      tiling.steps * columns * Convolution::step_bytes / (streaming.keeps_weights ? turns : 1);

  // The blocks of a multiprocessor share its units, which overlap in part.
  const double loading = (1.2 * boxes * rows) + (((boxes * rows * box * piece) + weights) / 220);
  const double multiplying = pieces * rows * (columns + 39) / 320;
  const double finishing =
      rows * ((columns * (matrices.adds ? 0.063 : 0.032)) + 2.8 + (1.3 * stages));
  const double busy =
      steps_in(tiling.count, gpu.multiprocessors) *
      std::cbrt(std::pow(loading, 3) + std::pow(multiplying, 3) + std::pow(finishing, 3));
  // A block does one thing after the other, and waits longer with few stages.
  const double depth = tile.streams() ? streaming.stages : tile.stages;
  const double waiting =
      turns * ((160 * stages * (1 + (6 / depth))) + (9.4 * pieces) + (5.4 * columns) + 280);
  return std::hypot(busy, waiting);
}

}  // namespace

Tiling choose_tiling(const Matrices& matrices, const Gpu& gpu) {
  const Way way = gpu.way == Way::wgmma && (!matrices.can_stream || matrices.rounds_exactly)
                      ? Way::mma
                      : gpu.way;
  std::vector<Tiling> candidates;
  for (std::size_t index = 0; index < tiles.size(); ++index) {
    const Tile& tile = tiles.at(index);
    if (tile.way != way || (matrices.rounds_exactly && !tile.rounds_exactly())) continue;
    candidates.push_back(tiling_with(index, 0, matrices, gpu));
    if (tile.streams() && matrices.overhang > 0) {
      const Tiling sharing = tiling_with(index, matrices.overhang, matrices, gpu);
      if (sharing.streaming.keeps_weights && sharing.pieces_in_tap == sharing.streaming.box_pieces)
        candidates.push_back(sharing);
    }
    if (gpu.forced_tile == index) return candidates.back();
  }
  return std::ranges::min(candidates, {},
                          [&](const Tiling& tiling) { return clocks_of(tiling, matrices, gpu); });
}

}  // namespace kerngauge::dpu::gpu
