// Convolutions with wgmma, in which four warps multiply 64 rows by the columns, both from shared
// memory. This file alone is compiled for sm_90a, whatever the build's targets.
#include "kernels/dpu/cuda/tensor_cores.cuh"

namespace kerngauge::dpu::gpu {
namespace {

/// Of a matrix in lines of 128 bytes with swizzled pieces: its address, 1 for a step that such a
/// matrix does not use, and the step to the next eight lines, all in pieces; and that swizzle.
__device__ std::uint64_t descriptor_of(unsigned address, int pieces) {
  const std::uint64_t to_next_eight = 8 * pieces, swizzle = pieces == 8 ? 1 : (pieces == 4 ? 2 : 3);
  return ((address & 0x3FFFFU) / piece) | (1U << 16U) | (to_next_eight << 32U) | (swizzle << 62U);
}
__device__ std::uint64_t descriptor_of(const std::int8_t* lines) {
  constexpr std::uint64_t to_next_eight = 8 * line_bytes / piece, swizzled_by_128 = 1;
  return ((shared_address(lines) & 0x3FFFFU) / piece) | (1U << 16U) | (to_next_eight << 32U) |
         (swizzled_by_128 << 62U);
}

/// So many pieces on, which never carries out of the address.
__device__ std::uint64_t advanced(std::uint64_t descriptor, int pieces) {
  return (descriptor & ~std::uint64_t{UINT32_MAX}) | (static_cast<unsigned>(descriptor) + pieces);
}

/// True in one thread of the warp. The compiler then knows that its values are the warp's.
__device__ bool is_elected() {
  unsigned elected = 0;
  asm volatile("{ .reg .pred one; elect.sync _|one, 0xffffffff; selp.u32 %0, 1, 0, one; }"
               : "=r"(elected));
  return elected != 0;
}

#define KERNGAUGE_FOUR(i) \
  "+r"(sums[i]), "+r"(sums[(i) + 1]), "+r"(sums[(i) + 2]), "+r"(sums[(i) + 3])
#define KERNGAUGE_SIXTEEN(i) \
  KERNGAUGE_FOUR(i), KERNGAUGE_FOUR((i) + 4), KERNGAUGE_FOUR((i) + 8), KERNGAUGE_FOUR((i) + 12)
#define KERNGAUGE_WGMMA(columns) "wgmma.mma_async.sync.aligned.m64n" #columns "k32.s32.s8.s8 "
#define KERNGAUGE_TO_16 "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15"
#define KERNGAUGE_TO_32 \
  KERNGAUGE_TO_16 ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"

/// A thread has a sum for every second column.
template <int count>
__device__ void start_multiply_add(int* sums, std::uint64_t left, std::uint64_t right) {
  if constexpr (count == 16) {
    asm volatile(KERNGAUGE_WGMMA(32) KERNGAUGE_TO_16 "}, %16, %17, 1;"
                 : KERNGAUGE_SIXTEEN(0)
                 : "l"(left), "l"(right));
  } else if constexpr (count == 32) {
    asm volatile(KERNGAUGE_WGMMA(64) KERNGAUGE_TO_32 "}, %32, %33, 1;"
                 : KERNGAUGE_SIXTEEN(0), KERNGAUGE_SIXTEEN(16)
                 : "l"(left), "l"(right));
  } else {
    asm volatile(KERNGAUGE_WGMMA(128) KERNGAUGE_TO_32
                 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47"
                 ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63}, %64, %65, 1;"
                 : KERNGAUGE_SIXTEEN(0), KERNGAUGE_SIXTEEN(16), KERNGAUGE_SIXTEEN(32),
                   KERNGAUGE_SIXTEEN(48)
                 : "l"(left), "l"(right));
    if constexpr (count > 64)
      start_multiply_add<count - 64>(sums + 64, left, right + (128 * line_bytes / piece));
  }
}

/// Keeps the compiler from moving a use of the registers across this point. It does not know that
/// wgmma goes on using them after it has been issued.
template <int count>
__device__ void pin(int (&sums)[count]) {
#pragma unroll
  for (int& sum : sums)  // NOLINT(misc-const-correctness)
    asm volatile("" : "+r"(sum)::"memory");
}

}  // namespace

struct ByWgmma {
  /// Tensor cores read shared memory by another path than the copies wrote it.
  __device__ static void after_copies() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }

  template <int rows, int count>
  __device__ static void multiply(int (&sums)[count], const std::int8_t* stage, int slices) {
    const int first_row = __shfl_sync(~0U, thread_in_block() / (4 * warp_threads) * 64, 0);
    const std::uint64_t left = descriptor_of(stage + (first_row * line_bytes));
    const std::uint64_t right = descriptor_of(stage + (rows * line_bytes));
    const auto add_slices = [&]<int first, int end>(std::integer_sequence<int, first, end>) {
      pin(sums);
      asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
      for (int slice = first; slice < end; ++slice) {
        const int further = slice * Convolution::pieces_in_slice;
        start_multiply_add<count>(sums, left + further, right + further);
      }
      asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
      asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
      pin(sums);
    };
    // A branch among the instructions of one group would make each wait for the one before.
    if (slices == 4) {
      add_slices(std::integer_sequence<int, 0, 4>{});
    } else if (slices == 3) {
      add_slices(std::integer_sequence<int, 0, 3>{});
    } else if (slices == 2) {
      add_slices(std::integer_sequence<int, 0, 2>{});
    } else {
      add_slices(std::integer_sequence<int, 0, 1>{});
    }
  }
};

/// A barrier in shared memory that counts arrivals and bytes. It goes through two phases in turn.
struct Barrier {
  unsigned address;

  __device__ void set_up(int arrivals) const {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address), "r"(arrivals)
                 : "memory");
  }
  __device__ void arrive() const {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address) : "memory");
  }
  __device__ void arrive_and_expect(int bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(bytes)
                 : "memory");
  }
  __device__ void wait_for(unsigned phase) const {
    asm volatile(
        "{ .reg .pred ended; again: mbarrier.try_wait.parity.shared::cta.b64 ended, [%0], %1; "
        "@!ended bra again; }" ::"r"(address),
        "r"(phase)
        : "memory");
  }
};

__device__ void copy_bytes(unsigned to, const std::int8_t* from, int bytes, Barrier arrived) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(to),
      "l"(from), "r"(bytes), "r"(arrived.address)
      : "memory");
}

__device__ void copy_rows(unsigned to, const CUtensorMap& map, int channel, int row,
                          Barrier arrived) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, "
      "%3}], [%4];" ::"r"(to),
      "l"(&map), "r"(channel), "r"(row), "r"(arrived.address)
      : "memory");
}

struct Corner {
  int x, y, frame;
};

/// One tap of each window from that corner on, with zeros for the padding.
__device__ void copy_taps(unsigned to, const CUtensorMap& map, int channel, Corner corner,
                          int across, int down, Barrier arrived) {
  asm volatile(
      "cp.async.bulk.tensor.4d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes [%0], "
      "[%1, {%2, %3, %4, %5}], [%6], {%7, %8};" ::"r"(to),
      "l"(&map), "r"(channel), "r"(corner.x), "r"(corner.y), "r"(corner.frame),
      "r"(arrived.address), "h"(static_cast<std::uint16_t>(across)),
      "h"(static_cast<std::uint16_t>(down))
      : "memory");
}

/// Shared memory has the rows of each stage, then the weights, and then the barriers. The loader
/// and each warp go round the stages with a ring of their own.
template <int rows, int columns>
class Ring {
 public:
  static constexpr int left_bytes = rows * line_bytes, right_bytes = columns * line_bytes;

  __device__ explicit Ring(const Convolution& work)
      : stages_(work.streaming.stages),
        keeps_weights_(work.streaming.keeps_weights),
        start_(shared_address(shared_memory())),
        weights_(start_ + (stages_ * left_bytes)),
        barriers_(weights_ + ((keeps_weights_ ? work.steps : stages_) * right_bytes)) {}

  [[nodiscard]] __device__ int left_offset() const { return stage_ * left_bytes; }
  [[nodiscard]] __device__ unsigned left() const { return start_ + left_offset(); }
  [[nodiscard]] __device__ unsigned right(int step) const {
    return weights_ + ((keeps_weights_ ? step : stage_) * right_bytes);
  }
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
  int stages_;
  bool keeps_weights_;
  unsigned start_, weights_, barriers_;
  int stage_ = 0;
  unsigned phase_ = 0;
};

template <int rows, int columns>
__device__ void load_tiles(Ring<rows, columns> ring, const Convolution& work,
                           const Operands& operands, const TensorMaps& maps) {
  constexpr int right_bytes = ring.right_bytes;
  const Convolution::Streaming& streaming = work.streaming;
  asm volatile("prefetch.tensormap [%0];" ::"l"(&maps.input) : "memory");
  if (work.adds) asm volatile("prefetch.tensormap [%0];" ::"l"(&maps.other) : "memory");
  if (streaming.keeps_weights) {
    const int panel = locate(static_cast<int>(blockIdx.x), work, operands).rest;
    ring.kept_weights().arrive_and_expect(work.steps * right_bytes);
    copy_bytes(ring.right(0), weights_of(panel, columns, work, operands), work.steps * right_bytes,
               ring.kept_weights());
  }
  wait_for_the_kernel_before();
  if (blockIdx.x == 0) *operands.stamp = nanoseconds();
  const int box = streaming.box_pieces, in_tap = static_cast<int>(work.pieces_in_tap.value);
  const int window_width = static_cast<int>(work.taps_across.value) * work.x.dilation;
  for (auto tile = static_cast<int>(blockIdx.x); tile < work.tiles;
       tile += static_cast<int>(gridDim.x)) {
    const auto [row_tile, panel] = locate(tile, work, operands);
    const int row = row_tile * rows, first_piece = first_piece_of(panel, work, operands);
    const auto [of_batch, x] = split(row, work.grid_width);
    const auto [frame, y] = split(of_batch, work.grid_height);
    const Corner corner{(x * work.x.stride) - work.x.pad_before,
                        (y * work.y.stride) - work.y.pad_before, frame};
    const std::int8_t* weights = weights_of(panel, columns, work, operands);
    int index = 0, across = 0, down = 0;
#pragma unroll 1
    for (int left = work.pieces; left > 0; left -= Convolution::pieces_in_step) {
      const int pieces = min((left + box - 1) & -box, Convolution::pieces_in_step);
      ring.wait_until_emptied();
      ring.filled().arrive_and_expect((pieces * piece * rows) +
                                      (streaming.keeps_weights ? 0 : right_bytes));
#pragma unroll 1
      for (int done = 0; done < pieces; done += box) {
        const unsigned to = ring.left() + (done * piece * rows);
        if (streaming.is_flat) {
          copy_rows(to, maps.input, (first_piece + index) * piece, row, ring.filled());
        } else {
          copy_taps(to, maps.input, (first_piece + index) * piece, corner, across, down,
                    ring.filled());
        }
        if ((index += box) < in_tap) continue;
        index = 0;
        if ((across += work.x.dilation) < window_width) continue;
        across = 0;
        down += work.y.dilation;
      }
      if (!streaming.keeps_weights) copy_bytes(ring.right(0), weights, right_bytes, ring.filled());
      weights += right_bytes;
      ring.advance();
    }
    if (work.adds) {
      ring.wait_until_emptied();
      ring.filled().arrive_and_expect(rows * columns);
      copy_rows(ring.left(), maps.other, panel * columns, row, ring.filled());
      ring.advance();
    }
  }
}

template <int unfinished>
__device__ void wait_for_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(unfinished) : "memory");
}

template <int rows, int columns>
__device__ void multiply_tiles(Ring<rows, columns> ring, const Convolution& work,
                               const Operands& operands, int group_of_warps) {
  constexpr int in_slice = Convolution::pieces_in_slice,
                slices_in_step = Convolution::pieces_in_step / in_slice;
  const int box = work.streaming.box_pieces;
  const auto release = [](Barrier emptied) {
    if (threadIdx.x % warp_threads == 0) emptied.arrive();
  };
  if (work.streaming.keeps_weights) ring.kept_weights().wait_for(0);
  for (auto tile = static_cast<int>(blockIdx.x); tile < work.tiles;
       tile += static_cast<int>(gridDim.x)) {
    const auto [row_tile, panel] = locate(tile, work, operands);
    Sums<columns, Narrowing::Kind::leaky> sums(work, operands, row_tile * rows, panel * columns);
    const auto start_step = [&]<int slices>(int step, std::integral_constant<int, slices>) {
      const std::uint64_t left =
          descriptor_of(ring.left() + (group_of_warps * 64 * box * piece), box);
      const std::uint64_t right = descriptor_of(ring.right(step), Convolution::pieces_in_step);
      asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
      for (int index = 0; index < slices * in_slice; index += in_slice) {
        const int in_box = index & (box - 1);
        start_multiply_add<columns / 2>(sums.values,
                                        advanced(left, ((index - in_box) * rows) + in_box),
                                        advanced(right, index));
      }
      asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    };
    pin(sums.values);
    // A step's stage is released once the next step is under way.
    Barrier spent{};
    const int whole_steps = work.pieces / Convolution::pieces_in_step;
#pragma unroll 1
    for (int step = 0; step < whole_steps; ++step) {
      ring.wait_until_filled();
      start_step(step, std::integral_constant<int, slices_in_step>{});
      wait_for_products<1>();
      if (step > 0) release(spent);
      spent = ring.emptied();
      ring.advance();
    }
    wait_for_products<0>();
    pin(sums.values);
    if (whole_steps > 0) release(spent);
    if (const int slices = work.pieces % Convolution::pieces_in_step / in_slice; slices > 0) {
      ring.wait_until_filled();
      // A branch among the instructions of one group would make each wait for the one before.
      const auto last_step = [&](auto count) {
        start_step(whole_steps, count);
        wait_for_products<0>();
        pin(sums.values);
      };
      if (slices == 1) {
        last_step(std::integral_constant<int, 1>{});
      } else if (slices == 2) {
        last_step(std::integral_constant<int, 2>{});
      } else {
        last_step(std::integral_constant<int, 3>{});
      }
      release(ring.emptied());
      ring.advance();
    }
    if (work.adds) ring.wait_until_filled();
    const int own =
        ring.left_offset() + (first_row_of_thread() * columns) + (quarter_of_thread() * sums.run);
    sums.finish([&](int down, int further) {
      return load<Bytes<decltype(sums)::run>>(shared_memory() + own, (down * columns) + further);
    });
    if (work.adds) {
      __syncwarp();
      release(ring.emptied());
      ring.advance();
    }
  }
}

/// The last warp's first thread loads. The others touch the maps only with what it has brought, so
/// it alone waits for the kernel before.
template <int rows, int columns, int resident>
__global__ void __launch_bounds__((2 * rows) + warp_threads, resident)
    stream_convolution(const __grid_constant__ TensorMaps maps, const Convolution work,
                       const Operands operands) {
  Ring<rows, columns> ring(work);
  if (threadIdx.x == 0) Ring<rows, columns>(work).set_up();
  __syncthreads();
  let_the_next_kernel_start();
  const int group_of_warps = __shfl_sync(~0U, thread_in_block() / (4 * warp_threads), 0);
  if (group_of_warps < rows / 64) {
    multiply_tiles(ring, work, operands, group_of_warps);
  } else if (is_elected()) {
    load_tiles(ring, work, operands, maps);
  }
}

template <std::size_t index = 0>
StreamingKernel kernel_from(std::size_t wanted) {
  if constexpr (index == tiles.size()) {
    return nullptr;
  } else {
    if constexpr (constexpr Tile tile = tiles[index]; tile.stages == 0) {
      if (index == wanted) return stream_convolution<tile.rows, tile.columns, tile.resident>;
    }
    return kernel_from<index + 1>(wanted);
  }
}

StreamingKernel streaming_kernel(std::size_t tile) { return kernel_from(tile); }

Kernel<Convolution> wgmma_kernel(std::size_t tile) {
  return convolution_kernel<Way::wgmma, ByWgmma>(tile);
}

}  // namespace kerngauge::dpu::gpu
