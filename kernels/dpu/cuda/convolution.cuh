// A convolution as a product of matrices, whose left one the threads gather from the map into
// shared memory. A block goes through many tiles, and loads the next while it finishes one.
//
// A stage of shared memory has a line of one step for each row, and then for each column. Within a
// line, piece p lies at p xor (line mod 8). That keeps the banks apart, and is what wgmma reads.
#pragma once

#include "kernels/dpu/cuda/tile_sums.cuh"

namespace kerngauge::dpu::gpu {

/// Copies step after step of a block's tiles. A thread has the same piece of every few lines.
template <Form form, int rows, int lines>
class Loader {
 public:
  __device__ Loader(const Convolution& work, const Operands& operands)
      : work_(work), operands_(operands), route_(work, operands), tile_(route_.first_tile()) {
    start_tile();
  }

  __device__ void load(std::int8_t* stage) {
    const Convolution::Section& section = route_.section;
    if (tile_ < section.tiles) {
      const int index = (step_ * Convolution::pieces_in_step) + own_piece();
      if (index < section.pieces)
        load_piece(index, stage + place_in_stage(own_line(), own_piece()));
      weights_ += times(lines, Convolution::pieces_in_step);
      if (++step_ == section.steps) {
        step_ = 0;
        tile_ += section.blocks;
        if (tile_ < section.tiles) start_tile();
      }
    }
    end_group_of_copies();
  }

 private:
  static constexpr int rows_in_thread = 4, lines_at_once = rows / rows_in_thread;

  __device__ static int own_line() { return thread_in_block() / Convolution::pieces_in_step; }
  __device__ static int own_piece() { return thread_in_block() % Convolution::pieces_in_step; }
  [[nodiscard]] __device__ unsigned pieces_to(unsigned pixel) const {
    return pixel * (static_cast<unsigned>(work_.input.pitch) / piece);
  }

  __device__ void start_tile() {
    const auto [row_tile, panel] = route_.locate(tile_);
    weights_ = reinterpret_cast<const uint4*>(route_.weights_of(panel, lines) +
                                              place_in_stage(own_line(), own_piece()));
    const int first_piece = first_piece_of(panel, work_, operands_);
#pragma unroll
    for (int i = 0; i < rows_in_thread; ++i) {
      const int row = (row_tile * rows) + (i * lines_at_once) + own_line();
      const auto [of_batch, x] = split(row, work_.grid_width);
      const auto [frame, y] = split(of_batch, work_.grid_height);
      top_[i] =
          (y * work_.y.stride) - work_.y.pad_before + (route_.skipped_rows() * work_.y.dilation);
      left_[i] =
          (x * work_.x.stride) - work_.x.pad_before + (route_.skipped_taps() * work_.x.dilation);
      // It may wrap around, and does so again where a tap is within the map.
      const auto line = static_cast<unsigned>((frame * work_.input.height) + top_[i]);
      corner_[i] = pieces_to((line * work_.input.width) + left_[i]) + first_piece;
      if (row >= work_.rows) top_[i] = work_.input.height;
    }
  }

  __device__ void load_piece(int index, std::int8_t* to) const {
    const auto [tap, in_tap] = split(index, work_.pieces_in_tap);
    const auto [tap_row, tap_column] = split(tap, route_.section.taps_across);
    const int down = tap_row * work_.y.dilation, across = tap_column * work_.x.dilation;
    const unsigned further =
        pieces_to((static_cast<unsigned>(down) * work_.input.width) + across) + in_tap;
#pragma unroll
    for (int i = 0; i < rows_in_thread; ++i) {
      const bool is_there = is_within(top_[i] + down, work_.input.height) &&
                            is_within(left_[i] + across, work_.input.width);
      start_copy(
          to + times(i * lines_at_once, line_bytes),
          reinterpret_cast<const uint4*>(operands_.input) + (is_there ? corner_[i] + further : 0),
          is_there);
    }
#pragma unroll
    for (int line = 0; line < lines; line += lines_at_once) {
      if (lines % lines_at_once == 0 || line + own_line() < lines)
        start_copy(to + times(rows + line, line_bytes),
                   weights_ + times(line, Convolution::pieces_in_step));
    }
  }

  const Convolution& work_;
  const Operands& operands_;
  Route<form> route_;
  int tile_, step_ = 0;
  const uint4* weights_ = nullptr;
  int top_[rows_in_thread]{}, left_[rows_in_thread]{};
  unsigned corner_[rows_in_thread]{};
};

/// Multiplies some pieces of a step without tensor cores.
struct ByDp4a {
  template <int rows, int count>
  __device__ static void multiply(int (&sums)[count], const std::int8_t* stage, int first,
                                  int end) {
    for (int index = first; index < end; ++index) {
      const Piece left[]{load<Piece>(stage, place_in_stage(first_row_of_thread(), index)),
                         load<Piece>(stage, place_in_stage(first_row_of_thread() + 8, index))};
#pragma unroll
      for (int i = 0; i < count; ++i) {
        const int line = (i / 4 * 8) + (2 * quarter_of_thread()) + (i % 2);
        const auto right = load<Piece>(stage, place_in_stage(rows + line, index));
#pragma unroll
        for (int word = 0; word < Piece::size; ++word)
          sums[i] = dot(left[i % 4 / 2].words[word], right.words[word], sums[i]);
      }
    }
  }
};

template <class Products, Form form, int rows>
__device__ void multiply_step(auto& sums, const std::int8_t* stage, int pieces) {
  constexpr int in_slice = Convolution::pieces_in_slice;
  if constexpr (form == Form::grouped) {
#pragma unroll
    for (int first = 0; first < Convolution::pieces_in_step; first += in_slice) {
      if (first < pieces)
        Products::template multiply<rows>(sums.of_slice(first / in_slice), stage, first,
                                          first + in_slice);
    }
  } else {
    Products::template multiply<rows>(sums.values, stage, 0, pieces);
  }
}

template <class Products, Form form, int rows, int columns, int stages, int resident>
__global__ void __launch_bounds__(2 * rows, resident)
    convolve(const Convolution work, const Operands operands) {
  constexpr Tile shape{Way::dp4a, form, rows, columns, resident, stages};
  constexpr auto last_kind =
      shape.rounds_exactly() ? Narrowing::Kind::exactly : Narrowing::Kind::leaky;
  constexpr int stage_bytes = shape.stage_bytes();
  const Route<form> route(work, operands);
  Loader<form, rows, lines_of(form, columns)> loader(work, operands);
  take_turn(operands);
#pragma unroll 1
  for (int stage = 0; stage < stages - 1; ++stage)
    loader.load(shared_memory() + times(stage, stage_bytes));
  int current = 0, spent = (stages - 1) * stage_bytes;
  for (int tile = route.first_tile(); tile < route.section.tiles; tile += route.section.blocks) {
    const auto [row_tile, panel] = route.locate(tile);
    Sums<form, columns, last_kind> sums(work, operands, row_tile * rows, panel * columns);
#pragma unroll
    for (int group = 0; group < sums.groups; ++group) {
      int starts[sums.run];
      load_starts(starts, work.narrowing, operands, sums.column_of(panel * columns, group));
      sums.start(group, starts);
    }
#pragma unroll 1
    for (int left = route.section.pieces; left > 0; left -= Convolution::pieces_in_step) {
      wait_for_copies<stages - 2>();
      __syncthreads();
      loader.load(shared_memory() + spent);
      multiply_step<Products, form, rows>(sums, shared_memory() + current,
                                          min(left, Convolution::pieces_in_step));
      spent = current;
      current = current == (stages - 1) * stage_bytes ? 0 : current + stage_bytes;
    }
    sums.finish([&](int down, int further) { return sums.other_in_map(down, further); });
  }
}

template <Way way, class Products>
Kernel<Convolution> convolution_kernel(std::size_t wanted) {
  return for_tile<Kernel<Convolution>, way>(wanted, [](auto index) -> Kernel<Convolution> {
    constexpr Tile tile = tiles[index];
    return convolve<Products, tile.form, tile.rows, tile.columns, std::max(tile.stages, 2),
                    tile.resident>;
  });
}

}  // namespace kerngauge::dpu::gpu
