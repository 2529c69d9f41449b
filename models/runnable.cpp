#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "models/reference.hpp"

namespace kerngauge::models {
namespace {

constexpr std::size_t most_factors = 4;

bool slide_fits(const Layer& layer, const Slide& slide, int input, int output) {
  const std::int64_t span = slide.span();
  if (slide.pad_before > span + input) return false;
  if (layer.op == Op::transposed_conv) {
    return output + slide.pad_before <= (std::int64_t{input} * slide.stride) + span;
  }
  return (std::int64_t{output - 1} * slide.stride) - slide.pad_before <= input + span;
}

bool window_fits(const Network& network, const Layer& layer) {
  const Shape& from = network.input_of(layer).shape;
  const Shape& to = layer.shape;
  bool channels_fit = to.channels == from.channels;
  if (layer.op == Op::depthwise) {
    channels_fit = to.channels % from.channels == 0;
  } else if (has_weights(layer.op)) {
    channels_fit = from.channels % layer.groups == 0 && to.channels % layer.groups == 0;
  }
  const std::size_t biases = layer.bias.values.size();
  return channels_fit && slide_fits(layer, layer.y, from.height, to.height) &&
         slide_fits(layer, layer.x, from.width, to.width) &&
         layer.weights.values.size() == network.weight_count(layer) &&
         (biases == 0 || std::cmp_equal(biases, to.channels));
}

bool join_fits(const Network& network, const Layer& layer) {
  std::int64_t joined = 0;
  for (const std::size_t index : layer.inputs) {
    const Shape& from = network.layers[index].shape;
    joined += from.along(layer.axis);
    for (int axis = 0; axis < 3; ++axis) {
      const bool free = layer.op == Op::concat ? axis == layer.axis : from.along(axis) == 1;
      if (!free && from.along(axis) != layer.shape.along(axis)) return false;
    }
  }
  return layer.op != Op::concat || joined == layer.shape.along(layer.axis);
}

bool folds_into(const Shape& wide, const Shape& deep) {
  const std::int64_t side = wide.width / deep.width;
  return wide.width == deep.width * side && wide.height == deep.height * side &&
         wide.size() == deep.size();
}

bool stretches(const Layer& layer, int input, int output) {
  constexpr unsigned largest_bilinear = 64;
  const auto factor = static_cast<unsigned>(output / input);
  return output % input == 0 && (layer.interpolation == Interpolation::nearest ||
                                 (std::has_single_bit(factor) && factor <= largest_bilinear));
}

bool shapes_fit(const Network& network, const Layer& layer) {
  const Shape& to = layer.shape;
  if (layer.op == Op::input) return true;
  if (layer.op == Op::constant) return layer.weights.values.size() == to.size();
  if (layer.op == Op::add || layer.op == Op::multiply || layer.op == Op::concat) {
    return join_fits(network, layer);
  }
  const Shape& from = network.input_of(layer).shape;
  switch (layer.op) {
    case Op::reshape:
      return from.size() == to.size();
    case Op::hard_sigmoid:
      return from == to;
    case Op::space_to_depth:
      return folds_into(from, to);
    case Op::depth_to_space:
      return folds_into(to, from);
    case Op::upsample:
      return stretches(layer, from.height, to.height) && stretches(layer, from.width, to.width) &&
             to.channels == from.channels;
    default:
      return window_fits(network, layer);
  }
}

std::string fault_of(const Network& network, const Layer& layer) {
  if (!layer.unsupported.empty()) return "has the unsupported " + layer.unsupported;
  if (!shapes_fit(network, layer)) return "has sizes that do not fit its inputs or its weights";
  if (network.terms(layer) > most_terms) {
    return fmt::format("sums {} terms, and the limit is {}", network.terms(layer), most_terms);
  }
  const std::size_t most_inputs = layer.op == Op::multiply ? most_factors : most_addends;
  if (layer.op != Op::concat && layer.inputs.size() > most_inputs) {
    return fmt::format("has {} inputs, and the limit is {}", layer.inputs.size(), most_inputs);
  }
  for (const int bits : {layer.fix_point, layer.weights.fix_point, layer.bias.fix_point,
                         layer.sigmoid_input_shift, layer.sigmoid_output_shift}) {
    if (bits < -largest_fix_point || bits > largest_fix_point) {
      return fmt::format("has the fix point {0}, outside -{1} to {1}", bits, largest_fix_point);
    }
  }
  return "";
}

}  // namespace

std::string why_not_runnable(const Network& network) {
  for (const Layer& layer : network.layers) {
    if (const std::string fault = fault_of(network, layer); !fault.empty()) {
      return fmt::format("the layer '{}' {}", layer.name, fault);
    }
  }
  return "";
}

}  // namespace kerngauge::models
