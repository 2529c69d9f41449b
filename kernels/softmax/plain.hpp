// The scalar loop, with the maximum subtracted and the sum in double.
#pragma once

#include <algorithm>
#include <limits>

#include "kernels/softmax/softmax.hpp"

namespace kerngauge::softmax {

template <class T>
void plain_row(std::span<const T> logits, float scale, Probability<T>* probabilities) {
  constexpr bool keeps_weights = std::is_same_v<Probability<T>, float>;
  float largest = -std::numeric_limits<float>::infinity();
  for (const T logit : logits) largest = std::max(largest, static_cast<float>(logit));
  const auto weight_at = [&](std::size_t i) {
    return std::exp((static_cast<float>(logits[i]) - largest) * scale);
  };
  double sum = 0;
  for (std::size_t i = 0; i < logits.size(); ++i) {
    const float weight = weight_at(i);
    sum += weight;
    if constexpr (keeps_weights) probabilities[i] = weight;
  }
  for (std::size_t i = 0; i < logits.size(); ++i) {
    const float weight = keeps_weights ? static_cast<float>(probabilities[i]) : weight_at(i);
    probabilities[i] = Probability<T>(static_cast<float>(weight / sum));
  }
}

template <class T>
void plain_rows(const Job<Softmax<T>>& job, std::size_t first, std::size_t end) {
  const std::size_t classes = job.problem.classes;
  const float scale = job.problem.scale();
  for (std::size_t row = first; row < end; ++row) {
    plain_row<T>({&job.input[row * classes], classes}, scale, &job.output[row * classes]);
  }
}

}  // namespace kerngauge::softmax
