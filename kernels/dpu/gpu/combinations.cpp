// Sums and products of maps.
#include <algorithm>
#include <cmath>

#include "kernels/dpu/gpu/builder.hpp"
#include "models/arithmetic.hpp"

namespace kerngauge::dpu::gpu {
namespace {

using models::Layer;
using models::Network;
using models::Op;

/// Without its sizes. None if integers cannot do it.
std::optional<Pair> pair_of(const Network& network, const Layer& layer,
                            std::span<const Place> inputs) {
  const auto suits = [&](const Place& input) {
    return input.shape == layer.shape || input.shape == models::Shape{1, 1, layer.shape.channels};
  };
  if (inputs.size() != 2 || !std::ranges::all_of(inputs, suits)) return std::nullopt;
  if (layer.op == Op::add) {
    const std::optional<Addition> addition = addition_of(network, layer, 0);
    return addition ? std::optional(Pair{.addition = *addition}) : std::nullopt;
  }
  const int of_product = network.input_of(layer).fix_point + network.input_of(layer, 1).fix_point;
  const Finish finish = plan_rounding(layer, of_product - layer.fix_point, {0}, 128 * 128);
  if (finish.rounding.kind != Rounding::Kind::shift) return std::nullopt;
  return Pair{.multiplies = true,
              .narrowing = narrowing_of(layer, finish.rounding),
              .start = finish.starts[0]};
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
  const int one = network.input_of(layer, first).fix_point,
            other = network.input_of(layer, 1 - first).fix_point;
  const int fine = layer.fix_point + Addition::shift;
  // Beyond its fraction bits, the DPU cuts an input short before it adds. A factor has 16 bits.
  if (std::abs(one - other) > layer.fraction_bits || std::max(one, other) > fine ||
      fine - std::min(one, other) >= 16 || layer.activation == models::Activation::leaky)
    return std::nullopt;
  return Addition{.factors = (1U << (fine - one)) | (0x10000U << (fine - other)),
                  .clamps = layer.activation != models::Activation::none,
                  .high = models::activate(layer, 127)};
}

void add_combination(Builder& builder, const Layer& layer, std::span<const Place> inputs,
                     const Place& output) {
  std::optional<Pair> work = pair_of(builder.network, layer, inputs);
  if (!work) {
    add_in_doubles(builder, layer, inputs, output);
    return;
  }
  const auto extent_of = [](const Place& place) {
    return Extent{1, static_cast<int>(place.shape.pixels()), place.pitch};
  };
  work->input = extent_of(inputs[0]);
  work->other = extent_of(inputs[1]);
  work->output = extent_of(output);
  work->pieces = pieces_in(layer.shape.channels);
  work->items = work->output.width * pieces_in(layer.shape.channels);
  builder.add({*work, inputs[0], output, inputs[1]}, work->items);
}

}  // namespace kerngauge::dpu::gpu
