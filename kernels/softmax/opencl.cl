// The strategies of plan.hpp, as the CUDA kernels describe them. The host defines one of F32, F16,
// BF16 and I8, and LENGTH, VECTORS, MOST_HELD, STAGED_THREADS and LARGEST_GROUP.

#define UNROLL _Pragma("unroll")
#define INLINE static inline __attribute__((always_inline))

#ifdef I8
typedef char Logit;
typedef uint Logits;
#elif defined(F32)
typedef float Logit;
typedef uint4 Logits;
#else
typedef ushort Logit;
typedef uint4 Logits;
#endif
#if LENGTH == 4
typedef uint Probability;
#else
typedef ushort Probability;
#endif

INLINE void widen(Logits logits, float* values) {
#ifdef I8
  vstore4(convert_float4(as_char4(logits)), 0, values);
#elif defined(F32)
  vstore4(as_float4(logits), 0, values);
#else
  const uint words[4] = {logits.x, logits.y, logits.z, logits.w};
  UNROLL for (int i = 0; i < LENGTH; ++i) {
    const ushort bits = words[i / 2] >> (i % 2 * 16);
#ifdef F16
    values[i] = vload_half(0, (const half*)&bits);
#else
    values[i] = as_float((uint)bits << 16);
#endif
  }
#endif
}

INLINE uint rounded(float value) {
#ifdef F16
  ushort bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return isnan(value) ? 0x7E00 : bits;
#elif defined(BF16)
  const uint bits = as_uint(value);
  return isnan(value) ? 0x7FC0 : (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16;
#else
  return as_uint(value);
#endif
}

INLINE void store_vector(const float* values, float factor, global Probability* to) {
  uint words[4] = {0};
  UNROLL for (int i = 0; i < LENGTH; ++i) {
    words[i * 4 / LENGTH] |= rounded(values[i] * factor) << (LENGTH == 8 ? i % 2 * 16 : 0);
  }
  *(global uint4*)to = (uint4)(words[0], words[1], words[2], words[3]);
}

INLINE float weight_of(float logit, float largest, float to_base_two) {
#ifdef NVIDIA  // Only there is the native function's accuracy known.
  return native_exp2((logit - largest) * to_base_two);
#else
  return exp2((logit - largest) * to_base_two);
#endif
}

#define ARRAYS                                                                                 \
  global const Logit *restrict logits, global Probability *restrict probabilities, ulong rows, \
      int classes, float to_base_two

#define PACKED_ROWS(CLASSES)                                                    \
  kernel void packed_##CLASSES(ARRAYS) {                                        \
    const ulong at = get_global_id(0) * LENGTH;                                 \
    if (at >= rows * CLASSES) return;                                           \
    float values[LENGTH];                                                       \
    widen(*(global const Logits*)(logits + at), values);                        \
    UNROLL for (int start = 0; start < LENGTH; start += CLASSES) {              \
      float* const row = values + start;                                        \
      float largest = row[0], sum = 0;                                          \
      UNROLL for (int i = 1; i < CLASSES; ++i) largest = fmax(largest, row[i]); \
      UNROLL for (int i = 0; i < CLASSES; ++i) {                                \
        sum += row[i] = weight_of(row[i], largest, to_base_two);                \
      }                                                                         \
      UNROLL for (int i = 0; i < CLASSES; ++i) row[i] *= 1 / sum;               \
    }                                                                           \
    store_vector(values, 1, probabilities + at);                                \
  }
PACKED_ROWS(2)
PACKED_ROWS(4)
#if LENGTH == 8
PACKED_ROWS(8)
#endif

#define FOR_CLASSES(statement)                     \
  if (classes % 2 == 1) {                          \
    for (int i = 0; i < classes; ++i) statement;   \
  } else {                                         \
    for (int k = turn; k < turn + classes; ++k) {  \
      const int i = k < classes ? k : k - classes; \
      statement;                                   \
    }                                              \
  }
#define PLACE(v) (((v) * STAGED_THREADS + thread) * LENGTH)

kernel void staged(ARRAYS, int rows_in_group) {
  local float4 stage[STAGED_THREADS * MOST_HELD / 4];
  const int thread = get_local_id(0);
  const ulong first_row = get_group_id(0) * rows_in_group, start = first_row * classes;
  const int own_rows = min((ulong)rows_in_group, rows - first_row), count = own_rows * classes;
  Logits loaded[MOST_HELD / LENGTH];
  UNROLL for (int v = 0; v < MOST_HELD / LENGTH; ++v) {
    if (PLACE(v) < count) loaded[v] = *(global const Logits*)(logits + start + PLACE(v));
  }
  UNROLL for (int v = 0; v < MOST_HELD / LENGTH; ++v) {
    if (PLACE(v) >= count) continue;
    float values[LENGTH];
    widen(loaded[v], values);
    UNROLL for (int i = 0; i < LENGTH / 4; ++i) stage[PLACE(v) / 4 + i] = vload4(i, values);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const int turn = thread % classes;
  for (int index = thread; index < own_rows; index += STAGED_THREADS) {
    local float* const row = (local float*)stage + index * classes;
    float largest = -FLT_MAX, sum = 0;
    FOR_CLASSES(largest = fmax(largest, row[i]))
    FOR_CLASSES(sum += row[i] = weight_of(row[i], largest, to_base_two))
    const float factor = 1 / sum;
    FOR_CLASSES(row[i] *= factor)
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int v = 0; v < MOST_HELD / LENGTH; ++v) {
    if (PLACE(v) >= count) continue;
    float values[LENGTH];
    UNROLL for (int i = 0; i < LENGTH / 4; ++i) vstore4(stage[PLACE(v) / 4 + i], i, values);
    store_vector(values, 1, probabilities + start + PLACE(v));
  }
}

/// `shared` has a place for each of the team. Eight of them gather the rest, and all read those.
INLINE float reduce(float value, local float* shared, int member, int team, bool by_maximum) {
  shared[member] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (member < 8) {
    for (int i = member + 8; i < team; i += 8)
      value = by_maximum ? fmax(value, shared[i]) : value + shared[i];
    shared[member] = value;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  value = shared[0];
  UNROLL for (int i = 1; i < 8; ++i) {
    if (i < team) value = by_maximum ? fmax(value, shared[i]) : value + shared[i];
  }
  return value;
}

enum Meeting { NONE, LEAVE, COLLECT };

INLINE void held_rows(ARRAYS, int team, int pieces, global float2* partials, enum Meeting meeting,
                      local float* maxima, local float* sums) {
  const int in_group = get_local_id(0) / team, member = get_local_id(0) % team;
  const uint group = get_group_id(0), piece = meeting == NONE ? 0 : group % pieces;
  const ulong row =
      meeting == NONE ? (ulong)group * ((int)get_local_size(0) / team) + in_group : group / pieces;
  const ulong row_start = row * classes;
  const int first = (piece * team * VECTORS + member) * LENGTH - (int)(row_start % LENGTH);
  const int stride = team * LENGTH, end = row < rows ? classes : -LENGTH;
  logits += row_start + first;
  probabilities += row_start + first;

  Logits loaded[VECTORS];
  UNROLL for (int v = 0; v < VECTORS; ++v) {
    loaded[v] = first + v * stride < end ? *(global const Logits*)(logits + v * stride) : 0;
  }
  float values[VECTORS][LENGTH], largest = -FLT_MAX, sum = 0;
  UNROLL for (int v = 0; v < VECTORS; ++v) {
    const int at = first + v * stride;
    widen(loaded[v], values[v]);
    if (at < 0 || at + LENGTH > end) {
      UNROLL for (int i = 0; i < LENGTH; ++i) values[v][i] =
          at + i < 0 || at + i >= end ? -INFINITY : values[v][i];
    }
    UNROLL for (int i = 0; i < LENGTH; ++i) largest = fmax(largest, values[v][i]);
  }
  if (meeting == COLLECT) {
    for (int i = member; i < pieces; i += team)
      largest = fmax(largest, partials[row * pieces + i].x);
  }
  largest = reduce(largest, maxima + in_group * team, member, team, true);
  UNROLL for (int v = 0; v < VECTORS; ++v) {
    UNROLL for (int i = 0; i < LENGTH; ++i) sum += values[v][i] =
        weight_of(values[v][i], largest, to_base_two);
  }
  if (meeting == COLLECT) {
    sum = 0;
    for (int i = member; i < pieces; i += team) {
      const float2 other = partials[row * pieces + i];
      sum += other.y * weight_of(other.x, largest, to_base_two);
    }
  }
  sum = reduce(sum, sums + in_group * team, member, team, false);
  if (meeting == LEAVE) {
    if (member == 0) partials[group] = (float2)(largest, sum);
    return;
  }
  const float factor = 1 / sum;
  UNROLL for (int v = 0; v < VECTORS; ++v) {
    const int at = first + v * stride;
    if (at >= 0 && at + LENGTH <= end) {
      store_vector(values[v], factor, probabilities + v * stride);
    } else if (at < end) {
      UNROLL for (int i = 0; i < LENGTH; ++i) {
        if (at + i >= 0 && at + i < end)
          probabilities[v * stride + i] = rounded(values[v][i] * factor);
      }
    }
  }
}

#define HELD_ROWS(name, meeting)                                                                  \
  kernel void name(ARRAYS, int team, int pieces, global float2* partials) {                       \
    local float maxima[LARGEST_GROUP], sums[LARGEST_GROUP];                                       \
    held_rows(logits, probabilities, rows, classes, to_base_two, team, pieces, partials, meeting, \
              maxima, sums);                                                                      \
  }
HELD_ROWS(held, NONE)
#if VECTORS * LENGTH == MOST_HELD
HELD_ROWS(leave, LEAVE)
HELD_ROWS(collect, COLLECT)
#endif
