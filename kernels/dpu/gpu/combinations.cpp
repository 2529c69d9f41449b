// Sums and products of maps.
#include <algorithm>
#include <cmath>

#include "kernels/dpu/gpu/builder.hpp"

namespace kerngauge::dpu::gpu {
namespace {

using models::Layer;
using models::Network;
using models::Op;

std::optional<Addition> in_integers(const Layer& layer, int shift, double largest) {
  const Finish finish = plan_rounding(layer, shift, {0}, largest);
  if (finish.rounding.kind != Rounding::Kind::shift) return std::nullopt;
  return Addition{.start = finish.starts[0], .narrowing = narrowing_of(layer, finish.rounding)};
}

std::optional<Addition> pair_of(const Network& network, const Layer& layer,
                                std::span<const Place> inputs) {
  const auto suits = [&](const Place& input) {
    return input.shape == layer.shape || input.shape == models::Shape{1, 1, layer.shape.channels};
  };
  if (inputs.size() != 2 || !std::ranges::all_of(inputs, suits)) return std::nullopt;
  if (layer.op == Op::add) return addition_of(network, layer, 0);
  return in_integers(
      layer,
      network.input_of(layer).fix_point + network.input_of(layer, 1).fix_point - layer.fix_point,
      128 * 128);
}

void add_in_doubles(Builder& builder, const Layer& layer, std::span<const Place> inputs,
                    const Place& output) {
  const models::Shape& shape = layer.shape;
  const int count = static_cast<int>(inputs.size());
  const Place stack =
      builder.new_map({count * shape.height, shape.width, shape.channels}, shape.channels);
  std::vector<int> fix_points;
  for (const Place& input : inputs) {
    add_repetition(builder, input, stack, shape, {},
                   static_cast<int>(fix_points.size()) * shape.height);
    fix_points.push_back(builder.network.input_of(layer, fix_points.size()).fix_point);
  }
  const bool multiplies = layer.op == Op::multiply;
  const int fine = multiplies ? 0 : std::ranges::min(fix_points) + layer.fraction_bits;
  std::vector<double> scales(inputs.size());
  std::ranges::transform(fix_points, scales.begin(),
                         [&](int own) { return std::ldexp(1, fine - own); });
  const Combination work{.multiplies = multiplies,
                         .operands = count,
                         .items = static_cast<int>(shape.size()),
                         .output_pitch = output.pitch,
                         .channels = shape.channels,
                         .scales = builder.add_constants(scales),
                         .narrowing = narrowing_of(layer, {.shift = fine - layer.fix_point})};
  builder.add({work, stack, output}, work.items);
}

}  // namespace

std::optional<Addition> addition_of(const Network& network, const Layer& layer, std::size_t first) {
  constexpr int largest_shift = 7;  // A factor is an unsigned byte.
  const int one = network.input_of(layer, first).fix_point,
            other = network.input_of(layer, 1 - first).fix_point;
  const int fine = std::max({one, other, layer.fix_point});
  // Beyond its fraction bits, the DPU cuts an input short before it adds.
  if (std::abs(one - other) > layer.fraction_bits || fine - std::min(one, other) > largest_shift)
    return std::nullopt;
  std::optional<Addition> addition =
      in_integers(layer, fine - layer.fix_point, 256 << largest_shift);
  if (addition) {
    addition->factor = 1U << (fine - one);
    addition->other_factor = 1U << (fine - other);
  }
  return addition;
}

void add_combination(Builder& builder, const Layer& layer, std::span<const Place> inputs,
                     const Place& output) {
  const std::optional<Addition> addition = pair_of(builder.network, layer, inputs);
  if (!addition) {
    add_in_doubles(builder, layer, inputs, output);
    return;
  }
  const auto pixels_of = [](const Place& place) { return static_cast<int>(place.shape.pixels()); };
  const int pieces = pieces_in(layer.shape.channels);
  const Pair work{.multiplies = layer.op == Op::multiply,
                  .input_pitch = inputs[0].pitch,
                  .other_pitch = inputs[1].pitch,
                  .output_pitch = output.pitch,
                  .input_pixels = pixels_of(inputs[0]),
                  .other_pixels = pixels_of(inputs[1]),
                  .pixels = pixels_of(output),
                  .items = pixels_of(output) * pieces,
                  .pieces = pieces,
                  .addition = *addition};
  builder.add({work, inputs[0], output, inputs[1]}, work.items);
}

}  // namespace kerngauge::dpu::gpu
