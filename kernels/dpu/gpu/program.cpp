// Goes through a network, and decides what is fused, what is written in place and what is copied.
#include "kernels/dpu/gpu/program.hpp"

#include <algorithm>
#include <map>

#include "kernels/dpu/gpu/builder.hpp"

namespace kerngauge::dpu::gpu {
namespace {

using models::Layer;
using models::Network;
using models::Op;

class Planner {
 public:
  Planner(const Network& network, int batch, const Gpu& gpu)
      : builder_(network, batch, gpu),
        network_(network),
        layers_(network.layers),
        uses_(count_uses(network)),
        is_tapped_(layers_.size()) {}

  Program plan() && {
    for (std::size_t i = layers_.size(); i-- > 0;) {
      if (uses_[i] > 0) look_ahead(i);
    }
    for (const std::size_t input : network_.inputs)
      builder_.program.inputs.push_back(add_given(input));
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      builder_.layer_name = layers_[i].name;
      if (uses_[i] > 0 && !is_fused(i)) add_layer(i);
    }
    for (const std::size_t output : network_.outputs) {
      builder_.layer_name = layers_[output].name;
      builder_.placer.keep_to_end(
          builder_.program.outputs.emplace_back(dense(places_.at(output))).map);
    }
    builder_.program.places = builder_.placer.place();
    return std::move(builder_.program);
  }

 private:
  void look_ahead(std::size_t index) {
    const Layer& layer = layers_[index];
    builder_.layer_name = layer.name;
    if (builder_.gpu.way == Way::wgmma && is_convolution(builder_, layer) &&
        layer.y.kernel * layer.x.kernel > 1)
      is_tapped_[layer.inputs[0]] = true;
    if (layer.op == Op::concat && layer.axis == 2) place_parts(index);
    if (layer.op != Op::add || layer.inputs.size() != 2) return;
    // Of two, the later is fused, since the earlier is more often a shortcut that could wait.
    const std::size_t later = layer.inputs[0] > layer.inputs[1] ? 0 : 1;
    for (const std::size_t which : {later, 1 - later}) {
      const Layer& source = network_.input_of(layer, which);
      const std::optional<Addition> addition = addition_of(network_, layer, which);
      if (addition && source.op == Op::conv && uses_[layer.inputs[which]] == 1 &&
          source.shape == network_.input_of(layer, 1 - which).shape) {
        fused_adds_[index] = {which, *addition};
        fused_.push_back(layer.inputs[which]);
        return;
      }
    }
  }

  [[nodiscard]] bool is_fused(std::size_t index) const {
    return std::ranges::count(fused_, index) > 0;
  }

  /// The inputs of a concatenation are written straight into it, where they have whole pieces.
  void place_parts(std::size_t index) {
    const Layer& layer = layers_[index];
    const Place whole = place_of(index);
    int start = 0;
    for (const std::size_t input : layer.inputs) {
      const Layer& part = layers_[input];
      const int end = start + part.shape.channels;
      if (!places_.contains(input) && !part.inputs.empty() && part.op != Op::reshape &&
          part.fix_point == layer.fix_point && start % piece == 0 &&
          (end % piece == 0 || end == layer.shape.channels))
        places_[input] = {whole.map, whole.offset + size_of(start), part.shape, whole.pitch,
                          padded(part.shape.channels)};
      start = end;
    }
  }

  Place place_of(std::size_t index) {
    const models::Shape& shape = layers_[index].shape;
    if (!places_.contains(index))
      places_[index] = builder_.new_map(
          shape, is_tapped_[index] ? pitch_for_taps(shape.channels) : padded(shape.channels));
    return places_.at(index);
  }

  /// For what is written before the launches, and which they must leave as it is.
  Place add_given(std::size_t index) {
    const Layer& layer = layers_[index];
    builder_.layer_name = layer.name;
    const Place place = builder_.new_map(layer.shape, layer.shape.channels);
    builder_.placer.keep_from_start(place.map);
    builder_.placer.keep_to_end(place.map);
    places_[index] = place;
    return place;
  }

  Place dense(const Place& place) {
    if (place.is_dense()) return place;
    const Place copy = builder_.new_map(place.shape, place.shape.channels);
    add_copy(builder_, place, copy);
    return copy;
  }

  /// A layer's values in whole pieces, which may take a copy the first time.
  Place in_pieces(std::size_t index) {
    const Place place = places_.at(index);
    if (place.has_whole_pieces()) return place;
    if (!copies_.contains(index))
      add_copy(builder_, place, copies_[index] = builder_.new_map(place.shape));
    return copies_[index];
  }

  void add_product(const Layer& layer, const Place& output,
                   const std::optional<Residual>& residual = {}) {
    builder_.layer_name = layer.name;
    const std::size_t input = layer.inputs[0];
    add_convolution(builder_, layer,
                    unfolds(builder_, layer) ? places_.at(input) : in_pieces(input), output,
                    residual);
  }

  void add_concatenation(const Layer& layer, const Place& output) {
    int start = 0;
    for (const std::size_t input : layer.inputs) {
      const Place part = places_.at(input);
      if (layer.axis != 2 || part.map != output.map ||
          part.offset != output.offset + size_of(start))
        add_copy(builder_, part, output, rescaling(layers_[input].fix_point, layer.fix_point),
                 layer.axis, start);
      start += part.shape.along(layer.axis);
    }
  }

  void add_layer(std::size_t index) {
    const Layer& layer = layers_[index];
    if (layer.op == Op::input) return;
    if (layer.op == Op::constant) {
      models::Values& frames =
          builder_.program.constant_layers.emplace_back(add_given(index), 0).second;
      for (int frame = 0; frame < builder_.batch; ++frame)
        frames.insert(frames.end(), layer.weights.values.begin(), layer.weights.values.end());
    } else if (layer.op == Op::reshape) {
      const Place source = dense(places_.at(layer.inputs[0]));
      places_[index] = {source.map, source.offset, layer.shape, layer.shape.channels,
                        layer.shape.channels};
    } else if (const auto fused = fused_adds_.find(index); fused != fused_adds_.end()) {
      const auto& [which, addition] = fused->second;
      add_product(network_.input_of(layer, which), place_of(index),
                  Residual{in_pieces(layer.inputs[1 - which]), addition});
    } else {
      compute(layer, place_of(index));
    }
  }

  void compute(const Layer& layer, const Place& output) {
    const std::size_t first = layer.inputs[0];
    if (is_convolution(builder_, layer)) {
      add_product(layer, output);
    } else if (models::has_window(layer.op)) {
      add_window(builder_, layer, in_pieces(first), output);
    } else if (layer.op == Op::hard_sigmoid || is_hard_swish(network_, layer)) {
      add_copy(builder_, places_.at(first), output, value_function(network_, layer));
    } else if (layer.op == Op::add || layer.op == Op::multiply) {
      std::vector<Place> inputs;
      inputs.reserve(layer.inputs.size());
      for (const std::size_t input : layer.inputs) inputs.push_back(in_pieces(input));
      add_combination(builder_, layer, inputs, output);
    } else if (layer.op == Op::concat) {
      add_concatenation(layer, output);
    } else if (layer.op != Op::upsample) {
      add_fold(builder_, places_.at(first), output);
    } else if (layer.interpolation == models::Interpolation::nearest) {
      add_repetition(builder_, places_.at(first), output, layer.shape,
                     rescaling(layers_[first].fix_point, layer.fix_point));
    } else {
      add_blending(builder_, layer, in_pieces(first), output);
    }
  }

  Builder builder_;
  const Network& network_;
  const std::vector<Layer>& layers_;
  std::vector<std::size_t> uses_;
  std::vector<bool> is_tapped_;  // Whether a convolution of several taps streams from it.
  /// Of each layer, and of a copy in whole pieces where it needs one.
  std::map<std::size_t, Place> places_, copies_;
  /// For each add that a convolution does, which of its inputs that is, and how it adds.
  std::map<std::size_t, std::pair<std::size_t, Addition>> fused_adds_;
  std::vector<std::size_t> fused_;  ///< Those convolutions.
};

}  // namespace

Operands Program::operands(std::size_t launch, std::int8_t* maps, const std::int8_t* own_constants,
                           std::uint64_t* stamps) const {
  const Launch& it = launches[launch];
  return {.input = maps + offset_of(it.input),
          .other = it.other ? maps + offset_of(*it.other) : nullptr,
          .output = maps + offset_of(it.output),
          .constants = own_constants,
          .stamp = stamps + launch,
          .backwards = launch % 2 == 1};
}

Program plan_program(const Network& network, int batch, const Gpu& gpu) {
  return Planner(network, batch, gpu).plan();
}

}  // namespace kerngauge::dpu::gpu
