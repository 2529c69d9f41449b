// A box's sums along one axis, at a cost that hardly depends on its radius. Floats are never
// subtracted, which keeps a NaN, or the rounding of a large value, within its windows.

// sums[i] is that of the terms from i to i + length - 1. It is a macro, since a loop unrolls only
// if its bounds are constants where it stands.
#if IS_FLOAT
// Windows that overlap share their middle, to which each adds a suffix and a prefix.
#define WINDOW_SUMS(terms, length, sums, count)                                          \
  UNROLL for (int first = 0; first < (count); first += (length)) {                       \
    const int sharing = (count) - first < (length) ? (count) - first : (length);         \
    SUM parts[4] = {NOTHING, NOTHING, NOTHING, NOTHING};                                 \
    UNROLL for (int i = 0; i < (length); ++i) {                                          \
      if (i >= sharing - 1) parts[i % 4] += (terms)[first + i];                          \
    }                                                                                    \
    SUM suffix = (parts[0] + parts[1]) + (parts[2] + parts[3]), prefix = NOTHING;        \
    UNROLL for (int i = (length) - 1; i >= 0; --i) {                                     \
      if (i < sharing - 1) suffix += (terms)[first + i];                                 \
      if (i < sharing) (sums)[first + i] = suffix;                                       \
    }                                                                                    \
    UNROLL for (int i = 1; i < (length); ++i) {                                          \
      if (i < sharing) (sums)[first + i] += prefix += (terms)[first + (length) + i - 1]; \
    }                                                                                    \
  }
#else
#define WINDOW_SUMS(terms, length, sums, count)                             \
  (sums)[0] = 0;                                                            \
  UNROLL for (int i = 0; i < (length); ++i)(sums)[0] += (terms)[i];         \
  UNROLL for (int i = 1; i < (count); ++i) {                                \
    (sums)[i] = (sums)[i - 1] + (terms)[i + (length) - 1] - (terms)[i - 1]; \
  }
#endif

/// The bits of the output for a whole window.
INLINE uint box_mean(TOTAL sum) {
#if IS_FLOAT && TOTAL_BYTES == 4
  return as_uint(quotient(sum, COUNT, 1.0f / COUNT) * HEADROOM);
#elif IS_FLOAT
  return as_uint((float)(sum / COUNT));
#elif USES_DENORMALS && defined(INVERSE)
  uint mean;  // Denormals, as in `plus`.
  PTX("mul.rz.f32 %0, %1, %2;" : "=r"(mean) : "r"(sum), "r"(INVERSE));
  return mean;
#elif defined(MULTIPLIER)
  return mul_hi(sum, MULTIPLIER) >> SHIFT;
#else
  return sum / COUNT;
#endif
}

// A thread that marches along an axis carries what its windows need in `last`. SPAN is twice the
// radius. New terms come in groups, of no more than SPAN.
#if IS_FLOAT
// Entry k is the sum of the last k + 1 terms.
#define KEPT (SPAN > 0 ? SPAN : 1)

/// The window that ends with term j of a group. `group` and `prefix` gather the group.
INLINE SUM window_ending(SUM* last, SUM term, int j, SUM* group, SUM* prefix) {
  if (SPAN == 0) return term;
  group[j] = term;
  *prefix = j == 0 ? term : *prefix + term;
  const SUM window = last[KEPT - 1 - j] + *prefix;
  if (j < GROUP - 1) return window;
  UNROLL for (int k = KEPT - 1; k >= GROUP; --k) last[k] = last[k - GROUP] + *prefix;
  last[GROUP - 1] = *prefix;
  UNROLL for (int k = 0; k < GROUP - 1; ++k) last[k] =
      k == 0 ? term : last[k - 1] + group[GROUP - 1 - k];
  return window;
}

/// As if all the terms so far had been this one.
INLINE void fill_window(SUM* last, SUM term) {
  UNROLL for (int k = 0; k < KEPT; ++k) last[k] = (k + 1) * term;
}
#else
// The last terms, and then their sum. They move on at no cost in a loop that is unrolled to SPAN.
#define KEPT (SPAN + 1)

INLINE SUM window_ending(SUM* last, SUM term, int j, SUM* group, SUM* prefix) {
  if (SPAN == 0) return term;
  const SUM window = plus(last[SPAN], term);
  last[SPAN] = minus(window, last[0]);
  UNROLL for (int k = 0; k < SPAN; ++k) last[k] = k + 1 < SPAN ? last[k + 1] : term;
  return window;
}

INLINE void fill_window(SUM* last, SUM term) {
  UNROLL for (int k = 0; k < KEPT; ++k) last[k] = k < SPAN ? term : SPAN * term;
}
#endif

#ifdef RUN
// Rows of sums wait in shared memory for the sums in x, and start HALO before the tile. A Quad
// holds IN_QUAD of them. Their PITCH is an odd number of quads, so threads that take turns among
// MIXED rows meet different banks.
typedef JOIN(SUM, 4) Quad;
#define RUNS (WIDTH / RUN)
#define MIXED (RUN / IN_QUAD)
#define READ ((HALO + RUN + RX + IN_QUAD - 1) / IN_QUAD)

INLINE int row_of_task(uint task) { return task / (MIXED * RUNS) * MIXED + task % MIXED; }
INLINE int column_of_task(uint task) { return task / MIXED % RUNS * RUN; }

INLINE void load_sums(LOCAL const Quad* from, SUM* words) {
  UNROLL for (int i = 0; i < READ; ++i) {
    const Quad quad = from[i];
    words[4 * i] = quad.x, words[4 * i + 1] = quad.y;
    words[4 * i + 2] = quad.z, words[4 * i + 3] = quad.w;
  }
}

INLINE void sum_in_x(LOCAL const Quad* from, TOTAL* sums) {
  SUM words[4 * READ];
  load_sums(from, words);
#if IN_QUAD == 4
  WINDOW_SUMS(words + HALO - RX, 2 * RX + 1, sums, RUN)
#else
  sums[0] = 0;
  UNROLL for (int i = (HALO - RX) / 2 * 2; i <= HALO + RX; i += 2) {
    sums[0] = plus_halves(sums[0], words[i / 2], i >= HALO - RX, i < HALO + RX);
  }
  UNROLL for (int i = 1; i < RUN; ++i) {
    const int in = HALO + RX + i, out = HALO - RX + i - 1;
    sums[i] = plus_halves(sums[i - 1], words[in / 2], 1 - in % 2, in % 2);
    sums[i] = plus_halves(sums[i], words[out / 2], out % 2 - 1, -(out % 2));
  }
#endif
}
#endif
