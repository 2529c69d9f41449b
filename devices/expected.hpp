// What a reference says about outputs.
#pragma once

#include <cmath>
#include <cstddef>

namespace kerngauge {

struct Expected {
  Expected(double exact) : value(exact), scale(std::abs(exact)) {}
  Expected(double exact, double size) : value(exact), scale(size) {}

  double value;
  /// What a relative error is relative to. For a sum that may cancel, the sum of its terms' sizes.
  double scale;
};

/// Outputs that have the same reference as earlier ones, as where a batch holds an input again.
struct Repeat {
  std::size_t first, original, count;
};

}  // namespace kerngauge
