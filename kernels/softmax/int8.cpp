#include "kernels/softmax/int8.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "kernels/softmax/plain.hpp"

namespace kerngauge::softmax {

void plain(std::span<const std::int8_t> logits, int fix_point, float* probabilities) {
  plain_row(logits, std::ldexp(1.0F, -fix_point), probabilities);
}

const char* way_name(Way way) {
  return std::array{"simd", "hardware", "c"}.at(static_cast<std::size_t>(way));
}

Way automatic_way(std::size_t classes, int fix_point, const Unit* unit) {
  const char* const forced = std::getenv(forcing_variable);
  if (forced != nullptr && std::strtol(forced, nullptr, 0) != 0) return Way::c;
  constexpr std::array<std::size_t, 9> neon_classes{2, 3, 4, 6, 8, 12, 16, 24, most_simd_classes};
  if (std::ranges::count(neon_classes, classes) > 0 && fix_point != 0 && std::abs(fix_point) <= 8) {
    return Way::simd;
  }
  return unit != nullptr && unit->takes(classes, fix_point) ? Way::hardware : Way::c;
}

double largest_error(std::span<const std::int8_t> logits, int fix_point,
                     const float* probabilities) {
  const auto weight = [&, largest = std::ranges::max(logits)](std::int8_t logit) {
    return std::exp(std::ldexp(static_cast<long double>(logit - largest), -fix_point));
  };
  long double sum = 0;
  for (const std::int8_t logit : logits) sum += weight(logit);
  constexpr double near_underflow = 1e-30;
  double largest = 0;
  for (std::size_t i = 0; i < logits.size(); ++i) {
    const auto exact = static_cast<double>(weight(logits[i]) / sum);
    const double error = std::abs(probabilities[i] - exact) / std::max(exact, near_underflow);
    largest = std::isnan(error) ? INFINITY : std::max(largest, error);
  }
  return largest;
}

}  // namespace kerngauge::softmax
