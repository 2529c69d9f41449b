#include "kernels/products/repeating.hpp"

#include <fmt/format.h>

#include <cstring>

#include "devices/variant.hpp"

namespace kerngauge::products {
namespace {

/// Each copy doubles what is filled, so a large array takes few of them.
void repeat_start(std::byte* array, Extent extent, std::size_t stride, const Copy& copy) {
  for (std::size_t filled = extent.period; filled < extent.size; filled *= 2)
    copy(array, array + (filled * stride), std::min(filled, extent.size - filled) * stride);
}

bool repeats(const Repeating& shape, const std::byte* row, const std::byte* period) {
  const std::size_t start = shape.columns.period * size_of(shape.format);
  return std::memcmp(row, period, start) == 0 &&
         std::memcmp(row + start, row, shape.row_bytes() - start) == 0;
}

/// For a row whose bytes differ. Its values may still be equal, since zero has two signs.
void require_equal_values(const Repeating& shape, Position at, const std::byte* row,
                          const std::byte* period) {
  const std::size_t size = size_of(shape.format);
  for (; at.column < shape.columns.size; ++at.column) {
    const Position first{at.plane % shape.planes.period, at.row % shape.rows.period,
                         at.column % shape.columns.period};
    const std::byte *const own = row + (at.column * size), *const other =
                                                               period + (first.column * size);
    const float value = decode(shape.format, own), expected = decode(shape.format, other);
    if (value == expected || std::memcmp(own, other, size) == 0) continue;
    throw WrongAnswer(fmt::format("({}) is {}, but ({}) has the same factors and is {}",
                                  shape.name_of(at), value, shape.name_of(first), expected));
  }
}

}  // namespace

std::string Repeating::name_of(Position at) const {
  return fmt::format("{} {}, {} {}, {} {}", axis_names[0], at.plane, axis_names[1], at.row,
                     axis_names[2], at.column);
}

void expand(const Repeating& shape, const std::byte* distinct_rows, std::byte* array,
            const Copy& copy) {
  const std::size_t plane_bytes = shape.rows.size * shape.row_bytes(),
                    distinct_bytes = shape.rows.period * shape.row_bytes();
  for (std::size_t plane = 0; plane < shape.planes.period; ++plane) {
    copy(distinct_rows + (plane * distinct_bytes), array + (plane * plane_bytes), distinct_bytes);
    repeat_start(array + (plane * plane_bytes), shape.rows, shape.row_bytes(), copy);
  }
  repeat_start(array, shape.planes, plane_bytes, copy);
}

void condense(const Repeating& shape, const std::byte* array, std::span<float> corner,
              const Copy& copy) {
  constexpr std::size_t piece_bytes = std::size_t{4} << 20U;
  const std::size_t size = size_of(shape.format), period_bytes = shape.columns.period * size,
                    row_bytes = shape.row_bytes(), rows = shape.planes.size * shape.rows.size,
                    in_piece = std::min(rows, divide_up(piece_bytes, row_bytes));
  std::vector<std::byte> piece(in_piece * row_bytes), periods(shape.corner() * size);
  for (std::size_t first = 0; first < rows; first += in_piece) {
    const std::size_t count = std::min(in_piece, rows - first);
    copy(array + (first * row_bytes), piece.data(), count * row_bytes);
    for (std::size_t i = 0; i < count; ++i) {
      const Position at{(first + i) / shape.rows.size, (first + i) % shape.rows.size, 0};
      const std::byte* const row = &piece[i * row_bytes];
      std::byte* const period = &periods[shape.distinct_row(at.plane, at.row) * period_bytes];
      if (at.plane < shape.planes.period && at.row < shape.rows.period)
        std::memcpy(period, row, period_bytes);
      if (!repeats(shape, row, period)) require_equal_values(shape, at, row, period);
    }
  }
  for (std::size_t i = 0; i < corner.size(); ++i)
    corner[i] = decode(shape.format, &periods[i * size]);
}

}  // namespace kerngauge::products
