// The types in which `gemm` and `conv` multiply, and the formats in which they store numbers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace kerngauge::products {

/// tf32 is stored as f32, and lets tensor cores keep only 11 bits of each factor.
enum class Type : std::uint8_t { f32, tf32, f16, bf16, i8 };
inline constexpr std::array type_names{"f32", "tf32", "f16", "bf16", "i8"};

constexpr const char* name_of(Type type) { return type_names.at(static_cast<std::size_t>(type)); }

enum class Format : std::uint8_t { f32, f16, bf16, i8, i32 };

/// That of the factors.
constexpr Format format_of(Type type) {
  return std::array{Format::f32, Format::f32, Format::f16, Format::bf16, Format::i8}.at(
      static_cast<std::size_t>(type));
}

constexpr std::size_t size_of(Format format) {
  return std::array<std::size_t, 5>{4, 2, 2, 1, 4}.at(static_cast<std::size_t>(format));
}

/// The 16-bit formats round to the nearest, and ties to even.
void encode(Format format, std::span<const float> values, std::byte* to);
float decode(Format format, const std::byte* from);

}  // namespace kerngauge::products
