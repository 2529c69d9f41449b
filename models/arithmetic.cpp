#include "models/arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace kerngauge::models {

std::int8_t dpu_round(double value) {
  const double clamped = std::clamp(value, -128.0, 127.0);
  const double below = std::floor(clamped);
  // With no branch, since the fraction cannot be predicted.
  return static_cast<std::int8_t>(static_cast<int>(below) +
                                  static_cast<int>(clamped - below >= 0.5));
}

std::int8_t activate(const Layer& layer, double value) {
  if (value < 0 && layer.activation != Activation::none) {
    value *= layer.activation == Activation::leaky ? layer.slope : 0;
  }
  // The cap is 6.0 only at fix point 4, but the DPU has no other.
  if (layer.activation == Activation::relu6 && layer.fix_point <= 4) value = std::min(value, 96.0);
  return dpu_round(value);
}

std::int8_t rescale(std::int8_t value, int from, int to) {
  return dpu_round(std::ldexp(value, to - from));
}

std::int8_t hard_sigmoid(const Layer& layer, std::int8_t value) {
  constexpr double sixth = 2731;  // In units of 2^-14.
  const double shifted = sixth * (value + std::ldexp(3, layer.sigmoid_input_shift));
  return dpu_round(std::ldexp(std::clamp(shifted, 0.0, 0x1p32), -layer.sigmoid_output_shift));
}

void set_hard_sigmoid(Layer& layer, int input_fix_point) {
  // The product must fit 32 bits. At any finer fix point, every input gives one half anyway.
  constexpr int finest = 18, bits_of_a_sixth = 14;
  layer.fix_point = 7;  // So that int8 saturates where the function does.
  layer.sigmoid_input_shift = std::min(input_fix_point, finest);
  layer.sigmoid_output_shift = layer.sigmoid_input_shift + bits_of_a_sixth - layer.fix_point;
}

Blend blend_at(Interpolation interpolation, int output, int inputs, int factor) {
  if (interpolation == Interpolation::nearest) return {output / factor, output / factor, 0};
  const int offset = interpolation == Interpolation::half_pixel ? 1 - factor : 0;
  const int place = std::max((2 * output) + offset, 0), before = place / (2 * factor);
  return {before, std::min(before + 1, inputs - 1), place % (2 * factor)};
}

Reciprocal average_factor(const Layer& layer) {
  static const std::map<int, Reciprocal> squares{
      {3, {7, 6}}, {5, {10, 8}}, {6, {7, 8}}, {7, {21, 10}}, {14, {21, 12}}};
  const auto fixed = squares.find(layer.y.kernel);
  if (layer.y.kernel == layer.x.kernel && fixed != squares.end()) return fixed->second;
  const double area = static_cast<double>(layer.y.kernel) * layer.x.kernel;
  Reciprocal best{0, 0};
  double least_error = 1;
  for (int shift = 0; std::ldexp(1, shift) < 128 * area; ++shift) {
    const double numerator = std::round(std::ldexp(1, shift) / area);
    const double error = std::abs(std::ldexp(numerator, -shift) - (1 / area));
    if (error < least_error) {
      least_error = error;
      best = {static_cast<int>(numerator), shift};
    }
  }
  return best;
}

double scaled_bias(const Layer& layer, int input_fix_point, std::size_t channel) {
  if (layer.bias.values.empty()) return 0;
  return std::ldexp(layer.bias.values[channel],
                    input_fix_point + layer.weights.fix_point - layer.bias.fix_point);
}

std::int32_t dot_product(const WideValues& one, const std::int8_t* other) {
  std::int32_t sum = 0;
  for (std::size_t i = 0; i < one.size(); ++i) sum += one[i] * other[i];
  return sum;
}

}  // namespace kerngauge::models
