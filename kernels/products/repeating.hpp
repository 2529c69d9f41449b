// Arrays that repeat along each axis. If the factors repeat then so does their product, so a
// reference need only compute one corner of it, and every other element must equal one in that
// corner. The periods are primes, so that a tile in the wrong place shows.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "kernels/products/numbers.hpp"

namespace kerngauge::products {

struct Extent {
  Extent() = default;
  /// An axis that does not repeat.
  Extent(std::size_t length) : size(length), period(length) {}
  Extent(std::size_t length, std::size_t repeats_after)
      : size(length), period(std::min(length, repeats_after)) {}

  std::size_t size = 1, period = 1;
};

struct Position {
  std::size_t plane, row, column;
};

/// Columns change fastest.
struct Repeating {
  Format format = Format::f32;
  Extent planes, rows, columns;
  std::array<const char*, 3> axis_names{"matrix", "row", "column"};

  [[nodiscard]] std::size_t row_bytes() const { return columns.size * size_of(format); }
  [[nodiscard]] std::size_t bytes() const { return planes.size * rows.size * row_bytes(); }
  /// The elements in the first period of all three axes.
  [[nodiscard]] std::size_t corner() const { return planes.period * rows.period * columns.period; }
  [[nodiscard]] std::vector<std::size_t> corner_shape() const {
    return {planes.period, rows.period, columns.period};
  }
  [[nodiscard]] Position in_corner(std::size_t index) const {
    const std::size_t row = index / columns.period;
    return {row / rows.period, row % rows.period, index % columns.period};
  }
  /// Counts the distinct rows, and gives the one that this row repeats.
  [[nodiscard]] std::size_t distinct_row(std::size_t plane, std::size_t row) const {
    return ((plane % planes.period) * rows.period) + (row % rows.period);
  }
  /// Such as "matrix 0, row 3, column 70".
  [[nodiscard]] std::string name_of(Position at) const;
};

/// Copies between the host's memory and a device's, or within either, and waits for the copy.
using Copy = std::function<void(const std::byte* from, std::byte* to, std::size_t bytes)>;

/// Fills a device's array from its distinct rows, which are on the host at their full length.
void expand(const Repeating& shape, const std::byte* distinct_rows, std::byte* array,
            const Copy& copy);

/// Reads all of a device's array and gives its corner. Throws WrongAnswer, which names the element,
/// if the array does not repeat that corner.
void condense(const Repeating& shape, const std::byte* array, std::span<float> corner,
              const Copy& copy);

}  // namespace kerngauge::products
