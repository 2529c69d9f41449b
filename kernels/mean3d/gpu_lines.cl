// A box's sums along one AXIS, for any radius. Each thread marches along a line, CHUNK voxels at a
// step. With RUN defined, the axis is y, and a block also sums its rows in x.
// Offsets beyond REACH all find an edge, and BEYOND counts them.

#define ALONG(x, y, z) (AXIS == 'x' ? (x) : AXIS == 'y' ? (y) : (z))

/// Of a line, a thread reads the voxels from `first` to `last`.
typedef struct {
  GLOBAL const INPUT* RESTRICT start;
  long stride;
  int first, last;
} Line;

// With narrow integers kept as they are, NVIDIA's OpenCL takes up to 30% longer.
#if INPUT_BYTES < 4
typedef uint Loaded;
INLINE SUM term_of(Loaded value) { return value; }
#else
typedef INPUT Loaded;
INLINE SUM term_of(Loaded value) { return as_term(value); }
#endif

INLINE void load_chunk(Line line, int at, Loaded* loaded) {
  if (at >= line.first && at + CHUNK - 1 <= line.last) {
    GLOBAL const INPUT* RESTRICT const first = line.start + at * line.stride;
    UNROLL for (int j = 0; j < CHUNK; ++j) loaded[j] = first[j * line.stride];
    keep_apart();
    return;
  }
  UNROLL for (int j = 0; j < CHUNK; ++j) {
    const uint inside = clamp(at + j, line.first, line.last);
    loaded[j] = line.stride < (1 << 28)
                    ? *(GLOBAL const INPUT*)stepped(line.start, inside, line.stride * INPUT_BYTES)
                    : line.start[inside * line.stride];
  }
}

/// Neighbouring lines share their cache lines, so each thread asks for one of the chunk's voxels.
INLINE void ask_for_chunk(Line line, int at) {
  const uint turn = (uint)THREAD % (128 / INPUT_BYTES);
  at += turn;
  if (AXIS != 'x' && turn < CHUNK && at >= line.first && at <= line.last)
    ask_cache_for(line.start + at * line.stride);
}

#if SPAN == 2 * REACH
#define CARRIED KEPT
/// The windows that end with each of the terms.
INLINE void step_on(SUM* last, const SUM* terms, Line line, int at, SUM* windows) {
  SUM group[GROUP], prefix;
  UNROLL for (int j = 0; j < CHUNK; ++j) windows[j] =
      window_ending(last, terms[j], j % GROUP, group, &prefix);
}
#else
#define CARRIED (2 * REACH / CHUNK)
/// So long a window does not fit the registers, so the chunk that leaves is read again. Entry k of
/// `middles` gathers what lies between the two chunks k steps on.
INLINE void step_on(SUM* middles, const SUM* terms, Line line, int at, SUM* windows) {
  Loaded leaving[CHUNK];
  load_chunk(line, at - 2 * REACH, leaving);
  SUM suffix = NOTHING, prefix = NOTHING, tail = NOTHING;
  UNROLL for (int j = CHUNK - 1; j >= 0; --j) windows[j] = suffix += term_of(leaving[j]);
  UNROLL for (int j = 0; j < CHUNK; ++j) {
    windows[j] = (windows[j] + (prefix += terms[j])) + middles[0];
    if (j >= CHUNK - 2 * REACH % CHUNK) tail += terms[j];
  }
  UNROLL for (int k = 1; k < CARRIED; ++k) middles[k - 1] = middles[k] + prefix;
  middles[CARRIED - 1] = tail;
}
#endif

#ifdef RUN
INLINE void means_in_x(LOCAL const Quad* from, uint* means) {
#ifdef REBASED
  // The sums outgrow 32 bits, but their steps do not. So a sum is kept as a multiple of COUNT and a
  // rest, which every REBASED steps is brought back to MARGIN times COUNT or a little more.
  uint words[4 * READ];
  load_sums(from, words);
  ulong first = 0;
  UNROLL for (int i = 0; i <= 2 * RX; i += 4) {
    uint four = 0;
    UNROLL for (int k = 0; k < 4; ++k) four += i + k <= 2 * RX ? words[i + k] : 0;
    first += four;
  }
  means[0] = first / COUNT;
  uint multiple = means[0] - MARGIN, rest = (uint)first - multiple * COUNT;
  UNROLL for (int i = 1; i < RUN; ++i) {
    rest += words[i + 2 * RX] - words[i - 1];
    const uint part = mul_hi(rest, REST_MULTIPLIER) >> REST_SHIFT;
    means[i] = multiple + part;
    if (i % REBASED == 0) rest -= (part - MARGIN) * COUNT, multiple = means[i] - MARGIN;
  }
#else
  TOTAL sums[RUN];
  sum_in_x(from, sums);
  UNROLL for (int i = 0; i < RUN; ++i) means[i] = box_mean(sums[i]);
#endif
}

/// `to` is the tile's first voxel in the first of so many rows.
INLINE void finish_rows(const SUM* windows, LOCAL Quad* tile, int width, int rows,
                        GLOBAL OUTPUT* to, int pitch) {
  if (THREAD < WIDTH + 2 * HALO) {
    UNROLL for (int j = 0; j < CHUNK; ++j)((LOCAL SUM*)(tile + j * PITCH))[THREAD] = windows[j];
  }
  BARRIER();
  UNROLL for (int first = 0; first < CHUNK * RUNS; first += THREADS) {
    const int task = first + THREAD;
    const int row = row_of_task(task), column = column_of_task(task);
    if (row >= min(rows, CHUNK) || column >= width) continue;
    uint means[RUN];
    means_in_x(tile + row * PITCH + column / IN_QUAD, means);
    store_run(means, to + row * pitch + column);
  }
  BARRIER();
}
#else
INLINE OUTPUT as_output(SUM sum) {
#if TO_SCRATCH
  return sum;
#elif IS_FLOAT
  return as_float(box_mean(sum));
#else
  return box_mean(sum);
#endif
}
#endif

/// The range is a slab of the output. A scratch volume starts with the slab's first slice, and with
/// the first row that its windows need; its slices have `layout.rows` rows.
KERNEL(THREADS, BLOCKS) march(ARGUMENTS) {
  const Layout layout = layout_of(given);
  const long pitch = layout.pitch, scratch_slice = pitch * layout.rows;
  const long from_slice = FROM_SCRATCH ? scratch_slice : pitch * layout.height;
  const long to_slice = TO_SCRATCH ? scratch_slice : pitch * layout.height;
  const int top = max(range.top - RY, 0), bottom = min(range.bottom + RY, layout.height);
  if (FROM_SCRATCH) input -= range.front * scratch_slice + top * pitch;
  if (TO_SCRATCH) output -= range.front * scratch_slice + top * pitch;

#ifdef RUN
  SHARED Quad tile[CHUNK * PITCH];
  const uint across = (layout.width + WIDTH - 1) / WIDTH;
  const uint pieces = (range.bottom - range.top + range.piece - 1) / range.piece,
             piece = BLOCK / across % pieces;
  const int left = BLOCK % across * WIDTH;
  // From the back, where the pass before has just written.
  const long z = range.back - 1 - (int)(BLOCK / across / pieces);
  input += z * from_slice + clamp(left - HALO + THREAD, 0, layout.width - 1);
  output += z * to_slice + left;
#else
  // The lines that start in one slice. Along z, all do.
  const long in_slice = AXIS == 'z'   ? (bottom - top) * pitch
                        : AXIS == 'y' ? pitch
                                      : range.bottom - range.top;
  const long lines = AXIS == 'z' ? in_slice : in_slice * (range.back - range.front);
  const uint blocks = (lines + THREADS - 1) / THREADS, piece = BLOCK / blocks;
  const long index = (long)(BLOCK % blocks) * THREADS + THREAD;
  if (index >= lines) return;
  const long z = AXIS == 'z' ? 0 : range.front + index / in_slice;
  const long offset = AXIS == 'z'   ? top * pitch + index
                      : AXIS == 'y' ? index % in_slice
                                    : (range.top + index % in_slice) * pitch;
  input += z * from_slice + offset;
  output += z * to_slice + offset;
#endif
  const int extent = ALONG(layout.width, layout.height, layout.depth);
  const int first = ALONG(0, range.top, range.front) + piece * range.piece;
  const int end = min(first + range.piece, ALONG(extent, range.bottom, range.back));
  const Line line = {input, ALONG(1, pitch, from_slice), max(first - REACH, 0),
                     min(end + REACH, extent) - 1};
  const long stride = ALONG(1, pitch, to_slice);

  SUM carried[CARRIED], edges = NOTHING;
  UNROLL for (int k = 0; k < CARRIED; ++k) carried[k] = 0;
  if (BEYOND > 0) edges = BEYOND * (as_term(input[0]) + as_term(input[line.last * line.stride]));
  // The first windows are those of the start of a step.
  const int start = first + REACH - (2 * REACH + CHUNK - 1) / CHUNK * CHUNK;
  Loaded loaded[CHUNK];
  load_chunk(line, start, loaded);
  for (int at = start + CHUNK; at < start + AHEAD; at += CHUNK) ask_for_chunk(line, at);
  for (int at = start; at - REACH < end; at += CHUNK) {
    const int done = at - REACH;
    SUM terms[CHUNK], windows[CHUNK];
    UNROLL for (int j = 0; j < CHUNK; ++j) terms[j] = term_of(loaded[j]);
    if (done + CHUNK < end) load_chunk(line, at + CHUNK, loaded);
    ask_for_chunk(line, at + AHEAD);
    step_on(carried, terms, line, at, windows);
    if (done < first) continue;
    UNROLL for (int j = 0; j < CHUNK; ++j) windows[j] += edges;
#ifdef RUN
    finish_rows(windows, tile, layout.width - left, end - done, output + done * stride,
                layout.pitch);
#else
    UNROLL for (int j = 0; j < CHUNK; ++j) {
      if (j < end - done) (output + done * stride)[j * stride] = as_output(windows[j]);
    }
#endif
  }
}
