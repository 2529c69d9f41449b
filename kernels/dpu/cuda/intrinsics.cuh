// The instructions that the kernels need beyond C++, each with what stands in for it on older GPUs.
// The kernels' own headers use nothing else of CUDA, so that tests can run them on the processor.
#pragma once

#include <cstdint>

namespace kerngauge::dpu::gpu {

/// The sum plus the products of four signed bytes with four others.
__device__ inline int dot(unsigned one, unsigned other, int sum) {
#if __CUDA_ARCH__ >= 610
  return __dp4a(static_cast<int>(one), static_cast<int>(other), sum);
#else
  for (unsigned i = 0; i < 32; i += 8)
    sum += static_cast<std::int8_t>(one >> i) * static_cast<std::int8_t>(other >> i);
  return sum;
#endif
}

/// The same, where the others are unsigned.
__device__ inline int dot_unsigned(unsigned one, unsigned other, int sum) {
#if __CUDA_ARCH__ >= 610
  asm("dp4a.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(one), "r"(other));
#else
  for (unsigned i = 0; i < 32; i += 8)
    sum += static_cast<std::int8_t>(one >> i) * static_cast<std::uint8_t>(other >> i);
#endif
  return sum;
}

/// Four numbers as saturated bytes.
__device__ inline unsigned packed(const int* values) {
  unsigned word = 0;
#if __CUDA_ARCH__ >= 750
  asm("cvt.pack.sat.s8.s32.b32 %0, %1, %2, 0;" : "=r"(word) : "r"(values[3]), "r"(values[2]));
  asm("cvt.pack.sat.s8.s32.b32 %0, %1, %2, %0;" : "+r"(word) : "r"(values[1]), "r"(values[0]));
#else
  for (int i = 3; i >= 0; --i)
    word = (word << 8U) | static_cast<std::uint8_t>(max(min(values[i], 127), -128));
#endif
  return word;
}

/// Two numbers as saturated halves.
__device__ inline unsigned packed_halves(int lower, int upper) {
#if __CUDA_ARCH__ >= 750
  unsigned word = 0;
  asm("cvt.pack.sat.s16.s32 %0, %1, %2;" : "=r"(word) : "r"(upper), "r"(lower));
  return word;
#else
  return __byte_perm(max(min(lower, INT16_MAX), INT16_MIN), max(min(upper, INT16_MAX), INT16_MIN),
                     0x5410);
#endif
}

/// The sum plus the products of two unsigned halves with the lower or the upper two signed bytes.
__device__ inline int dot_halves(unsigned halves, unsigned bytes, bool takes_upper, int sum) {
#if __CUDA_ARCH__ >= 610
  if (takes_upper) {
    asm("dp2a.hi.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(halves), "r"(bytes));
  } else {
    asm("dp2a.lo.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(halves), "r"(bytes));
  }
#else
  for (unsigned i = 0; i < 2; ++i)
    sum += static_cast<std::uint16_t>(halves >> (16 * i)) *
           static_cast<std::int8_t>(bytes >> ((takes_upper ? 16 : 0) + (8 * i)));
#endif
  return sum;
}

__device__ inline std::int8_t* shared_memory() {
  extern __shared__ __align__(1024) std::int8_t dynamic_shared[];
  return dynamic_shared;
}

__device__ inline unsigned shared_address(const void* place) {
  return static_cast<unsigned>(__cvta_generic_to_shared(place));
}

/// Starts to copy a piece to shared memory, or else zeros.
__device__ inline void start_copy(std::int8_t* to, const uint4* from, bool is_there = true) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)), "l"(from),
               "r"(is_there ? 16 : 0)
               : "memory");
#else
  *reinterpret_cast<uint4*>(to) = is_there ? *from : uint4{};
#endif
}

__device__ inline void end_group_of_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// For this thread's, but for so many of the latest groups.
template <int unfinished>
__device__ void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(unfinished) : "memory");
#endif
}

/// From compute capability 9.0 on, the next kernel can get ready while this one runs.
__device__ inline void let_the_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

__device__ inline void wait_for_the_kernel_before() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

__device__ inline std::uint64_t nanoseconds() {
  std::uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time)::"memory");
  return time;
}

}  // namespace kerngauge::dpu::gpu
