// The ellipsoid in one kernel. Disc d is its cut at d slices from the centre. A thread marches
// through z with ROWS runs of voxels, and a slice's discs go to the slices around it, which gather
// their sums in registers. There is no shared memory and no barrier: all is read through the cache.
// The host defines RECIPE, the steps that make the discs: as nested loops, they are more than a
// compiler will unroll.

#define KEPT (RZ > 0 ? 2 * RZ : 1)
#define RUNS (WIDTH / RUN)
#define LINE (RUN + 2 * RX)
#define IN_WORD (4 / INPUT_BYTES)
// The words of one load. The input lies so that a line starts on such a vector.
#if RUN >= 4 * IN_WORD
#define VECTOR 4
#elif RUN == 2 * IN_WORD
#define VECTOR 2
#else
#define VECTOR 1
#endif
#define VECTORS ((LINE + VECTOR * IN_WORD - 1) / (VECTOR * IN_WORD))

INLINE SUM plus_voxel(SUM sum, uint word, int k) {
#if IS_FLOAT
  return sum + as_term(as_float(word));
#elif INPUT_BYTES == 2
  return plus_halves(sum, word, 1 - k, k);
#elif NVIDIA >= 61
  PTX("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(word), "r"(1u << (8 * k)));
  return sum;
#else
  return sum + (uchar)(word >> (8 * k));
#endif
}

INLINE void add_row(GLOBAL const INPUT* RESTRICT start, SUM* columns) {
  uint words[VECTOR * VECTORS];
  UNROLL for (int v = 0; v < VECTORS; ++v) {
#if VECTOR == 1
    words[v] = ((GLOBAL const uint*)start)[v];
#else
    const JOIN(uint, VECTOR) loaded = ((GLOBAL const JOIN(uint, VECTOR)*)start)[v];
    words[VECTOR * v] = loaded.x, words[VECTOR * v + 1] = loaded.y;
#if VECTOR == 4
    words[4 * v + 2] = loaded.z, words[4 * v + 3] = loaded.w;
#endif
#endif
  }
  UNROLL for (int i = 0; i < LINE; ++i) {
    columns[i] = plus_voxel(columns[i], words[i / IN_WORD], i % IN_WORD);
  }
}

/// Columns grow in y, and each disc takes them when they have its height.
INLINE void sum_discs(GLOBAL const INPUT* RESTRICT centre, int pitch, SUM (*discs)[RZ + 1][RUN]) {
  SUM columns[ROWS][LINE];
  UNROLL for (int i = 0; i < ROWS * LINE; ++i) columns[i / LINE][i % LINE] = NOTHING;
  UNROLL for (int i = 0; i < ROWS * (RZ + 1) * RUN; ++i) {
    discs[i / RUN / (RZ + 1)][i / RUN % (RZ + 1)][i % RUN] = NOTHING;
  }
#define GROW(height)                                                        \
  UNROLL for (int row = 0; row < ROWS; ++row) {                             \
    add_row(centre + (row - height) * pitch, columns[row]);                 \
    if (height > 0) add_row(centre + (row + height) * pitch, columns[row]); \
  }
#define TAKE(d, dx)                                                    \
  UNROLL for (int i = 0; i < ROWS * RUN; ++i) {                        \
    const SUM* const own = &columns[i / RUN][RX + i % RUN];            \
    discs[i / RUN][d][i % RUN] += dx == 0 ? *own : own[-dx] + own[dx]; \
  }
  RECIPE
}

/// pending[k] is the sum so far of the slice that is finished k + 1 steps on.
INLINE void advance(SUM (*discs)[RUN], SUM (*pending)[RUN], SUM* finished) {
  UNROLL for (int i = 0; i < RUN; ++i) {
    finished[i] = RZ > 0 ? pending[0][i] + discs[RZ][i] : discs[0][i];
    UNROLL for (int k = 1; k < 2 * RZ; ++k) {
      pending[k - 1][i] = plus(pending[k][i], discs[k < RZ ? RZ - k : k - RZ][i]);
    }
    pending[KEPT - 1][i] = discs[RZ][i];
  }
}

// As in window.hpp. The table is that of `ellipsoid_run_counts`.
INLINE int classes_along(int size, int radius) { return min(size, 2 * radius + 1); }
INLINE int class_of(int at, int size, int radius) {
  return max(min(at, radius), at - size + classes_along(size, radius));
}

INLINE void load_dividers(GLOBAL const uint* RESTRICT table, int x, int y, int z, Layout layout,
                          uint (*dividers)[RUN]) {
  const int runs = (layout.width + RUN - 1) / RUN, radius_in_runs = (RX + RUN - 1) / RUN + 1;
  // It is seldom needed, so none of this is to be kept in registers.
  x = forgotten(x), y = forgotten(y);
  UNROLL for (int row = 0; row < ROWS; ++row) {
    const int kind = class_of(z, layout.depth, RZ) * classes_along(layout.height, RY) +
                     class_of(min(y + row, layout.height - 1), layout.height, RY);
    const int run =
        kind * classes_along(runs, radius_in_runs) + class_of(x / RUN, runs, radius_in_runs);
    UNROLL for (int i = 0; i < RUN; i += 4) {
      const uint4 quad = *(GLOBAL const uint4*)(table + run * RUN + i);
      uint* const to = dividers[row] + i;
      to[0] = quad.x, to[1] = quad.y, to[2] = quad.z, to[3] = quad.w;
    }
  }
}

/// A divider is a count of voxels, or 2^SHIFT over it.
INLINE uint rounded_mean(SUM sum, uint divider) {
#if IS_FLOAT
  return as_uint(quotient(sum, as_float(divider), reciprocal(as_float(divider))) * HEADROOM);
#elif defined(SHIFT)
  return ((ulong)sum * divider + (1UL << (SHIFT - 1))) >> SHIFT;
#else
  return (sum + divider / 2) / divider;
#endif
}

KERNEL(THREADS, BLOCKS) march(ARGUMENTS) {
  const Layout layout = layout_of(given);
  const uint across = (layout.width + WIDTH - 1) / WIDTH,
             down = (layout.height + HEIGHT - 1) / HEIGHT;
  const int x = BLOCK % across * WIDTH + THREAD % RUNS * RUN, in_tile = THREAD / RUNS * ROWS;
  const int y = BLOCK / across % down * HEIGHT + in_tile;
  if (x >= layout.width || y >= layout.height || in_tile >= HEIGHT) return;
  const int front = BLOCK / (across * down) * range.piece,
            end = min(front + range.piece, layout.depth);
  const long slice = layout.pitch * layout.rows, output_slice = layout.output_pitch * layout.height;
  const int start = max(front - RZ, 0);
  GLOBAL const INPUT* const zeros =
      input + layout.start + layout.depth * slice + x - RX + RY * layout.pitch;
  input += layout.start + start * slice + y * layout.pitch + x - RX;
  output += (start - RZ) * output_slice + y * layout.output_pitch + x;

  SUM pending[ROWS][KEPT][RUN];
  uint dividers[ROWS][RUN];
  UNROLL for (int i = 0; i < ROWS * KEPT * RUN; ++i)
      pending[i / RUN / KEPT][i / RUN % KEPT][i % RUN] = 0;
  for (int z = start; z < end + RZ; ++z, input += slice, output += output_slice) {
    const int done = z - RZ;
    if (done == front || (done > front && (done <= RZ || z >= layout.depth))) {
      load_dividers(table, x, y, done, layout, dividers);
    }
    if (x * INPUT_BYTES % 128 < RUN * INPUT_BYTES && z + AHEAD < min(end + RZ, layout.depth)) {
      UNROLL for (int row = 0; row < ROWS; ++row)
          ask_cache_for(input + AHEAD * slice + row * layout.pitch);
    }
    SUM discs[ROWS][RZ + 1][RUN];
    sum_discs(z < layout.depth ? input : zeros, layout.pitch, discs);
    UNROLL for (int row = 0; row < ROWS; ++row) {
      SUM sums[RUN];
      advance(discs[row], pending[row], sums);
      if (done < front || y + row >= layout.height) continue;
      uint means[RUN];
      UNROLL for (int i = 0; i < RUN; ++i) means[i] = rounded_mean(sums[i], dividers[row][i]);
      store_run(means, output + row * layout.output_pitch);
    }
  }
}
