// The loops for logits that lie close together, as most do. One reference then serves for many
// rows, so no maximum is needed, and the exponentials take no notice of where a row ends.
#pragma once

#include <optional>

#include "kernels/softmax/cpu_loops.hpp"

namespace kerngauge::softmax {

/// Where some logits lie in the problem's own arrays, whatever their types. The cache is asked for
/// what follows there, so that memory is busy while the exponentials are computed.
struct Streams {
  template <class T>
  Streams(const T* logits, const Probability<T>* probabilities)
      : input(reinterpret_cast<const char*>(logits)),
        output(reinterpret_cast<const char*>(probabilities)),
        logit_bytes(sizeof(T)),
        probability_bytes(sizeof(Probability<T>)) {}

  const char *input, *output;
  std::size_t logit_bytes, probability_bytes;
};

struct CloseLoops {
  /// Of at least `widest_vector` logits, not in place. Nothing, and the weights are void, unless
  /// all are within about 44 of the first.
  std::optional<Partial> (*weigh)(const float* logits, std::span<float> weights,
                                  const Streams& streams);
  /// Divides each row by its sum. `widest_vector` must divide the rows' count. It reads and writes
  /// up to a vector beyond them.
  void (*normalise)(const float* weights, std::size_t rows, std::size_t classes,
                    float* probabilities);

  /// In the instruction set that Highway chooses.
  static CloseLoops best();
};

}  // namespace kerngauge::softmax
