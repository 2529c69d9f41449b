// The tensor ceilings with mma.sync, in which a warp multiplies 16 rows by 8 columns.
#include "kernels/peak/cuda_tensor.cuh"

namespace kerngauge::peak {
namespace {

template <What what>
__device__ void multiply_add([[maybe_unused]] Word (&sums)[4], [[maybe_unused]] Word left,
                             [[maybe_unused]] Word right) {
#if __CUDA_ARCH__ >= 800
#define KERNGAUGE_MMA(form)                                                                      \
  asm volatile("mma.sync.aligned." form " {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%5,%5}, {%0,%1,%2,%3};" \
               : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])                      \
               : "r"(left), "r"(right))
  if constexpr (what == What::tensor_tf32) KERNGAUGE_MMA("m16n8k8.row.col.f32.tf32.tf32.f32");
  if constexpr (what == What::tensor_f16) KERNGAUGE_MMA("m16n8k16.row.col.f32.f16.f16.f32");
  if constexpr (what == What::tensor_bf16) KERNGAUGE_MMA("m16n8k16.row.col.f32.bf16.bf16.f32");
  if constexpr (what == What::tensor_i8) KERNGAUGE_MMA("m16n8k32.row.col.s32.s8.s8.s32");
#endif
}

template <What what>
__global__ void __launch_bounds__(tensor_threads) warp_products(Word* words) {
  constexpr Word tiles = 8, rounds = tensor_products / (tiles * 2 * 8 * tensor_terms(what));
  const Word left = packed<what>(tensor_factor(word_index() % period)), right = packed<what>(1);
  // Each tile starts from a number of its own, so that no compiler can take two for one.
  Word sums[tiles][4];
#pragma unroll
  for (Word tile = 0; tile < tiles; ++tile) {
#pragma unroll
    for (Word& sum : sums[tile]) sum = sum_bits<what>(tile);
  }
#pragma unroll 4
  for (Word round = 0; round < rounds; ++round) {
#pragma unroll
    for (auto& tile : sums) multiply_add<what>(tile, left, right);
  }
  Word total = 0;
#pragma unroll
  for (Word tile = 0; tile < tiles; ++tile) {
#pragma unroll
    for (const Word sum : sums[tile]) total += sum_value<what>(sum) - tile;
  }
  store_total(words, total);
}

}  // namespace

TensorKernel warp_kernel(What what) {
  if (what == What::tensor_tf32) return warp_products<What::tensor_tf32>;
  if (what == What::tensor_f16) return warp_products<What::tensor_f16>;
  if (what == What::tensor_bf16) return warp_products<What::tensor_bf16>;
  return warp_products<What::tensor_i8>;
}

}  // namespace kerngauge::peak
