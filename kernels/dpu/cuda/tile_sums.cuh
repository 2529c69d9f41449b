// What the convolutions' kernels share: where a tile is, and a thread's part of it.
#pragma once

#include "kernels/dpu/cuda/pieces.cuh"
#include "kernels/dpu/gpu/tiles.hpp"

namespace kerngauge::dpu::gpu {

inline constexpr int line_bytes = Convolution::step_bytes, warp_threads = 32;

__device__ inline int place_in_stage(int line, int piece_in_line) {
  return (line * line_bytes) + ((piece_in_line ^ (line % 8)) * piece);
}

/// As tensor cores have it, a thread sums two rows that are eight apart, and two of each eight
/// lines. Its sums go by those eights, then by its rows, and then by its two lines.
__device__ inline int first_row_of_thread() {
  return (thread_in_block() / warp_threads * 16) + (thread_in_block() % warp_threads / 4);
}
__device__ inline int quarter_of_thread() { return thread_in_block() % 4; }

/// Gives the tile's place among the rows, and its panel.
__device__ inline Split locate(int tile, const Convolution& work, const Operands& operands) {
  return split(operands.backwards ? work.tiles - 1 - tile : tile, work.panels);
}

__device__ inline const std::int8_t* weights_of(int panel, int columns, const Convolution& work,
                                                const Operands& operands) {
  return operands.constants + work.weights + times(panel * work.steps, columns * line_bytes);
}

__device__ inline int first_piece_of(int panel, const Convolution& work, const Operands& operands) {
  return work.is_grouped
             ? load<int>(operands.constants, work.first_pieces + times(panel, sizeof(int)))
             : 0;
}

/// A thread's sums, from their biases to their stores.
template <int columns, Narrowing::Kind last_kind>
class Sums {
 public:
  /// The neighbouring channels that it has of each group of columns.
  static constexpr int run = columns < 64 ? columns / 4 : piece, groups = columns / (4 * run);

  /// From the tile's first row and column.
  __device__ Sums(const Convolution& work, const Operands& operands, int row, int column)
      : work_(work),
        operands_(operands),
        row_(row + first_row_of_thread()),
        column_(column + (quarter_of_thread() * run)) {
#pragma unroll
    for (int group = 0; group < groups; ++group) {
      int starts[run];
      load_starts(starts, work.narrowing, operands, column_ + (group * 4 * run));
#pragma unroll
      for (int i = 0; i < 2 * run; ++i) at(group, i) = starts[i % run];
    }
  }

  /// The function gives what is to be added, so many rows and columns after the thread's first.
  __device__ void finish(auto other_at) {
    std::int8_t* const output = operands_.output + times(row_, work_.output.pitch) + column_;
#pragma unroll
    for (int group = 0; group < groups; ++group) {
      const int further = group * 4 * run;
      if (column_ + further >= work_.columns) break;
      int sums[2 * run];
#pragma unroll
      for (int i = 0; i < 2 * run; ++i) sums[i] = at(group, i);
      Rows rows{.both =
                    narrowed<last_kind, run>(sums, work_.narrowing, operands_, column_ + further)};
      if (work_.adds) {
        const Rows others{.each = {other_at(0, further), other_at(8, further)}};
        rows.both = added(rows.both, others.both, work_.addition);
      }
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        if (row_ + (8 * half) >= work_.rows) break;
        if (work_.spreads) {
          spread(rows.each[half], row_ + (8 * half), column_ + further);
        } else {
          store(rows.each[half], output + further, times(8 * half, work_.output.pitch));
        }
      }
    }
  }

  /// For `finish`, straight from the map.
  [[nodiscard]] __device__ Bytes<run> other_in_map(int down, int further) const {
    return load<Bytes<run>>(
        operands_.other,
        times(min(row_ + down, work_.rows - 1), work_.other_pitch) + column_ + further);
  }

  int values[columns / 2];

 private:
  union Rows {
    Bytes<2 * run> both;
    Bytes<run> each[2];
  };

  /// The index goes through the first row's run, and then the second's.
  __device__ int& at(int group, int index) {
    return values[(group * 2 * run) + (index % run / 2 * 4) + (index / run * 2) + (index % 2)];
  }

  __device__ void spread(const Bytes<run>& bytes, int row, int column) const {
    const auto [of_batch, grid_x] = split(row, work_.grid_width);
    const auto [frame, grid_y] = split(of_batch, work_.grid_height);
    const auto [phase, channel] = split(column, work_.columns_in_phase);
    const auto [phase_y, phase_x] = split(phase, work_.phases_across);
    const int y = (grid_y * work_.spread_y.stride) + phase_y - work_.spread_y.pad_before;
    const int x = (grid_x * work_.spread_x.stride) + phase_x - work_.spread_x.pad_before;
    const Extent& map = work_.output;
    if (is_within(y, map.height) && is_within(x, map.width))
      store(bytes, operands_.output,
            times((((frame * map.height) + y) * map.width) + x, map.pitch) + channel);
  }

  const Convolution& work_;
  const Operands& operands_;
  int row_, column_;
};

}  // namespace kerngauge::dpu::gpu
