// Rows that a team of threads holds in registers, COUNT vectors each. A team is a power of two, or
// a whole block; a wide row is cut into pieces, each with a block. Vectors stay aligned whatever
// the width: the few logits before a row's first whole vector and after its last go to one thread
// each.

/// Past 32 values, a thread keeps its logits as they came, and weighs them twice.
#define KEEPS_WEIGHTS (COUNT * LENGTH <= 32)

INLINE void weigh(Logits logits, float largest, float to_base_two, float* weights) {
  widen(logits, weights);
  UNROLL for (int i = 0; i < LENGTH; ++i) weights[i] = weight_of(weights[i], largest, to_base_two);
}

/// Or else the compiler would keep the floats of the first weighing, which do not fit.
INLINE Logits unknown_again(Logits logits, uint zero) {
#ifndef I8
  logits.x ^= zero, logits.y ^= zero, logits.z ^= zero, logits.w ^= zero;
#endif
  return logits;
}

/// `ahead` is the vectors by which the request to the cache leads the reading. `partials` has a
/// place for each block. IN_MEMORY clears those that the next launch gets.
SHAPED KERNEL(1024, 1) held_rows(ARRAYS, int team, int pieces, int ahead, GLOBAL Partial* partials,
                                 GLOBAL Partial* next_partials) {
#if defined(__CUDACC__) && NVIDIA >= 90
  if (MEETING == IN_CLUSTER) PTX volatile("barrier.cluster.arrive.relaxed.aligned;");
#endif
  ROOM_FOR_REDUCING;
  const bool is_alone = MEETING != IN_BLOCK || team == THREADS;
  const int team_bits = 31 - clz(team),
            lanes = NVIDIA ? (MEETING == IN_BLOCK ? min(team, 32) : 32) : team;
  const ulong row = MEETING != IN_BLOCK ? BLOCK / (uint)pieces
                    : is_alone          ? BLOCK
                                        : ((ulong)BLOCK * THREADS + THREAD) >> team_bits;
  const int first = MEETING != IN_BLOCK ? BLOCK % (uint)pieces * team * COUNT + THREAD
                    : is_alone          ? THREAD
                                        : THREAD & (team - 1);
  const ulong row_start = row * classes;
  // A large team has threads enough to start its vectors on a cache line.
  const int boundary = team >= 128 ? 8 * LENGTH : LENGTH;
  const int own_classes = row < rows ? classes : 0,
            head = min(own_classes, (int)(-row_start & (boundary - 1)));
  const int whole = (uint)(own_classes - head) / LENGTH, left = whole - first;
  const int stray = first < head ? first : first + whole * LENGTH;
  const ulong start = row_start + head + first * LENGTH;

  Logits loaded[COUNT];
  UNROLL for (int v = 0; v < COUNT; ++v) {
    if (v * team < left) loaded[v] = ((GLOBAL const Logits*)(logits + start))[v * team];
  }
  const float stray_logit = stray < own_classes ? widened(logits[row_start + stray]) : -INFINITY;
  float largest = fmax(stray_logit, -FLT_MAX);
  UNROLL for (int v = 0; v < COUNT; ++v) {
    const float of_vector = largest_of(loaded[v]);
    if (v * team < left) largest = fmax(largest, of_vector);
  }
  largest = reduced(largest, lanes, true, room);
  const float stray_weight = weight_of(stray_logit, largest, to_base_two);
  float weights[COUNT][LENGTH], sum = stray_weight;
  UNROLL for (int v = 0; v < COUNT; ++v) {
    weigh(loaded[v], largest, to_base_two, weights[v]);
    float of_vector = weights[v][0];
    UNROLL for (int i = 1; i < LENGTH; ++i) of_vector += weights[v][i];
    if (v * team < left) sum += of_vector;
  }

  Partial all = partial_of(largest, reduced(sum, lanes, false, room));
  // Memory is then busy while the row's threads meet, and while they store.
  if (ahead > 0 && THREAD * 8 < min(team * COUNT, left + THREAD)) {
    const ulong coming = start + (ahead + THREAD * 7) * LENGTH;
    if (coming < rows * classes) ask_cache_for(logits + coming);
  }
#if NVIDIA
  SHARED Partial of_warps[32], of_row[1];
  if (MEETING == IN_BLOCK ? team > 32 : MEETING != COLLECT)
    all = of_team(all, team, to_base_two, of_warps);
  if (MEETING == IN_MEMORY) {
    if (THREAD == 0) {
      *(GLOBAL volatile ulong*)(partials + BLOCK) = (ulong)as_uint(all.y) << 32 | as_uint(all.x);
      *(GLOBAL ulong*)(next_partials + BLOCK) = ~0UL;
    }
    if (THREAD < 32) {
      all = awaited((GLOBAL const ulong*)(partials + row * pieces), pieces, logits + row_start,
                    classes, to_base_two);
      if (THREAD == 0) of_row[0] = all;
    }
    BARRIER();
    all = of_row[0];
  }
#endif
#if defined(__CUDACC__) && NVIDIA >= 90
  if (MEETING == IN_CLUSTER) all = of_cluster(all, pieces, to_base_two);
#endif
  if (MEETING == COLLECT)
    all = collected(partials + row * pieces, pieces, lanes, to_base_two, room);
  if (MEETING == LEAVE) {
    if (THREAD == 0) partials[BLOCK] = all;
    return;
  }

  const float inverse = reciprocal(all.y),
              factor = weight_of(largest, all.x, to_base_two) * inverse;
  UNROLL for (int v = 0; v < COUNT; ++v) {
    if (v * team >= left) break;
    if (!KEEPS_WEIGHTS)
      weigh(unknown_again(loaded[v], (uint)pieces >> 31), all.x, to_base_two, weights[v]);
    store_vector(rounded_vector(weights[v], KEEPS_WEIGHTS ? factor : inverse),
                 probabilities + start + v * team * LENGTH);
  }
  if (stray < own_classes) probabilities[row_start + stray] = rounded(stray_weight * factor);
}
