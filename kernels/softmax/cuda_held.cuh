// Rows that a team of threads holds in registers. Vectors stay aligned whatever the width: the few
// logits before a row's first whole vector and after its last go to one thread each.
#pragma once

#include "kernels/softmax/cuda_vectors.cuh"

// Offsets are small, and quicker in 32 bits.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)
namespace kerngauge::softmax {

/// Each warp weighs its logits against its own maximum. This is how a row's warps then meet.
enum class Meeting : std::uint8_t {
  block,    ///< In shared memory, unless the row has one warp or less.
  cluster,  ///< In the shared memory of several blocks. It needs compute capability 9.
  leave,    ///< One launch leaves each block's part in device memory,
  collect,  ///< and another, which reads the logits again, collects them.
};

inline constexpr int warp = 32, largest_cluster = 8, largest_team = 1024;

/// Of a part of a row. The maximum is finite, so that a part that is all -inf has weights of 0.
struct alignas(8) Partial {
  float largest, sum;
};

struct Teams {
  unsigned size, in_block, pieces;
  Partial* partials;
};

/// Over a power of two of neighbouring threads, up to a warp.
__device__ __forceinline__ float maximum_of(float value, int threads) {
#pragma unroll
  for (int step = warp / 2; step > 0; step /= 2) {
    if (step < threads) value = fmaxf(value, __shfl_xor_sync(~0U, value, step));
  }
  return value;
}
__device__ __forceinline__ float sum_of(float value, int threads) {
#pragma unroll
  for (int step = warp / 2; step > 0; step /= 2) {
    if (step < threads) value += __shfl_xor_sync(~0U, value, step);
  }
  return value;
}

/// Each warp works it out for itself.
__device__ __forceinline__ Partial combined(const Partial* parts, unsigned count,
                                            float to_base_two) {
  float largest = -FLT_MAX, sum = 0;
#pragma unroll 1
  for (unsigned i = threadIdx.x % warp; i < count; i += warp)
    largest = fmaxf(largest, parts[i].largest);
  largest = maximum_of(largest, warp);
#pragma unroll 1
  for (unsigned i = threadIdx.x % warp; i < count; i += warp) {
    sum += parts[i].sum * weight_of(parts[i].largest, largest, to_base_two);
  }
  return {largest, sum_of(sum, warp)};
}

__device__ __forceinline__ Partial of_team(const Partial& own, unsigned first_warp, unsigned size,
                                           float to_base_two) {
  __shared__ Partial of_warps[largest_team / warp];
  if (threadIdx.x % warp == 0) of_warps[threadIdx.x / warp] = own;
  __syncthreads();
  return combined(of_warps + first_warp, size / warp, to_base_two);
}

__device__ __forceinline__ Partial of_cluster(const Partial& own,
                                              [[maybe_unused]] float to_base_two) {
#if __CUDA_ARCH__ >= 900
  __shared__ Partial of_warps[largest_cluster * largest_team / warp];
  const unsigned warps = blockDim.x / warp, lane = threadIdx.x % warp,
                 blocks = __clusterSizeInBlocks();
  asm volatile("barrier.cluster.wait.aligned;");  // All have started, and so have shared memory.
  if (lane < blocks) {
    const Partial* const place =
        of_warps + (__clusterRelativeBlockRank() * warps) + (threadIdx.x / warp);
    *static_cast<Partial*>(__cluster_map_shared_rank(place, lane)) = own;
  }
  asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" : : : "memory");
  return combined(of_warps, blocks * warps, to_base_two);
#else
  return {own.largest, NAN};
#endif
}

/// A thread's part of a row.
template <class T, int vectors>
class Held {
  static constexpr unsigned length = in_vector<T>;

 public:
  /// Its vectors are `stride` apart, from the row's `first` on.
  __device__ __forceinline__ Held(std::size_t row_start, unsigned classes, unsigned first,
                                  unsigned stride)
      : stride_(static_cast<int>(stride)) {
    const unsigned head = min(classes, static_cast<unsigned>(-row_start % length));
    const unsigned whole = (classes - head) / length;
    left_ = static_cast<int>(whole - first);
    start_ = row_start + head + (first * length);
    const unsigned stray = first < head ? first : first + (whole * length);
    has_stray_ = stray < classes;
    to_stray_ = static_cast<int>(stray - head - (first * length));
  }

  __device__ __forceinline__ float load(const T* logits) {
    logits += start_;
    Logits<T> loaded[vectors];
#pragma unroll
    for (int v = 0; v < vectors; ++v) {
      if (has(v)) loaded[v] = load_vector(logits + (v * stride_ * length));
    }
    stray_ = has_stray_ ? widened(logits[to_stray_]) : -INFINITY;
    float largest = fmaxf(stray_, -FLT_MAX);
#pragma unroll
    for (int v = 0; v < vectors; ++v) {
      widen(loaded[v], values_[v]);
      float of_vector = values_[v][0];
#pragma unroll
      for (unsigned i = 1; i < length; ++i) of_vector = fmaxf(of_vector, values_[v][i]);
      if (has(v)) largest = fmaxf(largest, of_vector);
    }
    return largest;
  }

  __device__ __forceinline__ float weigh(float largest, float to_base_two) {
    float sum = stray_ = weight_of(stray_, largest, to_base_two);
#pragma unroll
    for (int v = 0; v < vectors; ++v) {
      float of_vector = -0.0F;
#pragma unroll
      for (unsigned i = 0; i < length; ++i)
        of_vector += values_[v][i] = weight_of(values_[v][i], largest, to_base_two);
      if (has(v)) sum += of_vector;
    }
    return sum;
  }

  __device__ __forceinline__ void store(float factor, Probability<T>* probabilities) {
    Probability<T>* const own = probabilities + start_;
#pragma unroll
    for (int v = 0; v < vectors; ++v) {
#pragma unroll
      for (float& value : values_[v]) value *= factor;
      if (has(v)) store_vector<T>(values_[v], own + (v * stride_ * length));
    }
    if (has_stray_) {
      const Floats<T> alone{stray_ * factor};
      own[to_stray_] = rounded<T>(alone).at[0];
    }
  }

 private:
  [[nodiscard]] __device__ __forceinline__ bool has(int v) const { return v * stride_ < left_; }

  std::size_t start_;
  int stride_, left_, to_stray_;
  bool has_stray_;
  Floats<T> values_[vectors];
  float stray_;
};

template <class T, int vectors, Meeting meeting>
__global__ void __launch_bounds__(largest_team, 1) held_rows(Arrays<T> arrays, Teams teams) {
#if __CUDA_ARCH__ >= 900
  if constexpr (meeting == Meeting::cluster)
    asm volatile("barrier.cluster.arrive.relaxed.aligned;");
#endif
  constexpr bool in_block = meeting == Meeting::block;
  const unsigned size = teams.size, team = in_block ? threadIdx.x / size : 0;
  const std::size_t row =
      in_block ? (std::size_t{blockIdx.x} * teams.in_block) + team : blockIdx.x / teams.pieces;
  const unsigned first = in_block ? threadIdx.x - (team * size)
                                  : (blockIdx.x % teams.pieces * size * vectors) + threadIdx.x;
  Held<T, vectors> held(row * arrays.classes, row < arrays.rows ? arrays.classes : 0, first, size);
  const float to_base_two = arrays.to_base_two;
  const int lanes = in_block ? static_cast<int>(size) : warp;

  Partial own{maximum_of(held.load(arrays.logits), lanes)};
  own.sum = sum_of(held.weigh(own.largest, to_base_two), lanes);
  Partial all = own;
  if constexpr (meeting == Meeting::cluster) {
    all = of_cluster(own, to_base_two);
  } else if constexpr (meeting == Meeting::collect) {
    all = combined(teams.partials + (row * teams.pieces), teams.pieces, to_base_two);
  } else if (size > warp) {
    all = of_team(own, team * size / warp, size, to_base_two);
  }
  if constexpr (meeting == Meeting::leave) {
    if (threadIdx.x == 0) teams.partials[blockIdx.x] = all;
  } else {
    held.store(__fdividef(weight_of(own.largest, all.largest, to_base_two), all.sum),
               arrays.probabilities);
  }
}

}  // namespace kerngauge::softmax
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
