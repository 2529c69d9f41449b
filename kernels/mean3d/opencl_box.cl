// The box in one kernel, as cuda_box.cuh describes it.

#define IN_WORD (4 / VOXEL_BYTES)
#define WORDS ((WIDTH + 2 * HALO) / IN_WORD)
#define STRIPS ((HEIGHT + STRIP - 1) / STRIP)
#define LOADS (STRIP + 2 * RY)
#define PAIRED (RUN == 8 ? 2 : 1)
#define PITCH (WIDTH + 2 * HALO + (RUN == 8 ? 4 : 0))
#define KEPT (RZ > 0 ? 2 * RZ : 2)
typedef JOIN(SUM, 2) Pair;
typedef JOIN(SUM, 4) Quad;

// sums[i] is that of the terms from i to i + length - 1. The bounds must be constants to unroll.
#if VOXEL_BYTES < 4
#define WINDOW_SUMS(terms, length, sums, count)                       \
  sums[0] = 0;                                                        \
  UNROLL for (int i = 0; i < length; ++i) sums[0] += (terms)[i];      \
  UNROLL for (int i = 1; i < count; ++i) {                            \
    sums[i] = sums[i - 1] + (terms)[i + length - 1] - (terms)[i - 1]; \
  }
#else
#define WINDOW_SUMS(terms, length, sums, count)                \
  UNROLL for (int block = 0; block < count; block += length) { \
    SUM suffix = -0.0f, prefix = -0.0f;                        \
    UNROLL for (int i = length - 1; i >= 0; --i) {             \
      suffix += (terms)[block + i];                            \
      if (block + i < count) sums[block + i] = suffix;         \
    }                                                          \
    UNROLL for (int i = 1; i < length; ++i) {                  \
      if (block + i >= count) continue;                        \
      prefix += (terms)[block + length + i - 1];               \
      sums[block + i] += prefix;                               \
    }                                                          \
  }
#endif

INLINE void load_column(global const char* restrict column, uint pitch_bytes, int4 size, int top,
                        int z, uint* loaded) {
  const int first_row = clamp(z, 0, size.z - 1) * size.y;
  UNROLL for (int i = 0; i < LOADS; ++i) {
    int row = min(first_row + top + i, first_row + size.y - 1);
    if (i < RY) row = max(row, first_row);
    loaded[i] = *(global const uint*)(column + (ulong)(uint)row * pitch_bytes);
  }
}

/// `lanes` say which voxel of the word each of the columns takes, and so repeat the edge.
INLINE void sum_in_y(const uint* loaded, const int* lanes, local SUM* to) {
  SUM sums[IN_WORD][STRIP];
  UNROLL for (int k = 0; k < IN_WORD; ++k) {
    SUM terms[LOADS];
    UNROLL for (int i = 0; i < LOADS; ++i) {
#if defined(NVIDIA) && VOXEL_BYTES < 4
      const uint selector = VOXEL_BYTES == 1 ? 0x4440 + lanes[k] : 0x4410 + 0x22 * lanes[k];
      __asm__("prmt.b32 %0, %1, 0, %2;" : "=r"(terms[i]) : "r"(loaded[i]), "r"(selector));
#else
      terms[i] = term_in(loaded[i], lanes[k]);
#endif
    }
    WINDOW_SUMS(terms, (2 * RY + 1), sums[k], STRIP)
  }
  UNROLL for (int i = 0; i < STRIP; ++i) {
#if IN_WORD == 1
    to[i * PITCH] = sums[0][i];
#elif IN_WORD == 2
    *(local Pair*)(to + i * PITCH) = (Pair)(sums[0][i], sums[1][i]);
#else
    *(local Quad*)(to + i * PITCH) = (Quad)(sums[0][i], sums[1][i], sums[2][i], sums[3][i]);
#endif
  }
}

INLINE void sum_in_x(local const SUM* from, SUM* sums) {
  SUM terms[RUN + 2 * HALO];
  UNROLL for (int i = 0; i < RUN + 2 * HALO; i += 4) {
    const Quad quad = *(local const Quad*)(from + i);
    terms[i] = quad.x, terms[i + 1] = quad.y, terms[i + 2] = quad.z, terms[i + 3] = quad.w;
  }
  WINDOW_SUMS(terms + HALO - RX, (2 * RX + 1), sums, RUN)
}

/// last[k] is the sum of the last k + 1 slices. The two new ones become their windows' sums.
INLINE void sum_in_z(SUM* last, SUM* earlier, SUM* later) {
  if (RZ == 0) return;
  const SUM both = *earlier + *later, newest = *later;
  *earlier += last[KEPT - 1];
  *later = both + last[KEPT - 2];
  UNROLL for (int k = KEPT - 1; k >= 2; --k) last[k] = last[k - 2] + both;
  last[1] = both;
  last[0] = newest;
}

kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void march(
    global const VOXEL* restrict input, global VOXEL* restrict output, int4 size, int pitch,
    int columns, int slices, uint4 divider) {
  local Quad quads[2][STRIPS * STRIP][PITCH / 4];
  const int thread = get_local_id(0);
  const int4 origin = group_origin(columns, slices);
  const int end = min(origin.z + slices, size.z);

  const int word = thread % WORDS, strip = thread / WORDS % STRIPS, own = thread / WORDS / STRIPS;
  const int word_x = origin.x - HALO + word * IN_WORD, top = origin.y + strip * STRIP - RY;
  const int first_x = clamp(word_x, 0, size.x - 1) / IN_WORD * IN_WORD;
  global const char* const source = (global const char*)(input + first_x);
  int lanes[IN_WORD];
  UNROLL for (int k = 0; k < IN_WORD; ++k) lanes[k] = clamp(word_x + k, 0, size.x - 1) - first_x;

  const int column = thread / PAIRED % RUNS * RUN;
  const int first_row = thread / PAIRED / RUNS * PAIRED * ROWS + thread % PAIRED;
  const long slice = (long)pitch * size.y;

  uint loaded[LOADS];
  SUM last[ROWS][RUN][KEPT];
  UNROLL for (int i = 0; i < ROWS * RUN * KEPT; ++i)
      last[i / KEPT / RUN][i / KEPT % RUN][i % KEPT] = 0;
  if (own < 2) load_column(source, pitch * VOXEL_BYTES, size, top, origin.z - RZ + own, loaded);
  for (int z = origin.z - RZ; z < end + RZ; z += 2) {
    if (own < 2) {
      sum_in_y(loaded, lanes, (local SUM*)quads[own][strip * STRIP] + word * IN_WORD);
      load_column(source, pitch * VOXEL_BYTES, size, top, z + 2 + own, loaded);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int row = 0; row < ROWS; ++row) {
      const int in_tile = first_row + row * PAIRED, x = origin.x + column, y = origin.y + in_tile;
      SUM sums[2][RUN];
      sum_in_x((local SUM*)quads[0][in_tile] + column, sums[0]);
      sum_in_x((local SUM*)quads[1][in_tile] + column, sums[1]);
      UNROLL for (int i = 0; i < RUN; ++i) sum_in_z(last[row][i], &sums[0][i], &sums[1][i]);
      if (x >= size.x || y >= size.y) continue;
      UNROLL for (int step = 0; step < 2; ++step) {
        const int coming = z + step + AHEAD, done = z + step - RZ, at = y * pitch + x;
        if (AHEAD > 0 && coming >= 0 && coming < size.z) ask_cache_for(input + coming * slice + at);
        if (done < origin.z || done >= end) continue;
        UNROLL for (int i = 0; i < RUN; ++i) sums[step][i] = divided(sums[step][i], divider);
        store_run(sums[step], output + done * slice + at);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
