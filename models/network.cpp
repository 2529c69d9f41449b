#include "models/network.hpp"

#include <array>

namespace kerngauge::models {

const char* op_name(Op op) {
  constexpr std::array names{"input",          "constant", "conv",         "transposed_conv",
                             "depthwise",      "max_pool", "average_pool", "add",
                             "multiply",       "concat",   "reshape",      "space_to_depth",
                             "depth_to_space", "upsample", "hard_sigmoid", "host",
                             "unknown"};
  return names.at(static_cast<std::size_t>(op));
}

bool has_weights(Op op) { return mixes_channels(op) || op == Op::depthwise; }

bool has_window(Op op) { return has_weights(op) || op == Op::max_pool || op == Op::average_pool; }

bool mixes_channels(Op op) { return op == Op::conv || op == Op::transposed_conv; }

bool only_names_values(const Layer& layer) {
  return layer.inputs.empty() || layer.op == Op::concat || layer.op == Op::reshape;
}

std::size_t Network::terms(const Layer& layer) const {
  return Shape{layer.y.kernel, layer.x.kernel,
               mixes_channels(layer.op) ? input_of(layer).shape.channels / layer.groups : 1}
      .size();
}

std::size_t Network::weight_count(const Layer& layer) const {
  return has_weights(layer.op) ? terms(layer) * static_cast<std::size_t>(layer.shape.channels) : 0;
}

double Network::operations(const Layer& layer) const {
  const auto size = static_cast<double>(layer.shape.size());
  if (has_weights(layer.op)) {
    const Layer& slid_over = layer.op == Op::transposed_conv ? input_of(layer) : layer;
    return 2 * static_cast<double>(weight_count(layer)) *
           static_cast<double>(slid_over.shape.pixels());
  }
  if (has_window(layer.op)) {
    return size * static_cast<double>(terms(layer));
  }
  return layer.op == Op::add || layer.op == Op::multiply ? size : 0;
}

double Network::operations() const {
  double sum = 0;
  for (const Layer& layer : layers) sum += operations(layer);
  return sum;
}

}  // namespace kerngauge::models
