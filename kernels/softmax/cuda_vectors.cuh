// What the CUDA kernels share: vectors of each type, to and from floats.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cfloat>

#include "kernels/softmax/plan.hpp"

namespace kerngauge::softmax {

template <class T>
struct Arrays {
  const T* logits;
  Probability<T>* probabilities;
  std::size_t rows;
  int classes;
  float to_base_two;  ///< log2(e) times the logits' scale.
};

template <class T, int length>
struct alignas(length * sizeof(T)) Vector {
  T at[length];
};
template <class T>
using Logits = Vector<T, in_vector<T>>;
template <class T>
using Floats = float[in_vector<T>];

template <class T>
__device__ __forceinline__ Logits<T> load_vector(const T* from) {
  using Words = std::conditional_t<sizeof(T) == 1, unsigned, uint4>;
  const Words words = __ldg(reinterpret_cast<const Words*>(from));
  Logits<T> logits;
  memcpy(&logits, &words, sizeof logits);
  return logits;
}

template <class T>
__device__ __forceinline__ float widened(T logit) {
  if constexpr (std::is_same_v<T, Half>) {
    return __half2float(__ushort_as_half(logit.bits));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return __uint_as_float(unsigned{logit.bits} << 16U);
  } else {
    return logit;
  }
}

template <class T>
__device__ __forceinline__ void widen(const Logits<T>& logits, Floats<T>& values) {
#pragma unroll
  for (int i = 0; i < in_vector<T>; ++i) values[i] = widened(logits.at[i]);
}

template <class T>
__device__ __forceinline__ Logits<Probability<T>> rounded(const Floats<T>& values) {
  Logits<Probability<T>> vector;
  if constexpr (in_vector<T> == 4) {
    memcpy(&vector, values, sizeof vector);
  } else {
#pragma unroll
    for (int i = 0; i < in_vector<T>; i += 2) {
      if constexpr (std::is_same_v<T, Half>) {
        const __half2_raw pair = __floats2half2_rn(values[i], values[i + 1]);
        memcpy(&vector.at[i], &pair, sizeof pair);
      } else {
        const __nv_bfloat162_raw pair = __floats2bfloat162_rn(values[i], values[i + 1]);
        memcpy(&vector.at[i], &pair, sizeof pair);
      }
    }
  }
  return vector;
}

template <class T>
__device__ __forceinline__ void store_vector(const Floats<T>& values, Probability<T>* to) {
  const auto vector = rounded<T>(values);
  uint4 words;
  memcpy(&words, &vector, sizeof words);
  // An assignment may be cut into four.
  asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};"
               :
               : "l"(to), "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w));
}

/// The difference comes first, since a large logit's product would lose the digits that matter.
__device__ __forceinline__ float weight_of(float logit, float largest, float to_base_two) {
  float weight = 0;  // NOLINT(misc-const-correctness): the next line writes it.
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(weight) : "f"((logit - largest) * to_base_two));
  return weight;
}

}  // namespace kerngauge::softmax
