// The kernels of the tensor ceilings. Four neighbouring threads hold two rows of the left matrix
// and of the sums, and fill one word. Those rows are all tensor_factor(slot) and the right matrix
// is all 1, so the word does not depend on which thread holds which column.
#pragma once

#include <cuda_fp16.h>

#include "devices/cuda/queue.hpp"
#include "kernels/peak/peak.hpp"

namespace kerngauge::peak {

inline constexpr unsigned tensor_threads = 256, threads_for_word = 4;

using TensorKernel = void (*)(Word* words);

/// With wgmma, which only compute capability 9.0 has, and without which it falls short of its rate.
TensorKernel warpgroup_kernel(What what);
/// With mma.sync, from compute capability 8.0 on.
TensorKernel warp_kernel(What what);

/// Of each sum in one instruction, which takes 32 bytes of a row.
constexpr Word tensor_terms(What what) {
  if (what == What::tensor_i8) return 32;
  return what == What::tensor_tf32 ? 8 : 16;
}

/// A register full of that number.
template <What what>
__device__ Word packed(Word number) {
  const auto value = static_cast<float>(number);
  if (what == What::tensor_tf32) return __float_as_uint(value);
  if (what == What::tensor_f16) return __half_as_ushort(__float2half(value)) * 0x10001U;
  if (what == What::tensor_bf16) return (__float_as_uint(value) >> 16U) * 0x10001U;
  return number * 0x1010101U;
}

__device__ inline Word word_index() {
  return ((blockIdx.x * tensor_threads) + threadIdx.x) / threads_for_word;
}

/// The sums are kept as bits, whether they are floats or whole numbers.
template <What what>
__device__ Word sum_bits(Word number) {
  return what == What::tensor_i8 ? number : __float_as_uint(static_cast<float>(number));
}

template <What what>
__device__ Word sum_value(Word bits) {
  return what == What::tensor_i8 ? bits : static_cast<Word>(__uint_as_float(bits));
}

__device__ inline void store_total(Word* words, Word own) {
  own += __shfl_xor_sync(~0U, own, 1);
  own += __shfl_xor_sync(~0U, own, 2);
  if (threadIdx.x % threads_for_word == 0) words[word_index()] = own;
}

}  // namespace kerngauge::peak
