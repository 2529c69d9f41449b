// Convolutions with wgmma, in which four warps multiply 64 rows by the columns, both from shared
// memory. This file alone is compiled for sm_90a, whatever the build's targets.
#include "kernels/dpu/cuda/tensor_cores.cuh"

namespace kerngauge::dpu::gpu {
namespace {

/// Of a matrix in lines of 128 bytes with swizzled pieces: its address, 1 for a step that such a
/// matrix does not use, and the step to the next eight lines, all in pieces; and that swizzle.
__device__ std::uint64_t descriptor_of(const std::int8_t* lines) {
  constexpr std::uint64_t to_next_eight = 8 * line_bytes / piece, swizzled_by_128 = 1;
  return ((shared_address(lines) & 0x3FFFFU) / piece) | (1U << 16U) | (to_next_eight << 32U) |
         (swizzled_by_128 << 62U);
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

Kernel<Convolution> wgmma_kernel(std::size_t tile) {
  return convolution_kernel<Way::wgmma, ByWgmma>(tile);
}

}  // namespace kerngauge::dpu::gpu
