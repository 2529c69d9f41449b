// The instructions of compute capability 9.0 that its convolution needs: wgmma, the copy engine and
// its barriers.
#pragma once

#include "kernels/dpu/cuda/tensor_cores.cuh"

namespace kerngauge::dpu::gpu {

/// True in one thread of the warp. The compiler then knows that its values are the warp's.
__device__ inline bool is_elected() {
  unsigned elected = 0;  // NOLINT(misc-const-correctness)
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
__device__ void start_multiply_add(int (&sums)[count], std::uint64_t left, std::uint64_t right) {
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
  }
}

/// Keeps the compiler from moving a use of the registers across this point. It does not know that
/// wgmma goes on using them after it has been issued.
template <int count>
__device__ void pin(int (&sums)[count]) {
#pragma unroll
  for (int i = 0; i < count;
       ++i)  // NOLINT(modernize-loop-convert): nvcc would keep them in memory.
    asm volatile("" : "+r"(sums[i])::"memory");
}

__device__ inline void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ inline void end_group_of_products() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/// But for so many of the latest groups.
template <int unfinished>
__device__ void wait_for_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(unfinished) : "memory");
}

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

__device__ inline void copy_bytes(unsigned to, const std::int8_t* from, int bytes,
                                  Barrier arrived) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(to),
      "l"(from), "r"(bytes), "r"(arrived.address)
      : "memory");
}

__device__ inline void copy_rows(unsigned to, const CUtensorMap& map, int channel, int row,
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
__device__ inline void copy_taps(unsigned to, const CUtensorMap& map, int channel, Corner corner,
                                 int across, int down, Barrier arrived) {
  asm volatile(
      "cp.async.bulk.tensor.4d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes [%0], "
      "[%1, {%2, %3, %4, %5}], [%6], {%7, %8};" ::"r"(to),
      "l"(&map), "r"(channel), "r"(corner.x), "r"(corner.y), "r"(corner.frame),
      "r"(arrived.address), "h"(static_cast<std::uint16_t>(across)),
      "h"(static_cast<std::uint16_t>(down))
      : "memory");
}

__device__ inline void prefetch(const CUtensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

}  // namespace kerngauge::dpu::gpu
