#include "kernels/products/factors.hpp"

#include <cmath>
#include <numeric>

#include "devices/random.hpp"

namespace kerngauge::products {
namespace {

/// bf16 holds so many units, and two products of a byte with it fit the 16 bits in which x86 adds
/// them without VNNI.
constexpr std::uint64_t most_units = 64;
/// The odd numbers between this and its double have one bit more than tf32 keeps.
constexpr std::uint64_t beyond_tf32 = 2048;
static_assert(most_terms + (2 * beyond_tf32 * most_units) <= 1U << 24U);

Factor seeded_factor(Type type, const Repeating& shape, std::uint64_t largest, bool with_signs,
                     std::uint64_t seed) {
  const std::size_t rows = shape.planes.period * shape.rows.period;
  const auto [length, period] = shape.columns;
  // With this unit no sum overflows f16, and none is subnormal.
  Factor factor{shape, type == Type::i8 ? 1 : 1.0F / most_units,
                std::vector<std::int16_t>(rows * length)};
  for (std::size_t start = 0; start < factor.units.size(); start += length) {
    for (std::size_t i = start; i < start + period; ++i) {
      const std::uint64_t bits = random_bits(seed, i);
      const int size = 1 + static_cast<int>(((bits >> 32U) * largest) >> 32U);
      factor.units[i] = static_cast<std::int16_t>(with_signs && (bits & 1U) != 0 ? -size : size);
    }
    for (std::size_t i = start + period; i < start + length; ++i)
      factor.units[i] = factor.units[i - period];
  }
  return factor;
}

}  // namespace

void Factor::write_to(std::byte* array, const Copy& copy) const {
  std::vector<std::byte> distinct_rows(units.size() * size_of(shape.format));
  std::array<float, 1024> values{};
  for (std::size_t first = 0; first < units.size(); first += values.size()) {
    const std::size_t count = std::min(values.size(), units.size() - first);
    for (std::size_t i = 0; i < count; ++i) values[i] = unit * static_cast<float>(units[first + i]);
    encode(shape.format, std::span(values).first(count),
           &distinct_rows[first * size_of(shape.format)]);
  }
  expand(shape, distinct_rows.data(), array, copy);
}

float Factors::result(Format format, std::int32_t sum) const {
  const std::array exact{static_cast<float>(sum) * data.unit * weights.unit};
  std::array<std::byte, sizeof(float)> stored{};
  encode(format, exact, stored.data());
  return decode(format, stored.data());
}

Factors seeded_factors(Type type, const Repeating& data, const Repeating& weights) {
  const std::size_t terms = weights.columns.size, largest_product = most_terms / terms;
  const auto largest = std::min(most_units, static_cast<std::uint64_t>(std::sqrt(largest_product)));
  Factors factors{seeded_factor(type, data, largest, type != Type::i8, 1),
                  seeded_factor(type, weights, largest, true, 2)};
  for (std::size_t i = 0; type == Type::f32 && i < factors.weights.units.size(); i += terms) {
    factors.weights.units[i] =
        static_cast<std::int16_t>((beyond_tf32 + (random_bits(3, i) % beyond_tf32)) | 1U);
  }
  return factors;
}

std::int32_t dot(std::span<const std::int16_t> one, std::span<const std::int16_t> other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), std::int32_t{0});
}

}  // namespace kerngauge::products
