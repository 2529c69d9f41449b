// Convolutions on compute capability 9.0. One thread has the copy engine fill a ring of stages in
// shared memory, and each four warps multiply 64 rows of them with wgmma. This file alone is
// compiled for sm_90a, whatever the build's targets.
#include "kernels/dpu/cuda/hopper_intrinsics.cuh"

namespace kerngauge::dpu::gpu {
namespace {

/// Shared memory has the rows of each stage, then the weights, and then the barriers. The loader
/// and each warp go round the stages with a ring of their own.
template <int rows, int columns>
class Ring {
 public:
  static constexpr int right_bytes = columns * line_bytes;

  __device__ explicit Ring(const Convolution& work)
      : stages_(work.streaming.stages),
        left_bytes_(work.streaming.left_bytes),
        keeps_weights_(work.streaming.keeps_weights),
        start_(shared_address(shared_memory())),
        weights_(start_ + (stages_ * left_bytes_)),
        barriers_(weights_ + ((keeps_weights_ ? work.steps : stages_) * right_bytes)) {}

  [[nodiscard]] __device__ int left_offset() const { return stage_ * left_bytes_; }
  [[nodiscard]] __device__ unsigned left() const { return start_ + left_offset(); }
  [[nodiscard]] __device__ unsigned right(int step) const {
    return weights_ + ((keeps_weights_ ? step : stage_) * right_bytes);
  }
  [[nodiscard]] __device__ unsigned kept_right() const { return weights_; }
  [[nodiscard]] __device__ Barrier kept_weights() const { return {barriers_}; }
  [[nodiscard]] __device__ Barrier filled() const { return {barriers_ + 8 + (16 * stage_)}; }
  [[nodiscard]] __device__ Barrier emptied() const { return {barriers_ + 16 + (16 * stage_)}; }

  __device__ void wait_until_filled() const { filled().wait_for(phase_); }
  __device__ void wait_until_emptied() const { emptied().wait_for(phase_ ^ 1U); }
  __device__ void advance() {
    if (++stage_ < stages_) return;
    stage_ = 0;
    phase_ ^= 1U;
  }

  __device__ void set_up() {
    kept_weights().set_up(1);
    for (stage_ = 0; stage_ < stages_; ++stage_) {
      filled().set_up(1);
      emptied().set_up(rows / 16);
    }
    stage_ = 0;
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  }

 private:
  int stages_, left_bytes_;
  bool keeps_weights_;
  unsigned start_, weights_, barriers_;
  int stage_ = 0;
  unsigned phase_ = 0;
};

/// Where a tile's rows and weights come from.
struct Source {
  int row, first_piece;
  Corner corner;
  const std::int8_t* weights;
};

template <int rows, int columns>
__device__ void load_steps(Ring<rows, columns>& ring, Source source, const Convolution& work,
                           const CUtensorMap& map) {
  const Convolution::Streaming& streaming = work.streaming;
  const int box = streaming.box_pieces, in_tap = static_cast<int>(work.pieces_in_tap.value);
  const int window_width = static_cast<int>(work.taps_across.value) * work.x.dilation;
  int index = 0, across = 0, down = 0;
#pragma unroll 1
  for (int left = work.pieces; left > 0; left -= Convolution::pieces_in_step) {
    const int pieces = min((left + box - 1) & -box, Convolution::pieces_in_step);
    ring.wait_until_emptied();
    ring.filled().arrive_and_expect((pieces * piece * rows) +
                                    (streaming.keeps_weights ? 0 : ring.right_bytes));
#pragma unroll 1
    for (int done = 0; done < pieces; done += box) {
      const unsigned to = ring.left() + (done * piece * rows);
      const int channel = (source.first_piece + index) * piece;
      if (streaming.is_flat) {
        copy_rows(to, map, channel, source.row, ring.filled());
      } else {
        copy_taps(to, map, channel, source.corner, across, down, ring.filled());
      }
      index += box;
      if (index < in_tap) continue;
      index = 0;
      across += work.x.dilation;
      if (across < window_width) continue;
      across = 0;
      down += work.y.dilation;
    }
    if (!streaming.keeps_weights)
      copy_bytes(ring.right(0), source.weights, ring.right_bytes, ring.filled());
    source.weights += ring.right_bytes;
    ring.advance();
  }
}

template <int rows, int columns>
__device__ void load_window_rows(Ring<rows, columns>& ring, const Source& source,
                                 const Convolution& work, const CUtensorMap& map) {
  const Convolution::Streaming& streaming = work.streaming;
#pragma unroll 1
  for (int row = 0; row < streaming.window_rows; ++row) {
    ring.wait_until_emptied();
    ring.filled().arrive_and_expect((rows + streaming.overhang) * streaming.box_pieces * piece);
    copy_taps(ring.left(), map, source.first_piece * piece, source.corner, 0, row * work.y.dilation,
              ring.filled());
    ring.advance();
  }
}

template <int rows, int columns>
__device__ void load_tiles(Ring<rows, columns> ring, const Convolution& work,
                           const Operands& operands, const TensorMaps& maps) {
  prefetch(maps.input);
  if (work.adds) prefetch(maps.other);
  if (work.streaming.keeps_weights) {
    const int panel = locate(static_cast<int>(blockIdx.x), work, operands).rest;
    ring.kept_weights().arrive_and_expect(work.steps * ring.right_bytes);
    copy_bytes(ring.right(0), weights_of(panel, columns, work, operands),
               work.steps * ring.right_bytes, ring.kept_weights());
  }
  wait_for_the_kernel_before();
  if (blockIdx.x == 0) *operands.stamp = nanoseconds();
  for (auto tile = static_cast<int>(blockIdx.x); tile < work.tiles;
       tile += static_cast<int>(gridDim.x)) {
    const auto [row_tile, panel] = locate(tile, work, operands);
    const auto [of_batch, x] = split(row_tile * rows, work.grid_width);
    const auto [frame, y] = split(of_batch, work.grid_height);
    const Source source{
        row_tile * rows,
        first_piece_of(panel, work, operands),
        {(x * work.x.stride) - work.x.pad_before, (y * work.y.stride) - work.y.pad_before, frame},
        weights_of(panel, columns, work, operands)};
    if (work.streaming.overhang > 0) {
      load_window_rows(ring, source, work, maps.input);
    } else {
      load_steps(ring, source, work, maps.input);
    }
    if (work.adds) {
      ring.wait_until_emptied();
      ring.filled().arrive_and_expect(rows * columns);
      copy_rows(ring.left(), maps.other, panel * columns, source.row, ring.filled());
      ring.advance();
    }
  }
}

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
template <int pieces, int count>
__device__ void start_products(int (&sums)[count], auto left_from, unsigned right) {
  begin_products();
#pragma unroll
  for (int index = 0; index < pieces; index += in_slice)
    start_multiply_add<count>(sums, left_from(index), Descriptor(in_step).at(right, index));
  end_group_of_products();
}

/// The same for up to a step, and it waits for them. A branch among the instructions of one group
/// would make each wait for the one before, so each count has code of its own.
template <int most, int count>
__device__ void multiply_add(int (&sums)[count], auto left_from, unsigned right, int pieces) {
  if constexpr (most > in_slice) {
    if (pieces < most) {
      multiply_add<most - in_slice>(sums, left_from, right, pieces);
      return;
    }
  }
  start_products<most>(sums, left_from, right);
  wait_for_products<0>();
  pin(sums);
}

/// Goes through all steps of a tile.
template <int rows, int columns>
__device__ void multiply_steps(int (&sums)[columns / 2], Ring<rows, columns>& ring,
                               const Convolution& work, int first_row) {
  const int box = work.streaming.box_pieces;
  const auto left_from = [&, left = Descriptor(box)](int index) {
    return left.at(ring.left() + (first_row * box * piece),
                   work.streaming.slices[index / in_slice]);
  };
  const int rest = work.pieces & (in_step - 1),
            whole_steps = rest == 0 ? work.steps : work.steps - 1;
  pin(sums);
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
    pin(sums);
    release(spent);
  }
  if (rest == 0) return;
  ring.wait_until_filled();
  multiply_add<in_step - in_slice>(sums, left_from, ring.right(whole_steps), rest);
  release(ring.emptied());
  ring.advance();
}

/// The same where a stage has a row of the window. The next tap is the same lines from one further
/// down: the swizzle goes by the address, so a matrix may start at any line.
template <int rows, int columns>
__device__ void multiply_window_rows(int (&sums)[columns / 2], Ring<rows, columns>& ring,
                                     const Convolution& work, int first_row) {
  const int box = work.streaming.box_pieces, in_row = (work.streaming.overhang + 1) * box;
  const Descriptor left(box);
  unsigned right = ring.kept_right();
  pin(sums);
#pragma unroll 1
  for (int row = 0; row < work.streaming.window_rows; ++row) {
    ring.wait_until_filled();
#pragma unroll 1
    for (int done = 0; done < in_row; done += in_step, right += ring.right_bytes) {
      const unsigned start = ring.left() + (((first_row * box) + done) * piece);
      multiply_add<in_step>(
          sums, [&](int index) { return left.at(start, index); }, right, in_row - done);
    }
    release(ring.emptied());
    ring.advance();
  }
}

template <int rows, int columns>
__device__ void compute_tiles(Ring<rows, columns> ring, const Convolution& work,
                              const Operands& operands, int first_row) {
  using TileSums = Sums<columns, Narrowing::Kind::leaky>;
  auto tile = static_cast<int>(blockIdx.x);
  Split place = locate(tile, work, operands);
  Starts<TileSums> starts;
  starts.load_for(place.rest * columns, work, operands);
  if (work.streaming.keeps_weights) ring.kept_weights().wait_for(0);
  while (tile < work.tiles) {
    TileSums sums(work, operands, place.whole * rows, place.rest * columns);
    starts.give(sums, work.streaming);
    tile += static_cast<int>(gridDim.x);
    place = locate(min(tile, work.tiles - 1), work, operands);
    if (!work.streaming.keeps_weights) starts.load_for(place.rest * columns, work, operands);
    if (work.streaming.overhang > 0) {
      multiply_window_rows(sums.values, ring, work, first_row);
    } else {
      multiply_steps(sums.values, ring, work, first_row);
    }
    if (work.adds) ring.wait_until_filled();
    const std::int8_t* const others = shared_memory() + ring.left_offset() +
                                      (first_row_of_thread() * columns) + TileSums::column_of(0, 0);
    sums.finish([&](int down, int further) {
      return load<Bytes<TileSums::run>>(others, (down * columns) + further);
    });
    if (work.adds) {
      __syncwarp();
      release(ring.emptied());
      ring.advance();
    }
  }
}

/// One thread of the last warp loads. The others touch the maps only with what it has brought, so
/// it alone waits for the kernel before.
template <int rows, int columns, int resident>
__global__ void __launch_bounds__((2 * rows) + warp_threads, resident)
    stream_convolution(const __grid_constant__ TensorMaps maps, const Convolution work,
                       const Operands operands) {
  const Ring<rows, columns> ring(work);
  if (threadIdx.x == 0) Ring<rows, columns>(work).set_up();
  __syncthreads();
  let_the_next_kernel_start();
  const int group_of_warps = __shfl_sync(~0U, thread_in_block() / (4 * warp_threads), 0);
  if (group_of_warps < rows / 64) {
    compute_tiles(ring, work, operands, 64 * group_of_warps);
  } else if (is_elected()) {
    load_tiles(ring, work, operands, maps);
  }
}

}  // namespace

StreamingKernel streaming_kernel(std::size_t wanted) {
  return for_tile<StreamingKernel, Way::wgmma>(wanted, [](auto index) -> StreamingKernel {
    constexpr Tile tile = tiles[index];
    return stream_convolution<tile.rows, tile.columns, tile.resident>;
  });
}

}  // namespace kerngauge::dpu::gpu
