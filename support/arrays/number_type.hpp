// The types of number that a file of arrays may hold, and conversion between them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>
#include <string>

namespace kerngauge::arrays {

struct NumberType {
  char kind = 'u';  ///< As NumPy spells it: 'b' is boolean, and the others are 'u', 'i' and 'f'.
  unsigned bits = 8;

  template <class T>
  static NumberType of() {
    const char integer_kind = std::is_signed_v<T> ? 'i' : 'u';
    return {std::is_integral_v<T> ? integer_kind : 'f', 8 * sizeof(T)};
  }
  bool operator==(const NumberType&) const = default;

  /// The type's name as the axis `dtype` spells it: "u8", "f32".
  [[nodiscard]] std::string name() const {
    return kind == 'b' ? "bool" : kind + std::to_string(bits);
  }
  /// The bytes that one number takes in memory, where 12 bits take two.
  [[nodiscard]] std::size_t size() const { return std::bit_ceil(std::max(bits, 8U)) / 8; }
};

/// `to` is `from` itself, u8, i8, u16 or f32. An integer is rounded to the nearest and clipped, and
/// NaN becomes 0.
void convert(NumberType from, std::span<const std::byte> values, NumberType to,
             std::span<std::byte> converted);

/// What `convert` does to the values, as a sentence. Empty if the types are the same.
std::string conversion_note(NumberType from, NumberType to);

}  // namespace kerngauge::arrays
