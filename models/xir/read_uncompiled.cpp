// A quantiser's graph has float ops, each followed by a `fix`. A compiler fuses most of them away.
#include <fmt/format.h>

#include <algorithm>

#include "models/xir/geometry.hpp"
#include "models/xir/read_graph.hpp"
#include "models/xir/subgraph.hpp"
#include "support/errors.hpp"

namespace kerngauge::models {
namespace {

std::string plain_type(const xir::Op& op) {
  constexpr std::string_view fixed = "-fix";
  const std::string type = op.get_type();
  return type.ends_with(fixed) ? type.substr(0, type.size() - fixed.size()) : type;
}

/// Whether it becomes a part of the layer before it or after it.
bool is_fused(const std::string& type) {
  static const std::set<std::string> types{"batchnorm", "fix",   "fix2float", "float2fix",
                                           "identity",  "pad",   "prelu",     "leaky-relu",
                                           "relu",      "relu6", "scale"};
  return types.contains(type);
}

Op uncompiled_op(const std::string& type) {
  static const std::map<std::string, Op> known{{"conv2d", Op::conv},
                                               {"matmul", Op::conv},
                                               {"inner-product", Op::conv},
                                               {"transposed-conv2d", Op::transposed_conv},
                                               {"depthwise-conv2d", Op::depthwise},
                                               {"maxpool2d", Op::max_pool},
                                               {"pool", Op::max_pool},
                                               {"avgpool2d", Op::average_pool},
                                               {"reduction_mean", Op::average_pool},
                                               {"add", Op::add},
                                               {"eltwise", Op::add},
                                               {"mul", Op::multiply},
                                               {"concat", Op::concat},
                                               {"reshape", Op::reshape},
                                               {"flatten", Op::reshape},
                                               {"squeeze", Op::reshape},
                                               {"transpose", Op::reshape},
                                               {"reorg", Op::space_to_depth},
                                               {"pixel-shuffle", Op::depth_to_space},
                                               {"resize", Op::upsample},
                                               {"upsample", Op::upsample},
                                               {"hard-sigmoid", Op::hard_sigmoid},
                                               {"data", Op::input}};
  const auto found = known.find(type);
  return found == known.end() ? Op::unknown : found->second;
}

void read_window(const xir::Op& op, const Shape& from, Layer& layer) {
  std::tie(layer.y, layer.x) = slides_of(op);
  if (mixes_channels(layer.op)) layer.groups = std::max(1, attribute_or(op, "group", 1));
  // A dense layer, or a pool over the whole map.
  if (layer.shape.pixels() == 1 && (!op.has_attr("kernel") || attribute_or(op, "global", false))) {
    layer.y.kernel = from.height;
    layer.x.kernel = from.width;
  }
}

/// Drops what follows the last layers that a DPU could run, such as a softmax.
void find_outputs(Network& network) {
  std::vector<bool> needed(network.layers.size());
  for (std::size_t i = needed.size(); i-- > 0;) {
    Layer& layer = network.layers[i];
    if (!needed[i] && (layer.op == Op::unknown || only_names_values(layer))) {
      layer = {.op = Op::constant};
      continue;
    }
    if (!needed[i]) network.outputs.push_back(i);
    if (layer.op == Op::input) network.inputs.push_back(i);
    for (const std::size_t input : layer.inputs) needed[input] = true;
  }
}

}  // namespace

Model read_uncompiled(const xir::Graph& graph) {
  Network network;
  std::map<const xir::Op*, std::size_t> layer_of;  // Constants have none.
  for (const xir::Op* op : graph.topological_sort()) {
    const std::string type = plain_type(*op);
    Layer layer{.name = op->get_name(), .op = uncompiled_op(type)};
    for (const auto& [role, sources] : op->get_input_ops()) {
      for (const xir::Op* source : sources) {
        if (layer_of.contains(source)) layer.inputs.push_back(layer_of[source]);
      }
    }
    if (layer.inputs.empty() && layer.op != Op::input) continue;
    const bool with_constant =
        (layer.op == Op::add || layer.op == Op::multiply) && layer.inputs.size() == 1;
    if (is_fused(type) || with_constant) {
      layer_of[op] = layer.inputs.front();
      continue;
    }
    layer.shape = shape_of(*op->get_output_tensor());
    if (has_window(layer.op)) read_window(*op, network.input_of(layer).shape, layer);
    if (layer.op == Op::unknown) layer.unsupported = fmt::format("op '{}'", type);
    layer_of[op] = network.layers.size();
    network.layers.push_back(std::move(layer));
  }
  find_outputs(network);
  if (network.outputs.empty()) throw UsageError("it has no layer that a DPU could run");
  const std::size_t inputs = network.inputs.size();
  return {.stages = {
              {.network = std::move(network), .feeds = std::vector<std::optional<Feed>>(inputs)}}};
}

}  // namespace kerngauge::models
