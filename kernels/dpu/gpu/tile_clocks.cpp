// The model of a tiling's time.
#include <cmath>

#include "kernels/dpu/gpu/tiles.hpp"

namespace kerngauge::dpu::gpu {
namespace {

/// In clocks, for one tile. The numbers were fitted to every tile's time on the layers of 15
/// networks, on an H200.
struct Effort {
  double busy;     ///< The blocks of a multiprocessor share its units, which overlap in part.
  double waiting;  ///< A block does one thing after the other, and waits longer with few stages.
};

Effort effort_of(const Convolution::Section& section, const Tiling& tiling,
                 const Matrices& matrices) {
  const Tile& tile = tiles.at(tiling.tile);
  const Convolution::Streaming& streaming = tiling.streaming;
  const double rows = tile.rows, columns = tile.columns, lines = tile.lines();
  const int box = tile.streams() ? streaming.box_pieces : Convolution::pieces_in_step;
  const bool shares = streaming.overhang > 0;
  const double boxes = shares ? section.window_rows : steps_in(section.pieces, box);
  const double stages = shares ? section.window_rows : section.steps;
  const double pieces = shares ? section.window_rows * section.taps_in_row * box : section.pieces;
  const double turns = steps_in(section.tiles, section.blocks);
  const double weights =
      section.steps * lines * Convolution::step_bytes / (streaming.keeps_weights ? turns : 1);

  const double loading = (1.2 * boxes * rows) + (((boxes * rows * box * piece) + weights) / 220);
  const double multiplying = pieces * rows * (lines + 39) / 320;
  const double finishing =
      rows * ((columns * (matrices.adds ? 0.063 : 0.032)) + 2.8 + (1.3 * stages));
  const double depth = tile.streams() ? streaming.stages : tile.stages;
  return {std::cbrt(std::pow(loading, 3) + std::pow(multiplying, 3) + std::pow(finishing, 3)),
          (160 * stages * (1 + (6 / depth))) + (9.4 * pieces) + (5.4 * columns) + 280};
}

}  // namespace

double clocks_of(const Tiling& tiling, const Matrices& matrices, const Gpu& gpu) {
  double busy = 0, waiting = 0;
  for (const Convolution::Section& section : tiling.sections) {
    const Effort effort = effort_of(section, tiling, matrices);
    busy += effort.busy * section.tiles / tiling.count;
    waiting = std::max(waiting, effort.waiting * steps_in(section.tiles, section.blocks));
  }
  return std::hypot(steps_in(tiling.count, gpu.multiprocessors) * busy, waiting);
}

}  // namespace kerngauge::dpu::gpu
