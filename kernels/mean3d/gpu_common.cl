// What stands before each kernel of `tuned` on a GPU. gpu_plan.cpp defines the capitals: the types
// INPUT, SUM, TOTAL (of a whole window) and OUTPUT with their _BYTES, the radii, and the tiling.

#if IS_FLOAT && TOTAL_BYTES == 8 && !defined(__CUDACC__)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// As in gpu_plan.hpp.
typedef struct {
  int width, height, depth, pitch, rows, start, output_pitch;
} Layout;
typedef struct {
  int front, back, top, bottom, piece;
} Range;

#define ARGUMENTS                                                     \
  GLOBAL const INPUT *RESTRICT input, GLOBAL OUTPUT *RESTRICT output, \
      GLOBAL const uint *RESTRICT table, Layout given, Range range

/// As constants, its offsets become part of the instructions.
INLINE Layout layout_of(Layout given) {
#ifdef LAYOUT
  const Layout known = {LAYOUT};
  return known;
#else
  return given;
#endif
}

#if IS_FLOAT
// Adding it costs nothing, which a positive zero would.
#define NOTHING (-0.0f)
#else
#define NOTHING 0
#endif

INLINE SUM as_term(INPUT value) {
#if IS_FLOAT && TOTAL_BYTES == 4 && !FROM_SCRATCH
  return value * (1.0f / HEADROOM);
#else
  return value;
#endif
}

// Only where voxels are stored in runs: ptxas converts a float's result that is stored as a byte.
#if NVIDIA && defined(RUN)
#define USES_DENORMALS 1
#else
#define USES_DENORMALS 0
#endif

/// Below 2^24, an integer's bits are those of a float that is that many of the smallest denormal,
/// so a float addition is exact. It has a pipe of its own, and the integer pipes are full.
#if USES_DENORMALS && SMALL_SUMS
INLINE uint plus(uint a, uint b) {
  uint sum;
  PTX("add.rn.f32 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
  return sum;
}
INLINE uint minus(uint a, uint b) {
  uint difference;
  PTX("sub.rn.f32 %0, %1, %2;" : "=r"(difference) : "r"(a), "r"(b));
  return difference;
}
#else
INLINE SUM plus(SUM a, SUM b) { return a + b; }
INLINE SUM minus(SUM a, SUM b) { return a - b; }
#endif

/// Adds the halves of a word, each with a weight of -1, 0 or 1.
INLINE uint plus_halves(uint sum, uint word, int low, int high) {
#if NVIDIA >= 61
  PTX("dp2a.lo.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(word),
      "r"((low & 255) | (high & 255) << 8));
  return sum;
#else
  return sum + low * (word & 0xFFFF) + high * (word >> 16);
#endif
}

#ifdef RUN
/// With as few instructions as there can be, which vstore4 and vstore8 do not use.
INLINE void store_run(const uint* means, GLOBAL OUTPUT* to) {
  uint words[RUN + 3] = {0};
  UNROLL for (int i = 0; i < RUN; ++i) {
    words[i * OUTPUT_BYTES / 4] += means[i] << (i * OUTPUT_BYTES % 4 * 8);
  }
  const uint2 pair = {words[0], words[1]};
  if (RUN * OUTPUT_BYTES == 4) *(GLOBAL uint*)to = words[0];
  if (RUN * OUTPUT_BYTES == 8) *(GLOBAL uint2*)to = pair;
  UNROLL for (int i = 0; i + 4 <= RUN * OUTPUT_BYTES / 4; i += 4) {
    const uint4 quad = {words[i], words[i + 1], words[i + 2], words[i + 3]};
    ((GLOBAL uint4*)to)[i / 4] = quad;
  }
}
#endif
