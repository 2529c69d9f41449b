// The seeded logits, and the answer in doubles.
#pragma once

#include <algorithm>
#include <limits>

#include "devices/expected.hpp"
#include "devices/random.hpp"
#include "kernels/softmax/softmax.hpp"

namespace kerngauge::softmax {

/// From -10 to 10, or any byte.
template <class T>
arrays::Array<T> seeded_logits(const Softmax<T>& problem) {
  arrays::Array<T> logits(problem.outputs());
  for (std::size_t i = 0; i < logits.size(); ++i) {
    if constexpr (std::is_same_v<T, I8>) {
      logits[i] = static_cast<I8>(random_bits(4, i));
    } else {
      logits[i] = T(static_cast<float>(random_between(-10, 10, 4, i)));
    }
  }
  return logits;
}

template <class T>
std::vector<Expected> reference(const Softmax<T>& problem, const arrays::Array<T>& logits,
                                std::span<const std::size_t> indices) {
  const double scale = problem.scale();
  const auto logit = [&](std::size_t i) { return scale * static_cast<float>(logits[i]); };
  std::vector<Expected> expected;
  std::size_t start = 0, end = 0;
  double largest = 0, sum = 0;
  for (const std::size_t index : indices) {
    if (index < start || index >= end) {
      start = index - (index % problem.classes);
      end = start + problem.classes;
      largest = -std::numeric_limits<double>::infinity();
      for (std::size_t i = start; i < end; ++i) largest = std::max(largest, logit(i));
      sum = 0;
      for (std::size_t i = start; i < end; ++i) sum += std::exp(logit(i) - largest);
    }
    expected.emplace_back(std::exp(logit(index) - largest) / sum);
  }
  return expected;
}

}  // namespace kerngauge::softmax
