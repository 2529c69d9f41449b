// Rows of up to 32 classes, each taken by one thread.
#pragma once

#include "kernels/softmax/cuda_vectors.cuh"

// Offsets are small, and quicker in 32 bits.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)
namespace kerngauge::softmax {

template <class T, int classes>
__global__ void packed_rows(Arrays<T> arrays) {
  const std::size_t at = ((std::size_t{blockIdx.x} * blockDim.x) + threadIdx.x) * in_vector<T>;
  if (at >= arrays.rows * classes) return;
  Floats<T> values;
  widen(load_vector(arrays.logits + at), values);
#pragma unroll
  for (int start = 0; start < in_vector<T>; start += classes) {
    float* const row = values + start;
    float largest = row[0], sum = 0;
#pragma unroll
    for (int i = 1; i < classes; ++i) largest = fmaxf(largest, row[i]);
#pragma unroll
    for (int i = 0; i < classes; ++i)
      sum += row[i] = weight_of(row[i], largest, arrays.to_base_two);
    const float factor = __fdividef(1, sum);
#pragma unroll
    for (int i = 0; i < classes; ++i) row[i] *= factor;
  }
  store_vector<T>(values, arrays.probabilities + at);
}

/// A row of an even length is walked from its own `turn` on, so that threads meet different banks.
__device__ __forceinline__ void for_classes(float* row, int classes, int turn,
                                            const auto& function) {
  if (classes % 2 == 1) {
#pragma unroll 4
    for (int i = 0; i < classes; ++i) function(row[i]);
  } else {
#pragma unroll 2
    for (int i = turn; i < turn + classes; ++i) function(row[i < classes ? i : i - classes]);
  }
}

template <class T>
__global__ void __launch_bounds__(staged_threads) staged_rows(Arrays<T> arrays, int rows_in_block) {
  constexpr int length = in_vector<T>, most_vectors = most_held / length;
  __shared__ alignas(32) float stage[staged_threads * most_held];
  const auto thread = static_cast<int>(threadIdx.x);
  const std::size_t first_row = std::size_t{blockIdx.x} * rows_in_block;
  const int rows = static_cast<int>(std::min<std::size_t>(rows_in_block, arrays.rows - first_row));
  const int classes = arrays.classes, count = rows * classes;
  const std::size_t start = first_row * classes;
  const auto place = [&](int v) { return ((v * staged_threads) + thread) * length; };

  Logits<T> loaded[most_vectors];
#pragma unroll
  for (int v = 0; v < most_vectors; ++v) {
    if (place(v) < count) loaded[v] = load_vector(arrays.logits + start + place(v));
  }
#pragma unroll
  for (int v = 0; v < most_vectors; ++v) {
    if (place(v) >= count) break;
    Vector<float, length> values;
    widen(loaded[v], values.at);
    *reinterpret_cast<Vector<float, length>*>(stage + place(v)) = values;
  }
  __syncthreads();
  const int turn = thread % classes;
  for (int index = thread; index < rows; index += staged_threads) {
    float* const row = stage + (index * classes);
    float largest = -FLT_MAX, sum = 0;
    for_classes(row, classes, turn, [&](float logit) { largest = fmaxf(largest, logit); });
    for_classes(row, classes, turn, [&](float& value) {
      sum += value = weight_of(value, largest, arrays.to_base_two);
    });
    for_classes(row, classes, turn,
                [factor = __fdividef(1, sum)](float& weight) { weight *= factor; });
  }
  __syncthreads();
#pragma unroll
  for (int v = 0; v < most_vectors; ++v) {
    if (place(v) >= count) break;
    const auto values = *reinterpret_cast<const Vector<float, length>*>(stage + place(v));
    store_vector<T>(values.at, arrays.probabilities + start + place(v));
  }
}

}  // namespace kerngauge::softmax
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
