// `tuned` and `fused` on CUDA: 16 bytes of each operand for a thread.
#include <limits>

#include "devices/cuda/queue.hpp"
#include "kernels/multiply/multiply.hpp"

namespace kerngauge::multiply {
namespace {

constexpr unsigned threads = 256;

template <class T>
struct alignas(16) Pack {
  static constexpr unsigned length = 16 / sizeof(T);
  T pixels[length];
};

// The first operand and the product are marked to leave the cache first. A factor that fits then
// stays there, where otherwise the three would evict each other.
template <class T>
__device__ Pack<T> load_passing(const Pack<T>* from) {
  const uint4 words = __ldcs(reinterpret_cast<const uint4*>(from));
  Pack<T> pack;
  memcpy(&pack, &words, sizeof pack);
  return pack;
}

template <class T>
__device__ void store_passing(const Pack<T>& pack, Pack<T>* to) {
  uint4 words;
  memcpy(&words, &pack, sizeof words);
  asm volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};"
               :
               : "l"(to), "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w));
}

template <class T, bool once>
__global__ void __launch_bounds__(threads)
    multiply_packs(const Pack<T>* __restrict__ first, const Pack<T>* __restrict__ factor,
                   Pack<T>* __restrict__ product, std::size_t packs, unsigned repeats) {
  const std::size_t at = (std::size_t{blockIdx.x} * threads) + threadIdx.x;
  if (at >= packs) return;
  using Value = std::conditional_t<std::is_integral_v<T>, unsigned, T>;
  Pack<T> pack = load_passing(first + at);
  const Pack<T> factors = factor[at];
  Value values[Pack<T>::length];
#pragma unroll
  for (unsigned i = 0; i < Pack<T>::length; ++i) values[i] = pack.pixels[i];
  for (unsigned repeat = 0; repeat < (once ? 1 : repeats); ++repeat) {
#pragma unroll
    for (unsigned i = 0; i < Pack<T>::length; ++i) {
      values[i] *= factors.pixels[i];
      if constexpr (std::is_integral_v<T>) {
        values[i] = min(values[i], unsigned{std::numeric_limits<T>::max()});
      }
    }
  }
#pragma unroll
  for (unsigned i = 0; i < Pack<T>::length; ++i) pack.pixels[i] = static_cast<T>(values[i]);
  store_passing(pack, product + at);
}

template <class P>
Steps ours(Job<P> job, cuda::Queue& queue) {
  using T = typename P::Output;
  const std::size_t packs = divide_up(job.output.size(), Pack<T>::length);
  const auto first = queue.allocate<Pack<T>>(packs), factor = queue.allocate<Pack<T>>(packs);
  const auto product = queue.allocate<Pack<T>>(packs);
  const auto kernel = multiply_packs<T, std::is_same_v<P, Multiply<T>>>;
  const auto blocks = static_cast<unsigned>(divide_up(packs, threads));
  return counting_repeats(
      {.upload =
           [=, &queue] {
             queue.copy_bytes(job.input.first.data(), first.get(), job.output.size_bytes());
             queue.copy_bytes(job.input.factor.data(), factor.get(), job.output.size_bytes());
           },
       .launch =
           [=, &queue] {
             queue.launch(kernel, blocks, threads, first.get(), factor.get(), product.get(), packs,
                          job.problem.repeats);
           },
       .download = [=, &queue] { queue.copy(product, job.output); }},
      job.problem);
}

const bool added =
    add_variant("tuned", ours<Multiply<U8>>, ours<Multiply<U16>>, ours<Multiply<float>>) &&
    add_variant("fused", ours<Fused<U8>>, ours<Fused<U16>>, ours<Fused<float>>);

}  // namespace
}  // namespace kerngauge::multiply
