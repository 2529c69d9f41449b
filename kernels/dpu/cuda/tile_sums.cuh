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

/// Whether a kernel has the code for a residual. A dilated layer with one takes a plain tile.
constexpr bool may_add(Form form) { return form == Form::plain || form == Form::grouped; }

/// The section of a block, and its way through that section's tiles.
template <Form form>
class Route {
 public:
  __device__ Route(const Convolution& work, const Operands& operands)
      : section(work.sections[index_in(work)]), operands_(operands) {}

  [[nodiscard]] __device__ int first_tile() const {
    return static_cast<int>(blockIdx.x) - if_transposed(section.first_block);
  }

  /// Gives the tile's place among the rows, and its panel.
  [[nodiscard]] __device__ Split locate(int tile) const {
    const Split place =
        split(operands_.backwards ? section.tiles - 1 - tile : tile, section.panels);
    return {place.whole, place.rest + if_transposed(section.first_panel)};
  }

  [[nodiscard]] __device__ const std::int8_t* weights_of(int panel, int lines) const {
    return operands_.constants + section.weights +
           times((panel - if_transposed(section.first_panel)) * section.steps, lines * line_bytes);
  }

  [[nodiscard]] __device__ int skipped_rows() const { return if_transposed(section.skipped_rows); }
  [[nodiscard]] __device__ int skipped_taps() const { return if_transposed(section.skipped_taps); }

  const Convolution::Section& section;

 private:
  /// Other kernels need not load what is always 0 for them.
  __device__ static int if_transposed(int number) { return form == Form::transposed ? number : 0; }

  __device__ static int index_in(const Convolution& work) {
    const auto block = static_cast<int>(blockIdx.x);
    int index = 0;
#pragma unroll
    for (int i = 1; i < Convolution::most_sections; ++i) {
      const Convolution::Section& later = work.sections[i];
      if (later.blocks > 0 && block >= later.first_block) index = i;
    }
    return if_transposed(index);
  }

  const Operands& operands_;
};

__device__ inline int first_piece_of(int panel, const Convolution& work, const Operands& operands) {
  return work.is_grouped
             ? load<int>(operands.constants, work.first_pieces + times(panel, sizeof(int)))
             : 0;
}

/// A thread's sums, from their biases to their stores.
template <Form form, int columns, Narrowing::Kind last_kind>
class Sums {
 public:
  static constexpr int lines = lines_of(form, columns);
  /// The neighbouring channels that it has of each group of columns.
  static constexpr int run = lines < 64 ? lines / 4 : piece, groups = columns / (4 * run);

  /// From the tile's first row and column.
  __device__ Sums(const Convolution& work, const Operands& operands, int row, int column)
      : work_(work),
        operands_(operands),
        row_(row + first_row_of_thread()),
        column_(column_of(column, 0)) {}

  /// Where this thread's run of a group starts, in a panel that starts at that column.
  __device__ static int column_of(int column, int group) {
    return column + (((4 * group) + quarter_of_thread()) * run);
  }

  __device__ void start(int group, const int (&starts)[run]) {
#pragma unroll
    for (int i = 0; i < 2 * run; ++i) at(group, i) = starts[i % run];
  }

  /// Those to which that slice of a step adds.
  __device__ auto& of_slice(int slice) {
    return reinterpret_cast<int (&)[lines / 2]>(
        values[times(slice % (columns / lines), lines / 2)]);
  }

  /// The function gives what is to be added, so many rows and columns after the thread's first.
  __device__ __forceinline__ void finish(auto other_at) {
    Rows rows[groups];
    round_from<0>(rows, other_at);
    // These come last, since any load would have to queue behind them.
    if (form == Form::dilated || (form != Form::transposed && work_.streaming.overhang > 0)) {
      write_without_overhang(rows);
    } else {
      write(rows);
    }
  }

  /// For `finish`, straight from the map.
  [[nodiscard]] __device__ Bytes<run> other_in_map(int down, int further) const {
    return load<Bytes<run>>(operands_.other,
                            times(min(row_ + down, work_.rows - 1), work_.other_pitch) +
                                min(column_ + further, work_.columns - run));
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

  template <int group>
  __device__ __forceinline__ void round_from(Rows (&all)[groups], auto other_at) {
    constexpr int further = group * 4 * run;
    int sums[2 * run];
#pragma unroll
    for (int i = 0; i < 2 * run; ++i) sums[i] = at(group, i);
    Rows& rows = all[group];
    rows.both = narrowed<last_kind, run>(sums, work_.narrowing, operands_, column_ + further);
    if (may_add(form) && work_.adds) {
      const Rows others{.each = {other_at(0, further), other_at(8, further)}};
      rows.both = added(rows.both, others.both, work_.addition);
    }
    if constexpr (group + 1 < groups) {
      if (column_ + further + (4 * run) < work_.columns) round_from<group + 1>(all, other_at);
    }
  }

  __device__ __forceinline__ void write(const Rows (&rows)[groups]) const {
    std::int8_t* const output = operands_.output + times(row_, work_.output.pitch) + column_;
#pragma unroll
    for (int i = 0; i < 2 * groups; ++i) {
      const int down = i / groups * 8, further = i % groups * 4 * run;
      const Bytes<run>& bytes = rows[i % groups].each[i / groups];
      const bool is_there = row_ + down < work_.rows && column_ + further < work_.columns;
      if constexpr (form == Form::transposed) {
        spread(bytes, row_ + down, column_ + further, is_there);
      } else if (is_there) {
        store(bytes, output + further, times(down, work_.output.pitch));
      }
    }
  }

  __device__ __forceinline__ void spread(const Bytes<run>& bytes, int row, int column,
                                         bool is_there) const {
    const auto [of_batch, grid_x] = split(row, work_.grid_width);
    const auto [frame, grid_y] = split(of_batch, work_.grid_height);
    const auto [phase, channel] = split(column, work_.columns_in_phase);
    const auto [phase_y, phase_x] = split(phase, work_.phases_across);
    const int y = (grid_y * work_.spread_y.stride) + phase_y - work_.spread_y.pad_before;
    const int x = (grid_x * work_.spread_x.stride) + phase_x - work_.spread_x.pad_before;
    const Extent& map = work_.output;
    if (is_there && is_within(y, map.height) && is_within(x, map.width))
      store(bytes, operands_.output,
            times((((frame * map.height) + y) * map.width) + x, map.pitch) + channel);
  }

  /// A line of the grid has more pixels than the output's.
  __device__ __forceinline__ void write_without_overhang(const Rows (&rows)[groups]) const {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const int row = row_ + (8 * half);
      const auto [line, x] = split(row, work_.grid_width);
      std::int8_t* const output =
          operands_.output + times((line * work_.output.width) + x, work_.output.pitch) + column_;
#pragma unroll
      for (int group = 0; group < groups; ++group) {
        if (row < work_.rows && x < work_.output.width &&
            column_ + (group * 4 * run) < work_.columns)
          store(rows[group].each[half], output, group * 4 * run);
      }
    }
  }

  const Convolution& work_;
  const Operands& operands_;
  int row_, column_;
};

template <class Work>
using Kernel = void (*)(Work, Operands);

/// Calls the function with the index of a tile of that way as a constant. Null for any other tile.
template <class Result, Way way, std::size_t index = 0>
Result for_tile(std::size_t wanted, auto kernel_of) {
  if constexpr (index == tiles.size()) {
    return nullptr;
  } else {
    if constexpr (tiles[index].way == way) {
      if (index == wanted) return kernel_of(std::integral_constant<std::size_t, index>{});
    }
    return for_tile<Result, way, index + 1>(wanted, kernel_of);
  }
}

}  // namespace kerngauge::dpu::gpu
