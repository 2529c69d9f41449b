// How the threads that hold a row find its maximum and its sum. On NVIDIA's GPUs each warp weighs
// its logits against its own maximum, so that one meeting is enough.

// As Meeting in plan.hpp.
enum { IN_BLOCK, IN_CLUSTER, IN_MEMORY, LEAVE, COLLECT };

/// Of a part of a row, its maximum and its weights' sum. The maximum is finite, so that a part that
/// is all -inf has weights of 0.
typedef float2 Partial;

INLINE Partial partial_of(float largest, float sum) {
  const Partial partial = {largest, sum};
  return partial;
}

INLINE Partial joined(Partial one, Partial other, float to_base_two) {
  const float largest = fmax(one.x, other.x);
  return partial_of(largest, one.y * weight_of(one.x, largest, to_base_two) +
                                 other.y * weight_of(other.x, largest, to_base_two));
}

INLINE Partial of_lanes(Partial own, int lanes, float to_base_two, LOCAL float* room) {
  const float largest = reduced(own.x, lanes, true, room);
  return partial_of(largest,
                    reduced(own.y * weight_of(own.x, largest, to_base_two), lanes, false, room));
}

/// Of what an earlier launch left. Each rescaling rounds, so there is only one.
INLINE Partial collected(GLOBAL const Partial* parts, int count, int lanes, float to_base_two,
                         LOCAL float* room) {
  float largest = -FLT_MAX, sum = 0;
  for (int i = THREAD % lanes; i < count; i += lanes) largest = fmax(largest, parts[i].x);
  largest = reduced(largest, lanes, true, room);
  for (int i = THREAD % lanes; i < count; i += lanes) {
    sum += parts[i].y * weight_of(parts[i].x, largest, to_base_two);
  }
  return partial_of(largest, reduced(sum, lanes, false, room));
}

#if NVIDIA
INLINE Partial of_team(Partial own, int team, float to_base_two, LOCAL Partial* of_warps) {
  const int lane = THREAD % 32;
  if (lane == 0) of_warps[THREAD / 32] = own;
  BARRIER();
  const int first = team == THREADS ? 0 : (THREAD & -team) / 32;
  return of_lanes(lane < team / 32 ? of_warps[first + lane] : partial_of(-FLT_MAX, 0), 32,
                  to_base_two, 0);
}

/// A warp reads the whole row. The sum is in double, since it is long.
INLINE Partial of_whole_row(GLOBAL const Logit* row, int classes, float to_base_two) {
  float largest = -FLT_MAX;
  double sum = 0;
  _Pragma("unroll 1") for (int i = THREAD % 32; i < classes; i += 32) largest =
      fmax(largest, widened(row[i]));
  _Pragma("unroll 1") for (int i = THREAD % 32; i < classes; i += 32) {
    sum += weight_of(widened(row[i]), largest, to_base_two);
  }
  return of_lanes(partial_of(largest, sum), 32, to_base_two, 0);
}

/// A warp waits for the row's blocks to leave their parts, which are all ones until then. Blocks
/// start in order, but nothing promises that, so after PATIENCE looks it works without them.
INLINE Partial awaited(GLOBAL const volatile ulong* parts, int count, GLOBAL const Logit* row,
                       int classes, float to_base_two) {
  Partial own = partial_of(-FLT_MAX, 0);
  int looks = 0;
  _Pragma("unroll 1") for (int i = THREAD % 32; i < count; i += 32) {
    ulong part = parts[i];
    for (; part == ~0UL && looks < PATIENCE; ++looks) part = parts[i];
    own = joined(own, partial_of(as_float((uint)part), as_float((uint)(part >> 32))), to_base_two);
  }
  if (reduced(looks, 32, true, 0) >= PATIENCE) return of_whole_row(row, classes, to_base_two);
  return of_lanes(own, 32, to_base_two, 0);
}
#endif

#if defined(__CUDACC__) && NVIDIA >= 90
/// Each block writes its part into the shared memory of all. They have arrived at a barrier before.
INLINE Partial of_cluster(Partial own, int blocks, float to_base_two) {
  SHARED Partial of_blocks[32];
  PTX volatile("barrier.cluster.wait.aligned;");  // All have started, and so have shared memory.
  if (THREAD < blocks) {
    *(Partial*)__cluster_map_shared_rank(of_blocks + __clusterRelativeBlockRank(), THREAD) = own;
  }
  PTX volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" : : : "memory");
  const int lane = THREAD % 32;
  return of_lanes(lane < blocks ? of_blocks[lane] : partial_of(-FLT_MAX, 0), 32, to_base_two, 0);
}
#endif
