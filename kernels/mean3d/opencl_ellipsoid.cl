// The ellipsoid in one kernel, as cuda_sphere.cuh describes it. The host also defines RECIPE, the
// steps that make its discs: as nested loops, they are more than a compiler will unroll.

#define KEPT (RZ > 0 ? 2 * RZ : 1)
#define LINE (RUN + 2 * HALO)
// Adding it costs nothing, which a float's positive zero would.
#define NOTHING (VOXEL_BYTES == 4 ? (SUM)(-0.0f) : (SUM)0)

/// Of 4 or 8 voxels, and at most 16 bytes.
INLINE void add_voxels(global const VOXEL* restrict from, int count, SUM* sums) {
  uint4 loaded = 0;
  if (count * VOXEL_BYTES == 4) loaded.x = *(global const uint*)from;
  if (count * VOXEL_BYTES == 8) loaded.xy = *(global const uint2*)from;
  if (count * VOXEL_BYTES == 16) loaded = *(global const uint4*)from;
  const uint words[4] = {loaded.x, loaded.y, loaded.z, loaded.w};
  UNROLL for (int i = 0; i < RUN; ++i) {
    if (i < count) sums[i] += term_in(words[i * VOXEL_BYTES / 4], i % (4 / VOXEL_BYTES));
  }
}

INLINE void add_row(global const VOXEL* restrict start, SUM* line) {
  add_voxels(start, RUN, line + HALO);
  UNROLL for (int at = 0; at < HALO; at += 4) {
    add_voxels(start - HALO + at, 4, line + at);
    add_voxels(start + RUN + at, 4, line + HALO + RUN + at);
  }
}

INLINE void add_both_sides(const SUM* columns, int dx, SUM* disc) {
  UNROLL for (int i = 0; i < RUN; ++i) disc[i] +=
      dx == 0 ? columns[i] : columns[i - dx] + columns[i + dx];
}

/// Columns grow in y, and each disc takes them when they have its height.
INLINE void sum_discs(global const VOXEL* restrict centre, int pitch, SUM (*discs)[RUN]) {
  SUM columns[LINE];
  UNROLL for (int i = 0; i < LINE; ++i) columns[i] = NOTHING;
  UNROLL for (int i = 0; i < (RZ + 1) * RUN; ++i) discs[i / RUN][i % RUN] = NOTHING;
#define GROW(height)                         \
  add_row(centre - height * pitch, columns); \
  if (height > 0) add_row(centre + height * pitch, columns);
#define TAKE(d, dx) add_both_sides(columns + HALO, dx, discs[d]);
  RECIPE
}

/// pending[k] is the sum so far of the slice that is finished k + 1 steps on.
INLINE void advance(SUM (*discs)[RUN], SUM (*pending)[RUN], SUM* finished) {
  UNROLL for (int i = 0; i < RUN; ++i) {
    finished[i] = RZ > 0 ? pending[0][i] + discs[RZ][i] : discs[0][i];
    UNROLL for (int k = 1; k < 2 * RZ; ++k) {
      pending[k - 1][i] = pending[k][i] + discs[k < RZ ? RZ - k : k - RZ][i];
    }
    pending[KEPT - 1][i] = discs[RZ][i];
  }
}

/// As RunClasses in window.hpp.
INLINE int first_divider(int x, int y, int z, int4 size) {
  const int4 at = (int4)(x / RUN, y, z, 0), extent = (int4)((size.x + RUN - 1) / RUN, size.yzw);
  const int4 radius = (int4)((RX + RUN - 1) / RUN + 1, RY, RZ, 0);
  const int4 classes = min(extent, 2 * radius + 1);
  const int4 index = max(min(at, radius), at - extent + classes);
  return ((index.z * classes.y + index.y) * classes.x + index.x) * RUN;
}

kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void march(
    global const VOXEL* restrict input, global VOXEL* restrict output, int4 size, int output_pitch,
    int columns, int slices, uint4 whole, global const uint4* restrict dividers, int start,
    int pitch, int rows) {
  const int thread = get_local_id(0);
  const int4 origin = group_origin(columns, slices);
  const int x = origin.x + thread % RUNS * RUN, y = origin.y + thread / RUNS;
  if (x >= size.x || y >= size.y) return;
  const int end = min(origin.z + slices, size.z);
  const long input_slice = (long)pitch * rows, output_slice = (long)output_pitch * size.y;
  global const VOXEL* const zeros = input + (start + x - 2 * pitch);
  input += start + y * pitch + x;
  output += y * output_pitch + x;
  const bool uncut = x >= RX && x + RUN + RX <= size.x && y >= RY && y + RY < size.y;

  SUM pending[KEPT][RUN];
  UNROLL for (int i = 0; i < KEPT * RUN; ++i) pending[i / RUN][i % RUN] = 0;
  for (int z = max(origin.z - RZ, 0); z < end + RZ; ++z) {
    const bool inside = z < size.z;
    SUM discs[RZ + 1][RUN], sums[RUN];
    sum_discs(inside ? input + z * input_slice : zeros, inside ? pitch : 0, discs);
    advance(discs, pending, sums);
    if (z + AHEAD < size.z) ask_cache_for(input + (z + AHEAD) * input_slice);
    const int done = z - RZ;
    if (done < origin.z) continue;
    if (uncut && done >= RZ && inside) {
      UNROLL for (int i = 0; i < RUN; ++i) sums[i] = divided(sums[i], whole);
    } else {
      global const uint4* const own = dividers + first_divider(x, y, done, size);
      UNROLL for (int i = 0; i < RUN; ++i) sums[i] = divided(sums[i], own[i]);
    }
    store_run(sums, output + done * output_slice);
  }
}
