// The DPU's rules for turning exact values into int8, as VART's cpu-runner has them.
// Doubles hold all of these values exactly.
#pragma once

#include <span>

#include "models/network.hpp"

namespace kerngauge::models {

/// To the nearest, with ties towards plus infinity, and then into the range of int8.
std::int8_t dpu_round(double value);

/// Applies the layer's activation to a value in units of its output, and rounds.
std::int8_t activate(const Layer& layer, double value);

/// A stored value at another fix point.
std::int8_t rescale(std::int8_t value, int from, int to);

std::int8_t hard_sigmoid(const Layer& layer, std::int8_t value);
/// Gives a hard sigmoid the shifts and the fix point that suit an input at that fix point.
void set_hard_sigmoid(Layer& layer, int input_fix_point);

/// Along one axis, an upsampled pixel is `before` and `after`, of which the second weighs `weight`
/// and both together twice the factor.
struct Blend {
  int before, after, weight;
};
Blend blend_at(Interpolation interpolation, int output, int inputs, int factor);

/// The DPU divides by multiplying with `numerator` / 2^`shift`.
struct Reciprocal {
  int numerator, shift;
};
Reciprocal average_factor(const Layer& layer);

/// A bias in the units of the layer's products. It may keep a fraction.
double scaled_bias(const Layer& layer, int input_fix_point, std::size_t channel);

/// Bytes in 16 bits each, which compilers multiply twice as fast.
using WideValues = std::vector<std::int16_t>;
std::int32_t dot_product(const WideValues& one, const std::int8_t* other);

}  // namespace kerngauge::models
