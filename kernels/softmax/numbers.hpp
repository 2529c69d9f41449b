// The two 16-bit floats. Conversions round to the nearest, and ties to even.
#pragma once

#include <bit>
#include <cstdint>

namespace kerngauge::softmax {

/// IEEE binary16.
struct Half {
  std::uint16_t bits;

  Half() = default;
  explicit Half(float value) {
    const auto all = std::bit_cast<std::uint32_t>(value), size = all & 0x7FFFFFFFU;
    std::uint32_t rounded = (size - (112U << 23U) + 0xFFFU + ((size >> 13U) & 1U)) >> 13U;
    // Beside a half, a float's last bit is worth a subnormal's.
    if (size < (113U << 23U))
      rounded = std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) & 0x7FFU;
    if (size >= (143U << 23U)) rounded = size > 0x7F800000U ? 0x7E00U : 0x7C00U;
    bits = static_cast<std::uint16_t>(rounded | ((all >> 16U) & 0x8000U));
  }
  operator float() const {
    const std::uint32_t size = (bits & 0x7FFFU) << 13U;
    const float value = size >= (31U << 23U) ? std::bit_cast<float>(size | 0x7F800000U)
                                             : std::bit_cast<float>(size) * 0x1p112F;
    return (bits & 0x8000U) != 0 ? -value : value;
  }
};

/// A float's upper half.
struct BFloat16 {
  static constexpr bool dumped_as_float = true;  // NumPy has no such type.
  std::uint16_t bits;

  BFloat16() = default;
  explicit BFloat16(float value) {
    const auto all = std::bit_cast<std::uint32_t>(value);
    const bool is_nan = (all & 0x7FFFFFFFU) > 0x7F800000U;
    bits =
        static_cast<std::uint16_t>(is_nan ? 0x7FC0U : (all + 0x7FFFU + ((all >> 16U) & 1U)) >> 16U);
  }
  operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
};

}  // namespace kerngauge::softmax
