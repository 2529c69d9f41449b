// Narrow rows of any width. A block's rows pass through shared memory in whole vectors. There a
// team of threads takes each row, and each member COUNT neighbouring logits. COUNT is odd, so that
// the members meet different banks.

SHAPED KERNEL(STAGED_THREADS, 1) staged_rows(ARRAYS, int team, int rows_in_block) {
  SHARED uint4 stage[STAGED_THREADS * STAGED_VECTORS];
  ROOM_FOR_REDUCING;
  const ulong first_row = (ulong)BLOCK * rows_in_block,
              start = first_row * classes + THREAD * LENGTH;
  const int own_rows = min((ulong)rows_in_block, rows - first_row);
  const int left = own_rows * classes - THREAD * LENGTH, stride = STAGED_THREADS * LENGTH;
  Logits loaded[STAGED_VECTORS];
  UNROLL for (int v = 0; v < STAGED_VECTORS; ++v) {
    if (v * stride < left) loaded[v] = *(GLOBAL const Logits*)(logits + start + v * stride);
  }
  UNROLL for (int v = 0; v < STAGED_VECTORS; ++v) {
    if (v * stride >= left) break;
#ifdef I8
    float values[LENGTH];
    widen(loaded[v], values);
    stage[v * STAGED_THREADS + THREAD] = rounded_vector(values, 1);
#else
    stage[v * STAGED_THREADS + THREAD] = loaded[v];
#endif
  }
  BARRIER();

  const int team_bits = 31 - clz(team), first = (THREAD & (team - 1)) * COUNT;
  for (int turn = 0; turn < own_rows; turn += STAGED_THREADS >> team_bits) {
    const int row = turn + (THREAD >> team_bits), owned = row < own_rows ? classes - first : 0;
    LOCAL Probability* const own = (LOCAL Probability*)stage + row * classes + first;
    float values[COUNT], largest = -FLT_MAX, sum = -0.0f;
    UNROLL for (int i = 0; i < COUNT; ++i) {
      values[i] = value_of(i < owned ? own[i] : rounded(-INFINITY));
      largest = fmax(largest, values[i]);
    }
    largest = reduced(largest, team, true, room);
    UNROLL for (int i = 0; i < COUNT; ++i) sum += values[i] =
        weight_of(values[i], largest, to_base_two);
    const float factor = reciprocal(reduced(sum, team, false, room));
    UNROLL for (int i = 0; i < COUNT; ++i) {
#if LENGTH == 8
      const uint pair = rounded_pair(values[i & ~1] * factor, values[(i | 1) % COUNT] * factor);
      if (i < owned) own[i] = pair >> (i % 2 * 16);
#else
      if (i < owned) own[i] = rounded(values[i] * factor);
#endif
    }
  }
  BARRIER();
  UNROLL for (int v = 0; v < STAGED_VECTORS; ++v) {
    if (v * stride < left)
      store_vector(stage[v * STAGED_THREADS + THREAD], probabilities + start + v * stride);
  }
}
