// The box in one kernel. A block owns a tile and marches through z, SLICES at a step. First its
// threads sum 32-bit columns in y, into shared memory. Then each sums its own run of
// voxels in x, and in z in registers.

#define IN_WORD (4 / INPUT_BYTES)
#define WORDS ((WIDTH + 2 * HALO) / IN_WORD)
#define COLUMNS (WORDS * SLICES)
#define LOADS (HEIGHT + 2 * RY)

/// A column of one word's width, in one slice of a step.
typedef struct {
  int slice, top, x, place, word;
  int voxels[IN_WORD];  // Which of the word's each column takes, so that the edge repeats.
} Column;

INLINE Column column_of(uint index, int left, int top, Layout layout) {
  const int word = index % WORDS, x = left - HALO + word * IN_WORD;
  Column column;
  column.slice = index / WORDS;
  column.top = top - RY;
  column.x = clamp(x, 0, layout.width - 1) / IN_WORD * IN_WORD;
  column.place = column.slice * HEIGHT * PITCH;
  column.word = word;
  UNROLL for (int k = 0; k < IN_WORD; ++k) column.voxels[k] =
      clamp(x + k, 0, layout.width - 1) - column.x;
  return column;
}

INLINE void load_column(GLOBAL const INPUT* RESTRICT input, Column column, int z, bool is_inside,
                        Layout layout, uint* loaded) {
  const long slice = clamp(z + column.slice, 0, layout.depth - 1);
  GLOBAL const uint* const words =
      (GLOBAL const uint*)(input + slice * (layout.pitch * layout.height) + column.x);
  const int pitch = layout.pitch / IN_WORD, top = forgotten(column.top);
  if (is_inside) {
    UNROLL for (int i = 0; i < LOADS; ++i) loaded[i] = (words + top * pitch)[i * pitch];
    keep_apart();
    return;
  }
  UNROLL for (int i = 0; i < LOADS; ++i) {
    const int row = min(i < RY ? max(top + i, 0) : top + i, layout.height - 1);
    loaded[i] = *(GLOBAL const uint*)stepped(words, row, 4 * pitch);
  }
}

#if INPUT_BYTES == 1
/// Two of a word's bytes, in the halves of another.
INLINE uint spread(uint word, int low, int high) {
#if NVIDIA
  PTX("prmt.b32 %0, %0, 0, %1;" : "+r"(word) : "r"(0x4040 + low + (high << 8)));
  return word;
#else
  return (word >> (8 * low) & 255) | (word >> (8 * high) & 255) << 16;
#endif
}
#endif

/// Adds the word's voxels with a sign. The sums of bytes are kept in pairs.
INLINE uint plus_word(uint sum, uint word, Column column, int k, int sign) {
#if INPUT_BYTES == 1
  return sum + sign * spread(word, column.voxels[2 * k], column.voxels[2 * k + 1]);
#else
  return plus_halves(sum, word, sign * (1 - column.voxels[k]), sign * column.voxels[k]);
#endif
}

INLINE void sum_in_y(const uint* loaded, Column column, LOCAL Quad* tile) {
#if IS_FLOAT
  SUM terms[LOADS], sums[HEIGHT];
  UNROLL for (int i = 0; i < LOADS; ++i) terms[i] = as_term(as_float(loaded[i]));
  WINDOW_SUMS(terms, 2 * RY + 1, sums, HEIGHT)
  UNROLL for (int i = 0; i < HEIGHT;
              ++i)((LOCAL SUM*)(tile + column.place + i * PITCH))[column.word] = sums[i];
#else
  uint sums[2] = {0};
  UNROLL for (int i = 0; i < LOADS; ++i) {
    UNROLL for (int k = 0; k < 2; ++k) {
      if (i > 2 * RY) sums[k] = plus_word(sums[k], loaded[i - 2 * RY - 1], column, k, -1);
      sums[k] = plus_word(sums[k], loaded[i], column, k, 1);
    }
    const uint2 pair = {sums[0], sums[1]};
    if (i >= 2 * RY)
      ((LOCAL uint2*)(tile + column.place + (i - 2 * RY) * PITCH))[column.word] = pair;
  }
#endif
}

/// A step of one run. It stores the means of the first `wanted` slices.
INLINE void finish_run(LOCAL const Quad* from, SUM (*last)[KEPT], int wanted, GLOBAL OUTPUT* to,
                       long slice) {
  SUM groups[RUN][GROUP], prefixes[RUN];
  UNROLL for (int j = 0; j < SLICES; ++j) {
    SUM sums[RUN];
    uint means[RUN];
    sum_in_x(from + j * HEIGHT * PITCH, sums);
    UNROLL for (int i = 0; i < RUN; ++i) {
      means[i] = box_mean(window_ending(last[i], sums[i], j % GROUP, groups[i], &prefixes[i]));
    }
    if (j < wanted) store_run(means, to + j * slice);
  }
}

/// Each thread asks for one of the cache lines that the tile has in a step.
#define LINES ((WIDTH * INPUT_BYTES + 127) / 128)
INLINE void ask_for_step(GLOBAL const INPUT* input, int left, int top, int z, int end,
                         Layout layout) {
  UNROLL for (int first = 0; first < LINES * HEIGHT * SLICES; first += THREADS) {
    const uint line = first + THREAD;
    const int x = left + line % LINES * (128 / INPUT_BYTES), y = top + line / LINES % HEIGHT;
    const int step = line / (LINES * HEIGHT), in_step = y * layout.pitch + x;
    if (step < SLICES && x < layout.width && y < layout.height && (uint)(z + step) < (uint)end) {
      ask_cache_for(stepped(input + in_step, z + step, layout.pitch * layout.height * INPUT_BYTES));
    }
  }
}

// NVIDIA's OpenCL does not unroll a loop this long, and would then move all that a thread carries.
#define TURN(index, step)   \
  {                         \
    const int turn = index; \
    if (turn < TURNS) step  \
  }
#if TURNS == 1
#define EACH_TURN(step) TURN(0, step)
#elif TURNS <= 7
#define EACH_TURN(step) \
  TURN(0, step) TURN(1, step) TURN(2, step) TURN(3, step) TURN(4, step) TURN(5, step) TURN(6, step)
#endif

KERNEL(THREADS, BLOCKS) march(ARGUMENTS) {
  SHARED Quad tile[SLICES * HEIGHT * PITCH];
  const Layout layout = layout_of(given);
  const uint across = (layout.width + WIDTH - 1) / WIDTH,
             down = (layout.height + HEIGHT - 1) / HEIGHT;
  const int left = BLOCK % across * WIDTH, top = BLOCK / across % down * HEIGHT;
  const int front = BLOCK / (across * down) * range.piece,
            back = min(front + range.piece, layout.depth);
  const bool is_inside = top >= RY && top + HEIGHT + RY <= layout.height;
  const long slice = layout.pitch * layout.height;

  const int row = row_of_task(THREAD), x = left + column_of_task(THREAD), y = top + row;
  // A thread with no run only stores nothing. If it passed over its sums, they could not move on
  // for free.
  const int own_back = row < HEIGHT && x < layout.width && y < layout.height ? back : 0;
  const uint place = forgotten(min(row, HEIGHT - 1) * PITCH + column_of_task(THREAD) / IN_QUAD);
  SUM last[RUN][KEPT];
  UNROLL for (int i = 0; i < RUN * KEPT; ++i) last[i / KEPT][i % KEPT] = 0;

  // Before the volume its first slice repeats, and a deep window is filled with that at once.
  const bool fills_window = RZ > SLICES && front < RZ;
  // The first means are those of the start of a step.
  const int start =
      front + RZ - ((fills_window ? front + RZ : SPAN) + SLICES - 1) / SLICES * SLICES;
  output += (start - RZ) * slice + y * layout.pitch + x;
  uint loaded[LOADS];
  const Column column = column_of(THREAD, left, top, layout);
  if (THREAD < COLUMNS) load_column(input, column, start, is_inside, layout, loaded);
#if RZ > SLICES  // PoCL crashes on these barriers if they stand in a branch.
  if (fills_window && THREAD < COLUMNS) sum_in_y(loaded, column, tile);
  BARRIER();
  if (fills_window) {
    SUM sums[RUN];
    sum_in_x(tile + place, sums);
    UNROLL for (int i = 0; i < RUN; ++i) fill_window(last[i], sums[i]);
  }
  BARRIER();
#endif
  for (int z = start; z < back + RZ;) {
    EACH_TURN({
      // Beyond the volume, the tile already has the sums of the slice that repeats.
      if (THREAD < COLUMNS) {
        if (z == start || (z + SLICES > 1 && z - SLICES < layout.depth - 1)) {
          sum_in_y(loaded, column, tile);
        }
        if (z + SLICES < back + RZ) {
          load_column(input, column, z + SLICES, is_inside, layout, loaded);
        }
      }
      ask_for_step(input, left, top, z + AHEAD, min(back + RZ, layout.depth), layout);
      BARRIER();
      const int done = z - RZ;
      finish_run(tile + place, last, done < front ? 0 : own_back - done, output, slice);
      output += SLICES * slice;
      z += SLICES;
      if (turn + 1 < TURNS && z >= back + RZ) return;
      BARRIER();
    })
  }
}
