#include "kernels/dpu/plan/rounding.hpp"

#include <algorithm>
#include <cmath>

#include "models/arithmetic.hpp"

namespace kerngauge::dpu {
namespace {

/// A range of 256 steps, shifted left by this much, still leaves room in 32 bits.
constexpr int largest_shift = 22;

bool is_whole(double value) { return value == std::floor(value); }

/// False unless the slope is a small number over a power of two, as the DPU's own 26/256 is.
bool set_slope(Rounding& rounding, double slope) {
  for (int bits = 0; slope > 0 && slope <= 1 && rounding.shift + bits <= largest_shift; ++bits) {
    if (!is_whole(std::ldexp(slope, bits))) continue;
    rounding.slope = static_cast<std::int32_t>(std::ldexp(slope, bits));
    rounding.slope_shift = rounding.shift + bits;
    rounding.lowest =
        static_cast<std::int32_t>(-std::ceil(std::ldexp(129, rounding.shift) / slope));
    return true;
  }
  return false;
}

}  // namespace

Finish plan_rounding(const models::Layer& layer, int shift, const std::vector<double>& biases,
                     double largest_sum) {
  const models::Layer rule{
      .fix_point = layer.fix_point, .activation = layer.activation, .slope = layer.slope};
  Finish finish{{.shift = shift}, std::vector<std::int32_t>(biases.size()), biases};
  Rounding& rounding = finish.rounding;
  const auto [least_bias, most_bias] = std::ranges::minmax(biases);
  const bool fits =
      shift >= 0 && shift <= largest_shift &&
      largest_sum + std::max(most_bias, -least_bias) + std::ldexp(129, shift) < 0x1p31;
  if (fits && layer.activation != models::Activation::leaky) {
    // Such an activation only clamps, which may as well follow the rounding. Beside a whole sum,
    // the fraction of a bias cannot change the floor.
    rounding.kind = Rounding::Kind::shift;
    rounding.low = int{models::activate(rule, -128)};
    rounding.high = int{models::activate(rule, 127)};
    std::ranges::transform(biases, finish.starts.begin(), [&](double bias) {
      return static_cast<std::int32_t>(std::floor(bias + std::ldexp(0.5, shift)));
    });
  } else if (fits && std::ranges::all_of(biases, is_whole) && set_slope(rounding, layer.slope)) {
    rounding.kind = Rounding::Kind::leaky;
    std::ranges::transform(biases, finish.starts.begin(),
                           [](double bias) { return static_cast<std::int32_t>(bias); });
  } else {
    rounding.exactly = [=](std::int32_t sum, std::size_t channel) {
      return models::activate(rule, std::ldexp(sum + biases[channel % biases.size()], -shift));
    };
  }
  return finish;
}

Finish plan_sums(const models::Network& network, const models::Layer& layer,
                 int weights_fix_point) {
  const int input_fix_point = network.input_of(layer).fix_point;
  std::vector<double> biases(static_cast<std::size_t>(layer.shape.channels));
  for (std::size_t c = 0; c < biases.size(); ++c)
    biases[c] = models::scaled_bias(layer, input_fix_point, c);
  return plan_rounding(layer, input_fix_point + weights_fix_point - layer.fix_point, biases,
                       128.0 * 128 * static_cast<double>(network.terms(layer)));
}

Finish plan_blends(const models::Network& network, const models::Layer& layer) {
  const models::Layer& source = network.input_of(layer);
  const auto whole = static_cast<int>(4 * layer.shape.pixels() / source.shape.pixels());
  return plan_rounding(layer, source.fix_point + std::ilogb(whole) - layer.fix_point, {0},
                       128.0 * whole);
}

std::function<std::int8_t(std::int8_t)> value_function(const models::Network& network,
                                                       const models::Layer& layer) {
  if (layer.op == models::Op::hard_sigmoid)
    return [&layer](std::int8_t value) { return models::hard_sigmoid(layer, value); };
  const models::Layer& gate = network.input_of(layer, 1);
  const int shift = layer.fix_point - gate.fix_point - network.input_of(layer).fix_point;
  return [&layer, &gate, shift](std::int8_t value) {
    return models::activate(layer, std::ldexp(value * models::hard_sigmoid(gate, value), shift));
  };
}

}  // namespace kerngauge::dpu
