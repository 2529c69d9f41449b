// Seeded factors whose sums of products are exact. Each is a small whole number of units, so small
// that no partial sum passes 2^24 and a float holds it in whatever order a library adds. A result
// then has one right value, and the check needs no tolerance.
#pragma once

#include "kernels/products/repeating.hpp"

namespace kerngauge::products {

/// The most products in one sum.
inline constexpr std::size_t most_terms = 16'000'000;

struct Factor {
  Repeating shape;
  float unit = 1;
  std::vector<std::int16_t> units;  ///< The distinct rows, at their full length.

  [[nodiscard]] std::span<const std::int16_t> row(std::size_t plane, std::size_t index) const {
    return std::span(units).subspan(shape.distinct_row(plane, index) * shape.columns.size,
                                    shape.columns.size);
  }
  /// Fills a device's array of `shape.bytes()`.
  void write_to(std::byte* array, const Copy& copy) const;
};

struct Factors {
  Factor data, weights;

  /// What a result of that format holds, for a sum of products of units.
  [[nodiscard]] float result(Format format, std::int32_t sum) const;
};

/// A row of the weights has all the terms of one sum. No factor is 0, so every term counts.
///   f32  Each row's first weight takes 12 bits, so rounding to tf32 changes the sum.
///   i8   The data is positive, so a library may take it as signed or as unsigned.
Factors seeded_factors(Type type, const Repeating& data, const Repeating& weights);

std::int32_t dot(std::span<const std::int16_t> one, std::span<const std::int16_t> other);

}  // namespace kerngauge::products
