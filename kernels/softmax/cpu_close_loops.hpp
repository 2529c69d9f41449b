// The loops for logits that lie close together, as most do. One reference then serves for many
// rows, so no maximum is needed, and the exponentials take no notice of where a row ends.
#pragma once

#include <optional>

#include "kernels/softmax/cpu_loops.hpp"

namespace kerngauge::softmax {

struct CloseLoops {
  /// Of at least `widest_vector` logits, not in place. Nothing, and the weights are void, unless
  /// all are within about 44 of the first. The cache is asked for what lies ahead of `output`.
  std::optional<Partial> (*weigh)(const float* logits, std::span<float> weights,
                                  const void* output);
  /// Divides each row by its sum. `widest_vector` must divide the rows' count. It reads and writes
  /// up to a vector beyond them.
  void (*normalise)(const float* weights, std::size_t rows, std::size_t classes,
                    float* probabilities);

  /// In the instruction set that Highway chooses.
  static CloseLoops best();
};

}  // namespace kerngauge::softmax
