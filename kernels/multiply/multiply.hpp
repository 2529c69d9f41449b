// product = first * factor, pixel by pixel. Integers saturate, as in OpenCV.
#pragma once

#include <cstdint>

#include "devices/variant.hpp"
#include "kernels/arrays/stack.hpp"

namespace kerngauge::multiply {

template <class T>
struct Operands {
  arrays::Array<T> first, factor;
};

template <class T>
struct Multiply {
  using Input = Operands<T>;
  using Output = T;

  std::size_t width = 0, height = 0;
  unsigned repeats = 1;
  arrays::Source source;  ///< With no file, the input is seeded.

  [[nodiscard]] std::size_t outputs() const { return width * height; }
};

/// The product is multiplied by the factor again, `repeats` times in all, before it is stored. It
/// is a problem of its own, so that its cases never stand beside those of one multiply.
template <class T>
struct Fused : Multiply<T> {};

using U8 = std::uint8_t;
using U16 = std::uint16_t;

/// For the `Steps` of our own kernels, which serve both problems.
template <class T>
Steps counting_repeats(Steps steps, const Multiply<T>& /*problem*/) {
  return steps;
}
template <class T>
Steps counting_repeats(Steps steps, const Fused<T>& problem) {
  steps.batch = problem.repeats;
  steps.notes["caveat"] =
      "fused passes over memory once for all its repeats, and its time is divided by them. That "
      "is less traffic than the other variants have, so it is not ranked with them.";
  return steps;
}

}  // namespace kerngauge::multiply
