// The tensor ceilings with wgmma, in which four warps multiply 64 rows from their registers by 128
// columns from shared memory. This file alone is compiled for sm_90a, whatever the build's targets.
#include "kernels/peak/cuda_tensor.cuh"

namespace kerngauge::peak {
namespace {

constexpr Word columns = 128, column_bytes = 32, sums_in_thread = 2 * columns / threads_for_word;

/// With no swizzle, a matrix is made of blocks of 8 columns by 16 bytes. The descriptor has its
/// address, the step to the next 16 bytes and the step to the next 8 columns, all in 16 bytes.
__device__ std::uint64_t descriptor_of(const Word* matrix) {
  constexpr std::uint64_t in_block = 8, block = in_block * 16,
                          to_next_columns = in_block * column_bytes;
  const std::uint64_t address = __cvta_generic_to_shared(matrix) & 0x3FFFFU;
  return (address / 16) | ((block / 16) << 16U) | ((to_next_columns / 16) << 32U);
}

// After the matrices come: add to the sums; for floats, negate neither; for 16 bits, no transpose.
#define KERNGAUGE_FOUR(i) \
  "+r"(sums[i]), "+r"(sums[(i) + 1]), "+r"(sums[(i) + 2]), "+r"(sums[(i) + 3])
#define KERNGAUGE_SIXTEEN(i) \
  KERNGAUGE_FOUR(i), KERNGAUGE_FOUR((i) + 4), KERNGAUGE_FOUR((i) + 8), KERNGAUGE_FOUR((i) + 12)
#define KERNGAUGE_WGMMA(form, options)                                               \
  asm volatile("wgmma.mma_async.sync.aligned." form                                  \
               " {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"            \
               "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,"    \
               "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,"    \
               "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63},"   \
               " {%64,%65,%66,%67}, %68, " options ";"                               \
               : KERNGAUGE_SIXTEEN(0), KERNGAUGE_SIXTEEN(16), KERNGAUGE_SIXTEEN(32), \
                 KERNGAUGE_SIXTEEN(48)                                               \
               : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "l"(right))

template <What what>
__device__ void start_multiply_add(Word (&sums)[sums_in_thread], const Word (&left)[4],
                                   std::uint64_t right) {
  if constexpr (what == What::tensor_tf32) KERNGAUGE_WGMMA("m64n128k8.f32.tf32.tf32", "1, 1, 1");
  if constexpr (what == What::tensor_f16) KERNGAUGE_WGMMA("m64n128k16.f32.f16.f16", "1, 1, 1, 0");
  if constexpr (what == What::tensor_bf16)
    KERNGAUGE_WGMMA("m64n128k16.f32.bf16.bf16", "1, 1, 1, 0");
  if constexpr (what == What::tensor_i8) KERNGAUGE_WGMMA("m64n128k32.s32.s8.s8", "1");
}

/// Keeps the compiler from moving a use of the registers across this point. It does not know that
/// wgmma goes on using them after it has been issued.
template <std::size_t count>
__device__ void pin(Word (&registers)[count]) {
#pragma unroll
  for (Word& each : registers)  // NOLINT(misc-const-correctness)
    asm volatile("" : "+r"(each)::"memory");
}

template <What what>
__global__ void __launch_bounds__(tensor_threads, 2) warpgroup_products(Word* words) {
  constexpr Word in_group = 16, matrix_words = columns * column_bytes / Word{sizeof(Word)};
  constexpr Word groups = tensor_products / (in_group * 2 * columns * tensor_terms(what));
  __shared__ __align__(128) Word ones[matrix_words];
  for (Word i = threadIdx.x; i < matrix_words; i += tensor_threads) ones[i] = packed<what>(1);
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();

  const std::uint64_t right = descriptor_of(ones);
  const Word factor = packed<what>(tensor_factor(word_index() % period));
  // If the assembler saw four equal registers, it would copy one anew for each wgmma, and wait.
  Word left[4], sums[sums_in_thread] = {};
#pragma unroll
  for (int i = 0; i < 4; ++i) left[i] = __shfl_sync(~0U, factor, i, threads_for_word);
  // While four warps wait for their group, the multiprocessor's others keep the tensor cores busy.
#pragma unroll 1
  for (Word group = 0; group < groups; ++group) {
    pin(sums);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (Word step = 0; step < in_group; ++step) start_multiply_add<what>(sums, left, right);
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    pin(sums);
  }
  Word total = 0;
#pragma unroll
  for (const Word sum : sums) total += sum_value<what>(sum);
  store_total(words, total);
}

}  // namespace

TensorKernel warpgroup_kernel(What what) {
  if (what == What::tensor_tf32) return warpgroup_products<What::tensor_tf32>;
  if (what == What::tensor_f16) return warpgroup_products<What::tensor_f16>;
  if (what == What::tensor_bf16) return warpgroup_products<What::tensor_bf16>;
  return warpgroup_products<What::tensor_i8>;
}

}  // namespace kerngauge::peak
