// What the kernels on a GPU share: vectors of each type, to and from floats, and reductions. The
// host defines LENGTH, the logits in a vector, and F16, BF16 or I8 unless they are floats.

#ifdef I8
typedef signed char Logit;
typedef uint Logits;
#else
typedef uint4 Logits;
#if LENGTH == 4
typedef uint Logit;
#else
typedef ushort Logit;
#endif
#endif
#if LENGTH == 4
typedef uint Probability;
#else
typedef ushort Probability;
#endif

/// The bits of a probability, or of a logit of that type.
INLINE float value_of(Probability bits) {
#if defined(F16) && NVIDIA
  float value;
  PTX("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
#elif defined(F16)
  return vload_half(0, (const half*)&bits);
#else
  return as_float((uint)bits << (LENGTH == 8 ? 16 : 0));
#endif
}

INLINE float widened(Logit logit) {
#ifdef I8
  return logit;
#else
  return value_of(logit);
#endif
}

INLINE void widen(Logits logits, float* values) {
#ifdef I8
  UNROLL for (int i = 0; i < LENGTH; ++i) values[i] = (Logit)(logits >> (8 * i));
#else
  const uint words[4] = {logits.x, logits.y, logits.z, logits.w};
  UNROLL for (int i = 0; i < LENGTH; ++i) {
    const uint word = words[i * 4 / LENGTH];
#ifdef BF16
    values[i] = as_float(i % 2 == 0 ? word << 16 : word & 0xFFFF0000);
#else
    values[i] = value_of(word >> (LENGTH == 8 ? i % 2 * 16 : 0));
#endif
  }
#endif
}

/// A NaN never has all ones, which would look unwritten.
INLINE Probability rounded(float value) {
#if LENGTH == 4
  return as_uint(value);
#else
  Probability bits;
#if defined(F16) && NVIDIA
  PTX("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#elif defined(F16)
  vstore_half_rte(value, 0, (half*)&bits);
  if (isnan(value)) bits = 0x7E00;
#else
  const uint all = as_uint(value);
  bits = isnan(value) ? 0x7FC0 : (all + 0x7FFF + ((all >> 16) & 1)) >> 16;
#endif
  return bits;
#endif
}

#if LENGTH == 8
#ifdef F16
#define PAIRS "f16x2"
#else
#define PAIRS "bf16x2"
#endif
INLINE uint rounded_pair(float low, float high) {
#if NVIDIA >= 80
  uint pair;
  PTX("cvt.rn." PAIRS ".f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
#else
  return rounded(low) | (uint)rounded(high) << 16;
#endif
}
#endif

INLINE float largest_of(Logits logits) {
#if LENGTH == 8 && NVIDIA >= 80
  uint pair;
  PTX("{.reg .b32 a, b; max." PAIRS " a, %1, %2; max." PAIRS " b, %3, %4; max." PAIRS
      " %0, a, b;}" : "=r"(pair) : "r"(logits.x),
      "r"(logits.y), "r"(logits.z), "r"(logits.w));
  return fmax(value_of(pair), value_of(pair >> 16));
#else
  float values[LENGTH];
  widen(logits, values);
  UNROLL for (int i = 1; i < LENGTH; ++i) values[0] = fmax(values[0], values[i]);
  return values[0];
#endif
}
#undef PAIRS

INLINE uint4 rounded_vector(const float* values, float factor) {
  uint words[4];
  UNROLL for (int i = 0; i < 4; ++i) {
#if LENGTH == 8
    words[i] = rounded_pair(values[2 * i] * factor, values[2 * i + 1] * factor);
#else
    words[i] = rounded(values[i] * factor);
#endif
  }
  const uint4 vector = {words[0], words[1], words[2], words[3]};
  return vector;
}

INLINE void store_vector(uint4 vector, GLOBAL Probability* to) {
#if NVIDIA  // An assignment may be cut into four.
  PTX volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" : : "l"(to), "r"(vector.x), "r"(vector.y),
               "r"(vector.z), "r"(vector.w));
#else
  *(GLOBAL uint4*)to = vector;
#endif
}

/// The difference comes first, since a large logit's product would lose the digits that matter.
INLINE float weight_of(float logit, float largest, float to_base_two) {
#if NVIDIA  // Only there is the quick function's accuracy known.
  float weight;
  PTX("ex2.approx.ftz.f32 %0, %1;" : "=f"(weight) : "f"((logit - largest) * to_base_two));
  return weight;
#else
  return exp2((logit - largest) * to_base_two);
#endif
}

/// Over so many neighbouring threads. On NVIDIA's GPUs they are a power of two within a warp.
/// Elsewhere the whole block must call it, and `room` has a place for each thread.
INLINE float reduced(float value, int lanes, bool by_maximum, LOCAL float* room) {
#if NVIDIA
  UNROLL for (int step = 1; step < 32; step *= 2) {
    if (step >= lanes) break;
    float other;
    PTX volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=f"(other) : "f"(value), "r"(step));
    value = by_maximum ? fmax(value, other) : value + other;
  }
#else
  // Eight of them gather the rest, and all read those.
  const int lane = THREAD % lanes;
  room += THREAD - lane;
  room[lane] = value;
  BARRIER();
  if (lane < 8) {
    for (int i = lane + 8; i < lanes; i += 8)
      value = by_maximum ? fmax(value, room[i]) : value + room[i];
    room[lane] = value;
  }
  BARRIER();
  value = room[0];
  UNROLL for (int i = 1; i < 8; ++i) {
    if (i < lanes) value = by_maximum ? fmax(value, room[i]) : value + room[i];
  }
  BARRIER();
#endif
  return value;
}

#define ARRAYS                                                                                 \
  GLOBAL const Logit *RESTRICT logits, GLOBAL Probability *RESTRICT probabilities, ulong rows, \
      int classes, float to_base_two
#if NVIDIA
#define ROOM_FOR_REDUCING LOCAL float* const room = 0
#else
#define ROOM_FOR_REDUCING SHARED float room[THREADS]
#endif
