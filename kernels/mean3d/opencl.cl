// What stands before each of the other .cl files; sums.hpp gives the reasons. The host defines
// VOXEL, VOXEL_BYTES, SUM, SUM_BYTES, IS_BOX and HEADROOM.

#if VOXEL_BYTES == 4 && SUM_BYTES == 8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define UNROLL _Pragma("unroll")
#define INLINE static inline __attribute__((always_inline))

// A divider is the first words of a Divider.
#if VOXEL_BYTES == 4 && SUM_BYTES == 4
#define AS_TERM(value) ((value) * (1.0f / HEADROOM))
INLINE float divided(float sum, uint4 divider) {
  const float estimate = sum * as_float(divider.y);
  const float remainder = fmin(fma(-estimate, as_float(divider.x), sum), 0x1p127f);
  return fma(remainder, as_float(divider.y), estimate) * HEADROOM;
}
INLINE float mean_of(float sum, float count) {
  return divided(sum, (uint4)(as_uint(count), as_uint(1 / count), 0, 0));
}
#else
#define AS_TERM(value) ((SUM)(value))
INLINE uint divided(uint sum, uint4 divider) {
  return mul_hi(sum + divider.z, divider.x) >> divider.y;
}
INLINE VOXEL mean_of(SUM sum, SUM count) {
  return (sum + (IS_BOX || VOXEL_BYTES == 4 ? 0 : count / 2)) / count;
}
#endif

// The rest is for the marching kernels, for which the host also defines RX, RY, RZ and the tiling.
#ifdef RUN
#define HALO ((RX + 3) / 4 * 4)
#define RUNS (WIDTH / RUN)
#define THREADS (RUNS * (HEIGHT / ROWS))

INLINE void ask_cache_for(global const VOXEL* address) {
#ifdef NVIDIA  // Its compiler ignores prefetch().
  __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(address));
#else
  prefetch(address, 1);
#endif
}

/// With one instruction where it can, which vstore4 and vstore8 do not use.
INLINE void store_run(const SUM* means, global VOXEL* to) {
#if VOXEL_BYTES == 4
  UNROLL for (int i = 0; i < RUN; i += 4) {
    *(global float4*)(to + i) = (float4)(means[i], means[i + 1], means[i + 2], means[i + 3]);
  }
#else
  uint words[4] = {0};
  UNROLL for (int i = 0; i < RUN; ++i) {
    words[i * VOXEL_BYTES / 4] += means[i] << (i * VOXEL_BYTES % 4 * 8);
  }
  if (RUN * VOXEL_BYTES == 4) *(global uint*)to = words[0];
  if (RUN * VOXEL_BYTES == 8) *(global uint2*)to = (uint2)(words[0], words[1]);
  if (RUN * VOXEL_BYTES == 16) *(global uint4*)to = (uint4)(words[0], words[1], words[2], words[3]);
#endif
}

/// The voxel k of a 32-bit word, as a term.
INLINE SUM term_in(uint word, int k) {
#if VOXEL_BYTES == 4
  return AS_TERM(as_float(word));
#else
  return (word >> (8 * VOXEL_BYTES * k)) & ((1u << (8 * VOXEL_BYTES)) - 1);
#endif
}

/// The first voxel of this work-group's part of the volume.
INLINE int4 group_origin(int columns, int slices) {
  const int tile = get_group_id(0);
  return (int4)(tile % columns * WIDTH, tile / columns * HEIGHT, get_group_id(1) * slices, 0);
}
#endif
