#include "models/builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace kerngauge::models {
namespace {

/// Sets the padding, and gives the output's length.
int fit_window(Slide& slide, int length, Padding padding, int margin) {
  const int room = length + (2 * margin) - slide.span();
  if (padding == Padding::same) {
    const int outputs = (length + slide.stride - 1) / slide.stride;
    slide.pad_before = std::max(0, ((outputs - 1) * slide.stride) - room) / 2;
    return outputs;
  }
  slide.pad_before = margin;
  if (room < 0) throw std::logic_error("a window is larger than its map");
  return ((padding == Padding::ceil ? room + slide.stride - 1 : room) / slide.stride) + 1;
}

void require_same_pixels(Shape one, Shape other) {
  if (one.height != other.height || one.width != other.width) {
    throw std::logic_error(fmt::format("cannot join maps of {}x{} and {}x{}", one.height, one.width,
                                       other.height, other.width));
  }
}

}  // namespace

Map Map::image(int height, int width, Activation usual, int channels) {
  const Map start(std::make_shared<Network>(), usual);
  start.network_->inputs = {0};
  return start.append({.shape = {height, width, channels}});
}

Map Map::append(Layer layer) const {
  Map result = *this;
  result.layer_ = network_->layers.size();
  layer.name = fmt::format("{:03}_{}", result.layer_, op_name(layer.op));
  network_->layers.push_back(std::move(layer));
  return result;
}

Map Map::filter(Op op, int channels, const Window& window, Activation then) const {
  Layer layer{.op = op,
              .inputs = {layer_},
              .y = {window.kernel.height, window.stride, window.dilation},
              .x = {window.kernel.width, window.stride, window.dilation},
              .activation = then};
  layer.shape = {fit_window(layer.y, shape().height, window.padding, window.margins.rows),
                 fit_window(layer.x, shape().width, window.padding, window.margins.columns),
                 channels};
  return append(layer);
}

Map Map::conv(int channels, const Window& window, Then then) const {
  return filter(Op::conv, channels, window, then.value_or(usual_));
}

Map Map::depthwise(const Window& window, Then then, int multiplier) const {
  return filter(Op::depthwise, shape().channels * multiplier, window, then.value_or(usual_));
}

Map Map::transposed_conv(int channels, int kernel, int stride, Then then) const {
  const Slide slide{.kernel = kernel, .stride = stride, .pad_before = (kernel - stride) / 2};
  return append({.op = Op::transposed_conv,
                 .inputs = {layer_},
                 .shape = {shape().height * stride, shape().width * stride, channels},
                 .y = slide,
                 .x = slide,
                 .activation = then.value_or(usual_)});
}

Map Map::dense(int channels, Then then) const {
  return conv(channels, {{shape().height, shape().width}, 1, Padding::valid}, then);
}

Map Map::max_pool(const Window& window) const {
  return filter(Op::max_pool, shape().channels, window, linear);
}

Map Map::average_pool(const Window& window) const {
  return filter(Op::average_pool, shape().channels, window, linear);
}

Map Map::global_average() const {
  return average_pool({{shape().height, shape().width}, 1, Padding::valid});
}

Map Map::add(const Map& other, Activation then) const {
  require_same_pixels(shape(), other.shape());
  if (shape() != other.shape()) throw std::logic_error("cannot add maps whose channels differ");
  return append(
      {.op = Op::add, .inputs = {layer_, other.layer_}, .shape = shape(), .activation = then});
}

Map Map::upsample(int factor, Interpolation interpolation) const {
  const auto [height, width, channels] = shape();
  return append({.op = Op::upsample,
                 .inputs = {layer_},
                 .shape = {height * factor, width * factor, channels},
                 .interpolation = interpolation});
}

Map Map::space_to_depth(int factor) const {
  const auto [height, width, channels] = shape();
  return append({.op = Op::space_to_depth,
                 .inputs = {layer_},
                 .shape = {height / factor, width / factor, channels * factor * factor}});
}

Map Map::depth_to_space(int factor) const {
  const auto [height, width, channels] = shape();
  return append({.op = Op::depth_to_space,
                 .inputs = {layer_},
                 .shape = {height * factor, width * factor, channels / (factor * factor)}});
}

Map concat(const std::vector<Map>& maps) {
  Layer layer{.op = Op::concat, .shape = maps.front().shape()};
  layer.shape.channels = 0;
  for (const Map& map : maps) {
    require_same_pixels(layer.shape, map.shape());
    layer.inputs.push_back(map.layer_);
    layer.shape.channels += map.shape().channels;
  }
  return maps.front().append(layer);
}

Network finish(const std::vector<Map>& outputs) {
  Network network = *outputs.front().network_;
  std::vector<bool> used(network.layers.size());
  for (const Map& output : outputs) {
    network.outputs.push_back(output.layer_);
    used[output.layer_] = true;
  }
  std::ranges::sort(network.outputs);
  for (const Layer& layer : network.layers) {
    for (const std::size_t input : layer.inputs) used[input] = true;
  }
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (!used[i]) throw std::logic_error(network.layers[i].name + " leads to no output");
  }
  return network;
}

}  // namespace kerngauge::models
