#include "support/arrays/number_type.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

namespace kerngauge::arrays {
namespace {

double value_of_half(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31, fraction = bits & 1023;
  double size = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::nan("");
  return bits >> 15 == 0 ? size : -size;
}

/// Calls `visit` with a 0 of the C++ type that holds such a number. A half is held as its 16 bits.
void with_native_type(NumberType type, const auto& visit) {
  const std::size_t size = type.size();
  if (type.kind == 'f' && size > 2) return size == 4 ? visit(0.0F) : visit(0.0);
  const auto either = [&]<class T>(T) {
    type.kind == 'i' ? visit(T{}) : visit(std::make_unsigned_t<T>{});
  };
  if (size == 1) either(std::int8_t{});
  if (size == 2) either(std::int16_t{});
  if (size == 4) either(std::int32_t{});
  if (size == 8) either(std::int64_t{});
}

template <class T>
T nearest(double value) {
  using Limits = std::numeric_limits<T>;
  if constexpr (Limits::is_integer) {
    if (std::isnan(value)) return 0;
    value = std::clamp(std::nearbyint(value), static_cast<double>(Limits::min()),
                       static_cast<double>(Limits::max()));
  }
  return static_cast<T>(value);
}

}  // namespace

void convert(NumberType from, std::span<const std::byte> values, NumberType to,
             std::span<std::byte> converted) {
  if (from == to) {
    std::memcpy(converted.data(), values.data(), values.size());
    return;
  }
  std::vector<double> wide(values.size() / from.size());
  with_native_type(from, [&](auto number) {
    for (std::size_t i = 0; i < wide.size(); ++i) {
      std::memcpy(&number, &values[i * sizeof number], sizeof number);
      wide[i] = from == NumberType{'f', 16} ? value_of_half(static_cast<std::uint16_t>(number))
                                            : static_cast<double>(number);
    }
  });
  with_native_type(to, [&]<class T>(T number) {
    for (std::size_t i = 0; i < wide.size(); ++i) {
      number = nearest<T>(wide[i]);
      std::memcpy(&converted[i * sizeof number], &number, sizeof number);
    }
  });
}

std::string conversion_note(NumberType from, NumberType to) {
  if (from == to) return "";
  const bool widens = from.kind == 'b' || (from.bits < to.bits && from.kind == to.kind);
  const bool fits_float = to == NumberType{'f', 32} && from.bits <= 16;
  const char* loss = to.kind == 'f' ? ", which rounds them" : ", which rounds and clips them";
  return fmt::format("its {} values are converted to {}{}", from.name(), to.name(),
                     widens || fits_float ? "" : loss);
}

}  // namespace kerngauge::arrays
