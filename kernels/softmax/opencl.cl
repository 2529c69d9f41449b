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

INLINE float widened(Logit logit) {
#ifdef F16
  return vload_half(0, (const half*)&logit);
#elif defined(BF16)
  return as_float((uint)logit << 16);
#else
  return logit;
#endif
}

INLINE void widen(Logits logits, float* values) {
#ifdef I8
  vstore4(convert_float4(as_char4(logits)), 0, values);
#elif defined(F32)
  vstore4(as_float4(logits), 0, values);
#else
  const uint words[4] = {logits.x, logits.y, logits.z, logits.w};
  UNROLL for (int i = 0; i < LENGTH; ++i) values[i] = widened(words[i / 2] >> (i % 2 * 16));
#endif
}

INLINE uint rounded(float value) {
#ifdef F16
  ushort bits;
  vstore_half_rte(value, 0, (half*)&bits);
#ifdef NVIDIA
  return bits;
#else  // A NaN of all ones would look unwritten.
  return isnan(value) ? 0x7E00 : bits;
#endif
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
#ifdef NVIDIA  // OpenCL C 1.2 has no shuffles, but PTX does.
  if (team <= 32) {
    UNROLL for (int step = 16; step > 0; step /= 2) {
      if (step >= team) continue;
      float other;
      __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;"
                       : "=f"(other)
                       : "f"(value), "r"(step));
      value = by_maximum ? fmax(value, other) : value + other;
    }
    return value;
  }
#endif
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
  const int own_classes = row < rows ? classes : 0, first = piece * team * VECTORS + member;
  const int head = min(own_classes, (int)(-row_start % LENGTH)),
            whole = (uint)(own_classes - head) / LENGTH;
  const int stray = first < head ? first : first + whole * LENGTH, left = whole - first;
  const ulong start = row_start + head + first * LENGTH;

  Logits loaded[VECTORS];
  UNROLL for (int v = 0; v < VECTORS; ++v) {
    if (v * team < left) loaded[v] = ((global const Logits*)(logits + start))[v * team];
  }
  const float stray_logit = stray < own_classes ? widened(logits[row_start + stray]) : -INFINITY;
  float values[VECTORS][LENGTH], largest = fmax(stray_logit, -FLT_MAX);
  UNROLL for (int v = 0; v < VECTORS; ++v) {
    widen(loaded[v], values[v]);
    float of_vector = values[v][0];
    UNROLL for (int i = 1; i < LENGTH; ++i) of_vector = fmax(of_vector, values[v][i]);
    if (v * team < left) largest = fmax(largest, of_vector);
  }
  if (meeting == COLLECT) {
    for (int i = member; i < pieces; i += team)
      largest = fmax(largest, partials[row * pieces + i].x);
  }
  largest = reduce(largest, maxima + in_group * team, member, team, true);
  const float stray_weight = weight_of(stray_logit, largest, to_base_two);
  float sum = stray_weight;
  UNROLL for (int v = 0; v < VECTORS; ++v) {
    float of_vector = -0.0f;
    UNROLL for (int i = 0; i < LENGTH; ++i) of_vector += values[v][i] =
        weight_of(values[v][i], largest, to_base_two);
    if (v * team < left) sum += of_vector;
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
    if (v * team < left) store_vector(values[v], factor, probabilities + start + v * team * LENGTH);
  }
  if (stray < own_classes) probabilities[row_start + stray] = rounded(stray_weight * factor);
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
