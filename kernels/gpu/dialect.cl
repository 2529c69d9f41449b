// What lets one kernel compile both as OpenCL C 1.2 and as CUDA C++. Such a kernel uses the words
// defined here, and no vector literals or swizzles. On NVIDIA's GPUs, either compiler takes inline
// PTX, and NVIDIA is the compute capability times ten. The host defines THREADS, those of a block.

#define UNROLL _Pragma("unroll")
#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)

#ifdef __CUDACC__
#ifdef __CUDA_ARCH__
#define NVIDIA (__CUDA_ARCH__ / 10)
#else  // The pass for the host only parses the kernels.
#define NVIDIA 1
#endif
#define PTX asm
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define RESTRICT __restrict__
#define INLINE [[maybe_unused]] static __device__ __forceinline__
// Its most threads, and the blocks at once on a multiprocessor, limit its registers.
#ifdef __CUDACC_RTC__
#define KERNEL(threads, blocks) extern "C" __global__ void __launch_bounds__(threads, blocks)
#else
#define KERNEL(threads, blocks) __global__ void __launch_bounds__(threads, blocks)
#endif
#define BARRIER() __syncthreads()
#define THREAD ((int)threadIdx.x)
#define BLOCK blockIdx.x
#define ITEM (blockIdx.x * blockDim.x + threadIdx.x)

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;

INLINE int clamp(int value, int least, int most) { return min(max(value, least), most); }
INLINE int clz(int value) { return __clz(value); }
INLINE uint mul_hi(uint a, uint b) { return __umulhi(a, b); }
INLINE float as_float(uint bits) { return __uint_as_float(bits); }
INLINE uint as_uint(float value) { return __float_as_uint(value); }

#else
#define PTX __asm__
#define GLOBAL global
#define LOCAL local
#define SHARED local
#define RESTRICT restrict
#define INLINE static inline __attribute__((always_inline))
#define KERNEL(threads, blocks) kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define THREAD ((int)get_local_id(0))
#define BLOCK ((uint)get_group_id(0))
#define ITEM ((uint)get_global_id(0))
#ifndef NVIDIA
#define NVIDIA 0
#endif
#endif

/// Within a few units in the last place.
INLINE float reciprocal(float value) {
#if NVIDIA
  float inverse;
  PTX("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(value));
  return inverse;
#else
  return 1 / value;
#endif
}

/// As good as a correctly rounded division, which OpenCL does not promise, from an estimate of the
/// divisor's inverse. The remainder is NaN for an infinite dividend, and fmin drops that.
INLINE float quotient(float dividend, float divisor, float inverse) {
  const float estimate = dividend * inverse;
  return fma(fmin(fma(-estimate, divisor, dividend), 0x1p127f), inverse, estimate);
}

/// Gives the value back, but the compiler then knows nothing of it, and so keeps nothing that was
/// computed from it in registers.
INLINE uint forgotten(uint value) {
#if NVIDIA
  PTX volatile("" : "+r"(value));
#endif
  return value;
}

/// base + index * bytes. NVIDIA's compiler does not find the one instruction by itself.
INLINE GLOBAL const void* stepped(GLOBAL const void* base, uint index, uint bytes) {
#if NVIDIA
  ulong offset;
  PTX("mul.wide.u32 %0, %1, %2;" : "=l"(offset) : "r"(index), "r"(bytes));
#else
  const ulong offset = (ulong)index * bytes;
#endif
  return (GLOBAL const char*)base + offset;
}

/// At the end of a branch, it keeps the compiler from joining that branch's loads with the other's.
/// It would compute all their addresses first, each in two registers.
INLINE void keep_apart() {
#if NVIDIA
  PTX volatile("");
#endif
}

INLINE void ask_cache_for(GLOBAL const void* address) {
#if NVIDIA  // Its OpenCL ignores prefetch().
  PTX volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}
