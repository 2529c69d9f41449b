// The inputs of `multiply`, and its answer.
#pragma once

#include <algorithm>
#include <limits>

#include "devices/expected.hpp"
#include "devices/random.hpp"
#include "kernels/multiply/multiply.hpp"

namespace kerngauge::multiply {

/// Any number of bits is as likely as any other, since evenly spread values nearly all saturate.
template <class T>
T seeded_integer(std::uint64_t bits) {
  // OpenCV 4.6 overflows on a product of 2^31 or more.
  constexpr std::uint64_t largest = 46340;
  constexpr unsigned digits = std::numeric_limits<T>::digits;
  const auto value = static_cast<T>(static_cast<T>(bits) >> ((bits >> 32U) % digits));
  return static_cast<T>(value % (largest + 1));
}

template <class T>
Operands<T> operands(const Multiply<T>& problem) {
  const std::size_t pixels = problem.outputs();
  if (!problem.source.file.empty()) {
    arrays::Array<T> image = arrays::read_stack<T>(problem.source, pixels);
    return {.first = std::vector(image), .factor = std::move(image)};
  }
  Operands<T> seeded{arrays::Array<T>(pixels), arrays::Array<T>(pixels)};
  for (std::size_t i = 0; i < pixels; ++i) {
    if constexpr (std::is_floating_point_v<T>) {
      // Factors near 1 in size keep a thousand repeats finite and normal.
      const double step = random_between(-0.06, 0.06, 2, i);
      seeded.first[i] = static_cast<T>(random_between(-100, 100, 1, i));
      seeded.factor[i] = static_cast<T>(std::copysign(0.97, step) + step);
    } else if (sizeof(T) == 1 && i < 65536) {  // Every pair of bytes, in a scattered order.
      const std::size_t pair = (i + 1) * 40503;
      seeded.first[i] = static_cast<T>(pair);
      seeded.factor[i] = static_cast<T>(pair >> 8U);
    } else {
      seeded.first[i] = seeded_integer<T>(random_bits(1, i));
      seeded.factor[i] = seeded_integer<T>(random_bits(2, i));
    }
  }
  return seeded;
}

/// A double holds each product exactly, so there is one right answer.
template <class T>
std::vector<Expected> reference(const Multiply<T>& problem, const Operands<T>& input,
                                std::span<const std::size_t> indices) {
  std::vector<Expected> expected;
  expected.reserve(indices.size());
  for (const std::size_t i : indices) {
    double value = input.first[i];
    for (unsigned repeat = 0; repeat < problem.repeats; ++repeat) {
      value *= input.factor[i];
      if constexpr (std::is_integral_v<T>) {
        value = std::min<double>(value, std::numeric_limits<T>::max());
      } else {
        value = static_cast<T>(value);
      }
    }
    expected.emplace_back(value);
  }
  return expected;
}

}  // namespace kerngauge::multiply
