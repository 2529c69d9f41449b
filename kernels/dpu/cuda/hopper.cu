// Convolutions on compute capability 9.0. One thread has the copy engine fill a ring of stages in
// shared memory, and each four warps multiply 64 rows of them with wgmma. This file alone is
// compiled for sm_90a, whatever the build's targets.
#include "kernels/dpu/cuda/hopper_loading.cuh"

namespace kerngauge::dpu::gpu {
namespace {

/// Tells wgmma where a matrix is, whose lines have so many pieces and are swizzled.
class Descriptor {
 public:
  /// Above the address are 1 for a step that such a matrix does not use, the step to the next eight
  /// lines, and the swizzle. All count pieces.
  __device__ explicit Descriptor(int pieces)
      : upper_((8 * pieces) | ((pieces == 8 ? 1U : 3U - (pieces / 4)) << 30U)) {}
  [[nodiscard]] __device__ std::uint64_t at(unsigned address, int further) const {
    return (std::uint64_t{upper_} << 32U) |
           ((((address & 0x3FFFFU) / piece) | (1U << 16U)) + further);
  }

 private:
  unsigned upper_;
};

/// The bytes from which a thread's sums start. As bytes they can wait in registers for a whole
/// tile.
template <class TileSums>
class Starts {
 public:
  __device__ void load_for(int column, const Convolution& work, const Operands& operands) {
#pragma unroll
    for (int group = 0; group < TileSums::groups; ++group)
      bytes_[group] = load<Bytes<TileSums::run>>(operands.constants + work.streaming.start_bytes,
                                                 TileSums::column_of(column, group));
  }

  __device__ void give(TileSums& sums, const Convolution::Streaming& streaming) const {
#pragma unroll
    for (int group = 0; group < TileSums::groups; ++group) {
      int starts[TileSums::run];
#pragma unroll
      for (int i = 0; i < TileSums::run; ++i)
        starts[i] = dot_halves(streaming.start_factor << (16 * (i % 2)), bytes_[group].words[i / 4],
                               i % 4 >= 2, streaming.start_base);
      sums.start(group, starts);
    }
  }

 private:
  Bytes<TileSums::run> bytes_[TileSums::groups];
};

__device__ void release(Barrier emptied) {
  if (threadIdx.x % warp_threads == 0) emptied.arrive();
}

constexpr int in_slice = Convolution::pieces_in_slice, in_step = Convolution::pieces_in_step;

/// Starts the products of so many pieces. The function gives the rows from a piece on.
template <int pieces, class TileSums>
__device__ void start_products(TileSums& sums, auto left_from, unsigned right) {
  begin_products();
#pragma unroll
  for (int index = 0; index < pieces; index += in_slice)
    start_multiply_add<TileSums::lines / 2>(sums.of_slice(index / in_slice), left_from(index),
                                            Descriptor(in_step).at(right, index));
  end_group_of_products();
}

/// The same for up to a step, and it waits for them. A branch among the instructions of one group
/// would make each wait for the one before, so each count has code of its own.
template <int most, class TileSums>
__device__ void multiply_add(TileSums& sums, auto left_from, unsigned right, int pieces) {
  if constexpr (most > in_slice) {
    if (pieces < most) {
      multiply_add<most - in_slice>(sums, left_from, right, pieces);
      return;
    }
  }
  start_products<most>(sums, left_from, right);
  wait_for_products<0>();
  pin(sums.values);
}

/// Goes through all steps of a tile.
template <class TileSums, int rows, int lines>
__device__ void multiply_steps(TileSums& sums, Ring<rows, lines>& ring,
                               const Convolution::Section& section, const Convolution& work,
                               int first_row) {
  const int box = work.streaming.box_pieces;
  const auto left_from = [&, left = Descriptor(box)](int index) {
    return left.at(ring.left() + (first_row * box * piece),
                   work.streaming.slices[index / in_slice]);
  };
  const int rest = section.pieces & (in_step - 1),
            whole_steps = rest == 0 ? section.steps : section.steps - 1;
  pin(sums.values);
  if (whole_steps > 0) {
    // A step's stage is released once the next step is under way.
    Barrier spent{};
    int step = 0;
#pragma unroll 1
    do {
      ring.wait_until_filled();
      start_products<in_step>(sums, left_from, ring.right(step));
      wait_for_products<1>();
      if (step > 0) release(spent);
      spent = ring.emptied();
      ring.advance();
    } while (++step < whole_steps);
    wait_for_products<0>();
    pin(sums.values);
    release(spent);
  }
  if (rest == 0) return;
  ring.wait_until_filled();
  multiply_add<in_step - in_slice>(sums, left_from, ring.right(whole_steps), rest);
  release(ring.emptied());
  ring.advance();
}

/// The same where a stage has a row of the window. The next tap is the same lines from a dilation
/// further down: the swizzle goes by the address, so a matrix may start at any line.
template <class TileSums, Form form, int rows, int lines>
__device__ void multiply_window_rows(TileSums& sums, Ring<rows, lines>& ring,
                                     const Route<form>& route, const Convolution& work,
                                     int first_row) {
  const int box = work.streaming.box_pieces, in_row = route.section.taps_in_row * box;
  const int dilation = form == Form::dilated ? work.x.dilation : 1;
  const int first_line = first_row + route.skipped_taps();
  const Descriptor left(box);
  unsigned right = ring.kept_right();
  pin(sums.values);
#pragma unroll 1
  for (int row = 0; row < route.section.window_rows; ++row) {
    ring.wait_until_filled();
    unsigned start = ring.left() + (first_line * box * piece);
    const auto left_from = [&](int index) {
      return left.at(start,
                     form == Form::dilated ? work.streaming.slices[index / in_slice] : index);
    };
    int pieces = in_row;
#pragma unroll 1
    for (; pieces > in_step; pieces -= in_step) {
      start_products<in_step>(sums, left_from, right);
      wait_for_products<1>();
      start += in_step * dilation * piece;
      right += ring.right_bytes;
    }
    multiply_add<in_step>(sums, left_from, right, pieces);
    right += ring.right_bytes;
    release(ring.emptied());
    ring.advance();
  }
}

template <int columns, Form form, int rows, int lines>
__device__ void compute_tiles(Ring<rows, lines> ring, const Route<form>& route,
                              const Convolution& work, const Operands& operands, int first_row) {
  using TileSums = Sums<form, columns, Narrowing::Kind::leaky>;
  const Convolution::Section& section = route.section;
  const bool adds = may_add(form) && work.adds;
  int tile = route.first_tile();
  Split place = route.locate(tile);
  Starts<TileSums> starts;
  starts.load_for(place.rest * columns, work, operands);
  if (work.streaming.keeps_weights) ring.kept_weights().wait_for(0);
  while (tile < section.tiles) {
    TileSums sums(work, operands, place.whole * rows, place.rest * columns);
    starts.give(sums, work.streaming);
    tile += section.blocks;
    place = route.locate(min(tile, section.tiles - 1));
    if (!work.streaming.keeps_weights) starts.load_for(place.rest * columns, work, operands);
    if (shares_taps<form>(work)) {
      multiply_window_rows(sums, ring, route, work, first_row);
    } else {
      multiply_steps(sums, ring, section, work, first_row);
    }
    if (adds) ring.wait_until_filled();
    const std::int8_t* const others = shared_memory() + ring.left_offset() +
                                      (first_row_of_thread() * columns) + TileSums::column_of(0, 0);
    sums.finish([&](int down, int further) {
      return load<Bytes<TileSums::run>>(others, (down * columns) + further);
    });
    if (adds) {
      __syncwarp();
      release(ring.emptied());
      ring.advance();
    }
  }
}

/// One thread of the last warp loads. The others touch the maps only with what it has brought, so
/// it alone waits for the kernel before.
template <Form form, int rows, int columns, int resident>
__global__ void __launch_bounds__((2 * rows) + warp_threads, resident)
    stream_convolution(const __grid_constant__ TensorMaps maps, const Convolution work,
                       const Operands operands) {
  using OwnRing = Ring<rows, lines_of(form, columns)>;
  const Route<form> route(work, operands);
  const OwnRing ring(work, route.section);
  if (threadIdx.x == 0) OwnRing(ring).set_up();
  __syncthreads();
  let_the_next_kernel_start();
  const int group_of_warps = __shfl_sync(~0U, thread_in_block() / (4 * warp_threads), 0);
  if (group_of_warps < rows / 64) {
    compute_tiles<columns>(ring, route, work, operands, 64 * group_of_warps);
  } else if (is_elected()) {
    load_tiles<columns>(ring, route, work, operands, maps);
  }
}

}  // namespace

StreamingKernel streaming_kernel(std::size_t wanted) {
  return for_tile<StreamingKernel, Way::wgmma>(wanted, [](auto index) -> StreamingKernel {
    constexpr Tile tile = tiles[index];
    return stream_convolution<tile.form, tile.rows, tile.columns, tile.resident>;
  });
}

}  // namespace kerngauge::dpu::gpu
