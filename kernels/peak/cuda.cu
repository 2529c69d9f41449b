// `peak` on CUDA. The kernels for tensor cores are in cuda_tensor.cu and hopper.cu.
#include <cuda_fp16.h>

#include <algorithm>

#include "devices/cuda/queue.hpp"
#include "kernels/peak/cuda_tensor.cuh"

namespace kerngauge::peak {
namespace {

constexpr unsigned threads = 256, triad_vectors = 2;
constexpr std::size_t words_per_mebibyte = (std::size_t{1} << 20U) / sizeof(Word);

__device__ Word thread_index() { return (blockIdx.x * blockDim.x) + threadIdx.x; }

template <class T>
__device__ T multiply_add(T x, T a, T b) {
  return (x * a) + b;
}
__device__ __half2 multiply_add(__half2 x, __half2 a, __half2 b) { return __hfma2(x, a, b); }

template <class T>
__device__ void run_chains(T (&x)[chains], T a, T b) {
#pragma unroll 50
  for (Word step = 0; step < steps; ++step) {
#pragma unroll
    for (T& value : x) value = multiply_add(value, a, b);
  }
}

template <class T>
__global__ void scalar_chains(Word* words, T a, T b) {
  const auto slot = static_cast<T>(thread_index() % period);
  T x[chains];
#pragma unroll
  for (Word chain = 0; chain < chains; ++chain) x[chain] = slot + static_cast<T>(chain);
  run_chains(x, a, b);
  T sum = 0;
#pragma unroll
  for (const T value : x) sum += value;
  words[thread_index()] = static_cast<Word>(sum);
}

/// Two words for each thread, since half-precision instructions work on pairs. The constants are
/// whole pairs too: Hopper runs an instruction that repeats one half at half the rate.
__global__ void half_chains(Word* words, float2 a, float2 b) {
  const Word first = 2 * thread_index();
  const __half2 slots = __floats2half2_rn(static_cast<float>(first % period),
                                          static_cast<float>((first + 1) % period));
  __half2 x[chains];
#pragma unroll
  for (Word chain = 0; chain < chains; ++chain) {
    x[chain] = __hadd2(slots, __float2half2_rn(static_cast<float>(chain)));
  }
  run_chains(x, __float22half2_rn(a), __float22half2_rn(b));
  float low = 0, high = 0;
#pragma unroll
  for (const __half2& value : x) {
    low += __low2float(value);
    high += __high2float(value);
  }
  words[first] = static_cast<Word>(low);
  words[first + 1] = static_cast<Word>(high);
}

__device__ int add_dot_product(int sum, Word unsigned_bytes, Word signed_bytes) {
#if __CUDA_ARCH__ >= 610
  asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(unsigned_bytes), "r"(signed_bytes));
#else
  for (Word shift = 0; shift < 32; shift += 8) {
    sum += static_cast<std::uint8_t>(unsigned_bytes >> shift) *
           static_cast<std::int8_t>(signed_bytes >> shift);
  }
#endif
  return sum;
}

__global__ void dot_products(Word* words, Word stride) {
  const Word slot = thread_index() % period;
  int sums[chains] = {};
  Word activation = 0;
#pragma unroll 20
  for (Word step = 0; step < steps; ++step) {
    activation += stride;
#pragma unroll
    for (Word chain = 0; chain < chains; ++chain) {
      sums[chain] = add_dot_product(sums[chain], activation, weights(slot, chain));
    }
  }
  Word total = 0;
#pragma unroll
  for (const int sum : sums) total += static_cast<Word>(sum);
  words[thread_index()] = total;
}

__global__ void store_pattern(Word* words) {
  words[thread_index()] = pattern(thread_index() % period);
}

__global__ void store_summands(Word* one, Word* other) {
  other[thread_index()] = thread_index();
  one[thread_index()] = pattern(thread_index() % period) - thread_index();
}

/// The blocks in y repeat it. The loads pass the first-level cache by.
__global__ void add_arrays(const uint4* one, const uint4* other, uint4* sums) {
  const auto at = [](Word turn) {
    return (((blockIdx.x * triad_vectors) + turn) * threads) + threadIdx.x;
  };
  uint4 a[triad_vectors], b[triad_vectors];
#pragma unroll
  for (Word turn = 0; turn < triad_vectors; ++turn) {
    a[turn] = __ldcg(one + at(turn));
    b[turn] = __ldcg(other + at(turn));
  }
#pragma unroll
  for (Word turn = 0; turn < triad_vectors; ++turn)
    sums[at(turn)] = {a[turn].x + b[turn].x, a[turn].y + b[turn].y, a[turn].z + b[turn].z,
                      a[turn].w + b[turn].w};
}

unsigned blocks_for(const cuda::Buffer<Word>& words) {
  return static_cast<unsigned>(words.size() / threads);
}

Steps filling(const Job<Peak>& job, cuda::Queue& queue, const cuda::Buffer<Word>& words,
              Action launch) {
  const auto download = [=, &queue] {
    std::vector<Word> piece;
    summarise(job, words.size(), [&](std::size_t first, std::size_t count) {
      piece.resize(count);
      queue.copy_bytes(words.get() + first, piece.data(), count * sizeof(Word));
      queue.finish();
      return std::span<const Word>(piece);
    });
  };
  return {.launch = std::move(launch),
          .download = download,
          .cost = cost_of(job.problem.what, words.size())};
}

Steps arithmetic(const Job<Peak>& job, cuda::Queue& queue) {
  const What what = job.problem.what;
  const unsigned blocks = 96 * queue.multiprocessors();
  const auto words =
      queue.allocate<Word>(std::size_t{blocks} * threads * (what == What::f16 ? 2 : 1));
  const auto with = [&](auto kernel, auto... constants) {
    return filling(job, queue, words, [=, &queue] {
      queue.launch(kernel, blocks, threads, words.get(), constants...);
    });
  };
  if (what == What::f16) return with(half_chains, float2{1, 1}, float2{1, 1});
  if (what == What::f32) return with(scalar_chains<float>, 1.0F, 1.0F);
  if (what == What::f64) return with(scalar_chains<double>, 1.0, 1.0);
  if (what == What::i32) return with(scalar_chains<Word>, lcg_multiplier, lcg_increment);
  return with(dot_products, activation_stride);
}

Steps tensor(const Job<Peak>& job, cuda::Queue& queue) {
  const bool has_wgmma = queue.attribute(cudaDevAttrComputeCapabilityMajor) == 9 &&
                         std::getenv("KERNGAUGE_NO_WGMMA") == nullptr;
  const TensorKernel kernel = (has_wgmma ? warpgroup_kernel : warp_kernel)(job.problem.what);
  if (cuda::inspect(reinterpret_cast<const void*>(kernel)).attributes.ptxVersion < 80) {
    throw Unavailable(
        "this build's code is for GPUs before 8.0; configure with -DCMAKE_CUDA_ARCHITECTURES for "
        "this GPU");
  }
  // However many blocks a multiprocessor holds at once, the last wave is full.
  const unsigned blocks = 48 * queue.multiprocessors();
  const auto words = queue.allocate<Word>(std::size_t{blocks} * tensor_threads / threads_for_word);
  Steps steps = filling(job, queue, words,
                        [=, &queue] { queue.launch(kernel, blocks, tensor_threads, words.get()); });
  steps.notes["implementation"] = has_wgmma ? "wgmma" : "mma.sync";
  return steps;
}

/// For one of a few arrays.
std::size_t mebibytes_up_to(std::size_t most) {
  std::size_t free_bytes = 0, all_bytes = 0;
  cuda::check(cudaMemGetInfo(&free_bytes, &all_bytes), "asking for free memory");
  return std::clamp<std::size_t>((free_bytes >> 20U) / 8, 1, most);
}

Steps triad(const Job<Peak>& job, cuda::Queue& queue) {
  constexpr std::size_t in_block = std::size_t{4} * triad_vectors * threads;
  const Triad size = triad_for(job.problem.what, device_of(queue), 1, in_block,
                               mebibytes_up_to(512) * words_per_mebibyte, 1e9);
  const auto one = queue.allocate<Word>(size.words), other = queue.allocate<Word>(size.words),
             sums = queue.allocate<Word>(size.words);
  queue.launch(store_summands, blocks_for(one), threads, one.get(), other.get());
  const dim3 blocks(static_cast<unsigned>(size.words / in_block),
                    static_cast<unsigned>(size.repeats));
  Steps steps = filling(job, queue, sums, [=, &queue] {
    const auto vectors = [](const cuda::Buffer<Word>& words) {
      return reinterpret_cast<uint4*>(words.get());
    };
    queue.launch(add_arrays, blocks, threads, vectors(one), vectors(other), vectors(sums));
  });
  steps.cost = cost_of(job.problem.what, size.words, size.repeats);
  return steps;
}

Steps transfer(const Job<Peak>& job, cuda::Queue& queue) {
  const What what = job.problem.what;
  const std::size_t mebibytes = mebibytes_up_to(what == What::copy ? 1024 : 128);
  const auto allocate = [&](bool on_host) {
    const std::size_t count = mebibytes * words_per_mebibyte;
    return on_host ? cuda::Queue::allocate_pinned<Word>(count) : queue.allocate<Word>(count);
  };
  const auto from = allocate(what == What::upload);
  const auto to = allocate(what == What::download);
  queue.launch(store_pattern, blocks_for(from), threads, from.get());
  return filling(job, queue, to,
                 [=, &queue] { queue.copy_bytes(from.get(), to.get(), to.bytes()); });
}

Steps tuned(Job<Peak> job, cuda::Queue& queue) {
  if (job.problem.what <= What::i8) return arithmetic(job, queue);
  if (is_tensor(job.problem.what)) return tensor(job, queue);
  if (is_triad(job.problem.what)) return triad(job, queue);
  if (job.problem.what != What::launch) return transfer(job, queue);
  const auto word = queue.allocate<Word>(1);
  return filling(job, queue, word, [=, &queue] {
    queue.launch(store_pattern, 1, 1, word.get());
    queue.finish();
  });
}

const bool added = add_variant("tuned", tuned);

}  // namespace
}  // namespace kerngauge::peak
