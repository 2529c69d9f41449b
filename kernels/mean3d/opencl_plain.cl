// The plain kernels. A work-item has one voxel, but in `convolve` it has IN_ITEM neighbours in x,
// which a processor's compiler makes a vector of. The host also defines VOXEL, VOXEL_BYTES, SUM,
// SUM_BYTES, IS_BOX and HEADROOM; sums.hpp gives the reasons.

#if VOXEL_BYTES == 4 && SUM_BYTES == 8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#if VOXEL_BYTES == 4 && SUM_BYTES == 4
#define AS_TERM(value) ((value) * (1.0f / HEADROOM))
INLINE float mean_of(float sum, float count) { return quotient(sum, count, 1 / count) * HEADROOM; }
#else
#define AS_TERM(value) ((SUM)(value))
INLINE VOXEL mean_of(SUM sum, SUM count) {
  return (sum + (IS_BOX || VOXEL_BYTES == 4 ? 0 : count / 2)) / count;
}
#endif

INLINE void add_taps(global const VOXEL* restrict row, global const SUM* restrict weights, int x,
                     int width, int reach, SUM* sums, SUM* counts) {
  SUM of_row[IN_ITEM] = {0};
  for (int dx = -reach; dx <= reach; ++dx) {
    const SUM weight = weights[dx + reach];
    if (!IS_BOX && weight == 0) continue;
    if (x + dx >= 0 && x + dx + IN_ITEM <= width) {
      UNROLL for (int i = 0; i < IN_ITEM; ++i) of_row[i] += weight * AS_TERM((row + x + dx)[i]);
      UNROLL for (int i = 0; i < IN_ITEM; ++i) counts[i] += weight;
      continue;
    }
    UNROLL for (int i = 0; i < IN_ITEM; ++i) {
      const int inside = clamp(x + dx + i, 0, width - 1);
      const bool counted = IS_BOX || inside == x + dx + i;
      of_row[i] += counted ? weight * AS_TERM(row[inside]) : 0;
      counts[i] += counted ? weight : 0;
    }
  }
  UNROLL for (int i = 0; i < IN_ITEM; ++i) sums[i] += of_row[i];
}

/// Rows and slices are summed apart, which keeps a float's rounding small.
kernel void convolve(global const VOXEL* restrict input, global const SUM* restrict weights,
                     global VOXEL* restrict output, int4 size, int4 reach, SUM box_count) {
  const int4 at = (int4)(get_global_id(0) * IN_ITEM, get_global_id(1), get_global_id(2), 0);
  if (at.x >= size.x) return;
  const int4 first = IS_BOX ? -reach : -min(reach, at);
  const int4 last = IS_BOX ? reach : min(reach, size - 1 - at);
  SUM sums[IN_ITEM] = {0}, counts[IN_ITEM] = {0};
  for (int dz = first.z; dz <= last.z; ++dz) {
    SUM of_slice[IN_ITEM] = {0};
    for (int dy = first.y; dy <= last.y; ++dy) {
      const long row =
          (long)clamp(at.z + dz, 0, size.z - 1) * size.y + clamp(at.y + dy, 0, size.y - 1);
      const long taps = (dz + reach.z) * (2 * reach.y + 1) + dy + reach.y;
      add_taps(input + row * size.x, weights + taps * (2 * reach.x + 1), at.x, size.x, reach.x,
               of_slice, counts);
    }
    UNROLL for (int i = 0; i < IN_ITEM; ++i) sums[i] += of_slice[i];
  }
  output += ((long)at.z * size.y + at.y) * size.x + at.x;
  UNROLL for (int i = 0; i < IN_ITEM; ++i) {
    if (at.x + i < size.x) output[i] = mean_of(sums[i], IS_BOX ? box_count : counts[i]);
  }
}

// Sums TERM(value) along one axis of `from`. Offsets beyond the reach all find an edge.
#define SUM_ALONG(TERM, index, centre, extent, stride)                                    \
  const int reach = min(radius, (extent) - 1);                                            \
  SUM sum = 0;                                                                            \
  for (int at = (centre) - reach; at <= (centre) + reach; ++at) {                         \
    sum += TERM(from[(index) + (clamp(at, 0, (extent) - 1) - (centre)) * (stride)]);      \
  }                                                                                       \
  if (radius > reach) {                                                                   \
    sum += (SUM)(radius - reach) * (TERM(from[(index) - (centre) * (stride)]) +           \
                                    TERM(from[(index) + (reach - (centre)) * (stride)])); \
  }

#define FIND_VOXEL                                                            \
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2); \
  if (x >= size.x) return;                                                    \
  const long slice = (long)size.x * size.y, index = z * slice + (long)y * size.x + x;

kernel void pass_z(global const VOXEL* restrict from, global SUM* restrict to, int4 size,
                   int radius) {
  FIND_VOXEL
  SUM_ALONG(AS_TERM, index, z, size.z, slice)
  to[index] = sum;
}

kernel void pass_y(global const SUM* restrict from, global SUM* restrict to, int4 size,
                   int radius) {
  FIND_VOXEL
  SUM_ALONG((SUM), index, y, size.y, (long)size.x)
  to[index] = sum;
}

kernel void pass_x(global const SUM* restrict from, global VOXEL* restrict to, int4 size,
                   int radius, SUM count) {
  FIND_VOXEL
  SUM_ALONG((SUM), index, x, size.x, 1)
  to[index] = mean_of(sum, count);
}
