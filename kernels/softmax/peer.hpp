// What the variants that call another library share.
#pragma once

#include <algorithm>

#include "kernels/softmax/softmax.hpp"

namespace kerngauge::softmax {

/// oneDNN and cuDNN give plausible numbers for some rows that have no softmax.
template <class T>
void require_defined_rows(const Job<Softmax<T>>& job) {
  if (job.problem.file.empty()) return;  // The search would count in the first call.
  for (std::size_t row = 0; row < job.problem.rows; ++row) {
    const std::span logits(&job.input[row * job.problem.classes], job.problem.classes);
    if (!std::ranges::all_of(logits, [](float logit) { return logit < INFINITY; }) ||
        std::ranges::all_of(logits, [](float logit) { return logit == -INFINITY; })) {
      throw Unavailable(
          "row " + std::to_string(row) +
          " is all -inf or holds +inf or NaN, and the library does not promise NaN for it");
    }
  }
}

}  // namespace kerngauge::softmax
