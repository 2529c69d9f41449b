#include "kernels/products/numbers.hpp"

#include <cstring>

#include "kernels/softmax/numbers.hpp"

namespace kerngauge::products {
namespace {

/// Calls the function with a number of that format.
auto with_number_of(Format format, auto function) {
  if (format == Format::f16) return function(softmax::Half{});
  if (format == Format::bf16) return function(softmax::BFloat16{});
  if (format == Format::i8) return function(std::int8_t{});
  if (format == Format::i32) return function(std::int32_t{});
  return function(float{});
}

}  // namespace

void encode(Format format, std::span<const float> values, std::byte* to) {
  with_number_of(format, [&]<class Number>(Number number) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      number = static_cast<Number>(values[i]);
      std::memcpy(to + (i * sizeof number), &number, sizeof number);
    }
  });
}

float decode(Format format, const std::byte* from) {
  return with_number_of(format, [&](auto number) {
    std::memcpy(&number, from, sizeof number);
    return static_cast<float>(number);
  });
}

}  // namespace kerngauge::products
