#include <algorithm>
#include <xir/attrs/attrs.hpp>

#include "models/xir/subgraph.hpp"

namespace kerngauge::models {
namespace {

using Numbers = std::vector<std::int32_t>;
using Attributes = std::unique_ptr<xir::Attrs>;
using Inputs = std::map<std::string, std::vector<xir::Op*>>;

/// The padding that makes XIR infer the layer's length.
int pad_after(const Layer& layer, const Slide& slide, int input, int output) {
  if (layer.op == Op::transposed_conv) {
    return ((input - 1) * slide.stride) + slide.span() - slide.pad_before - output;
  }
  return std::max(0, ((output - 1) * slide.stride) + slide.span() - slide.pad_before - input);
}

void set_window(xir::Attrs& attributes, const Layer& layer, const Shape& from) {
  attributes.set_attr("kernel", Numbers{layer.x.kernel, layer.y.kernel});
  attributes.set_attr("stride", Numbers{layer.x.stride, layer.y.stride});
  attributes.set_attr("dilation", Numbers{layer.x.dilation, layer.y.dilation});
  attributes.set_attr(
      "pad",
      Numbers{layer.x.pad_before, pad_after(layer, layer.x, from.width, layer.shape.width),
              layer.y.pad_before, pad_after(layer, layer.y, from.height, layer.shape.height)});
}

void set_activation(xir::Attrs& attributes, const Layer& layer) {
  constexpr std::array names{"NONE", "RELU", "RELU6", "LEAKYRELU"};
  attributes.set_attr<std::string>("nonlinear",
                                   names.at(static_cast<std::size_t>(layer.activation)));
  attributes.set_attr("LEAKYRELU_alpha", static_cast<float>(layer.slope));
}

/// Sets what is particular to the layer's op, and gives XIR's name for that.
const char* set_details(xir::Attrs& attributes, const Layer& layer, const Shape& from) {
  const Shape& to = layer.shape;
  switch (layer.op) {
    case Op::conv:
    case Op::transposed_conv:
      attributes.set_attr("group", layer.groups);
      return layer.op == Op::conv ? "conv2d-fix" : "transposed-conv2d-fix";
    case Op::depthwise:
      return "depthwise-conv2d-fix";
    case Op::max_pool:
    case Op::average_pool:
      attributes.set_attr<std::string>("type", layer.op == Op::max_pool ? "MAX" : "AVG");
      return "pool-fix";
    case Op::add:
    case Op::multiply:
      attributes.set_attr<std::string>("type", layer.op == Op::add ? "ADD" : "MUL");
      return layer.fraction_bits == Layer{}.fraction_bits ? "eltwise-fix" : "depthwise-fix";
    case Op::concat:
      attributes.set_attr("axis", layer.axis + 1);
      return "concat-fix";
    case Op::space_to_depth:
    case Op::depth_to_space:
      attributes.set_attr("reverse", layer.op == Op::depth_to_space);
      attributes.set_attr("stride", std::max(from.width / to.width, to.width / from.width));
      return "tile-fix";
    case Op::upsample:
      attributes.set_attr<std::string>(
          "mode", layer.interpolation == Interpolation::nearest ? "NEAREST" : "BILINEAR");
      attributes.set_attr("half_pixel_centers", layer.interpolation == Interpolation::half_pixel);
      attributes.set_attr(
          "scale", std::vector{static_cast<float>(to.width) / static_cast<float>(from.width),
                               static_cast<float>(to.height) / static_cast<float>(from.height)});
      return "upsample-fix";
    case Op::hard_sigmoid:
      attributes.set_attr("hsigmoid_in", layer.sigmoid_input_shift);
      attributes.set_attr("shift_hsigmoid", layer.sigmoid_output_shift);
      return "hard-sigmoid-fix";
    default:
      attributes.set_attr("shape", Numbers{1, to.height, to.width, to.channels});
      return "reshape-fix";
  }
}

class Writer {
 public:
  explicit Writer(const Network& network) : network_(network), ops_(network.layers.size()) {
    for (const std::size_t input : network.inputs) {
      const Layer& layer = network.layers[input];
      ops_[input] = add_data(layer.name, "data-fix", sizes_of(layer.shape), {{}, layer.fix_point});
    }
    // Merging a subgraph for each op takes time in the square of their number, so start from one.
    const xir::Op* const first =
        add_op("upload_" + network.layers[network.inputs[0]].name, "upload", xir::Attrs::create(),
               {{"input", {ops_[network.inputs[0]]}}}, network.layers[network.inputs[0]].fix_point);
    graph_->get_root_subgraph()->create_children();
    for (xir::Subgraph* child : graph_->get_root_subgraph()->get_children()) {
      child->set_attr<std::string>("device", child->has_op(first) ? "DPU" : "USER");
    }
    dpu_ = graph_->get_leaf_subgraph(first);
    // VART insists on an entry for the mode, even where the caller names the library.
    constexpr const char* library = "libvart-kerngauge-runner.so";
    dpu_->set_attr("runner",
                   std::map<std::string, std::string>{{"run", library}, {"ref", library}});
    ops_[network.inputs[0]] = graph_->get_op(first->get_name());
    for (std::size_t i = 0; i < ops_.size(); ++i) {
      if (ops_[i] == nullptr) ops_[i] = add_layer(network.layers[i]);
    }
    // XIR counts an op that another one reads as an output only if that is outside the subgraph.
    for (const std::size_t output : network.outputs) {
      const Layer& layer = network.layers[output];
      add_op(layer.name, "download", xir::Attrs::create(), {{"input", {ops_[output]}}},
             layer.fix_point);
    }
  }

  std::unique_ptr<xir::Graph> take() { return std::move(graph_); }

 private:
  static Numbers sizes_of(const Shape& shape) {
    return {1, shape.height, shape.width, shape.channels};
  }

  xir::Op* add_op(const std::string& name, const char* type, Attributes attributes,
                  const Inputs& inputs, int fix_point) {
    xir::Op* const op = graph_->add_op(name, type, std::move(attributes), inputs, dpu_);
    op->get_output_tensor()->set_attr("fix_point", fix_point);
    return op;
  }

  xir::Op* add_data(const std::string& name, const char* type, const Numbers& sizes,
                    const Constant& constant) {
    Attributes attributes = xir::Attrs::create();
    attributes->set_attr("shape", sizes);
    attributes->set_attr<std::string>("data_type", "XINT8");
    if (!constant.values.empty()) {
      attributes->set_attr("data",
                           std::vector<char>(constant.values.begin(), constant.values.end()));
    }
    return add_op(name, type, std::move(attributes), {}, constant.fix_point);
  }

  xir::Op* add_layer(const Layer& layer) {
    if (layer.op == Op::constant)
      return add_data(layer.name + "_op", "const-fix", sizes_of(layer.shape), layer.weights);
    const Shape& from = network_.input_of(layer).shape;
    Inputs inputs;
    for (const std::size_t input : layer.inputs) inputs["input"].push_back(ops_[input]);
    Attributes attributes = xir::Attrs::create();
    if (has_weights(layer.op)) {
      const int filters = layer.shape.channels / (layer.op == Op::depthwise ? from.channels : 1);
      inputs["weights"] = {add_data(
          layer.name + "_weights", "const-fix",
          {filters, layer.y.kernel, layer.x.kernel, from.channels / layer.groups}, layer.weights)};
    }
    if (!layer.bias.values.empty()) {
      inputs["bias"] = {
          add_data(layer.name + "_bias", "const-fix", {layer.shape.channels}, layer.bias)};
    }
    if (has_window(layer.op)) set_window(*attributes, layer, from);
    set_activation(*attributes, layer);
    const char* const type = set_details(*attributes, layer, from);
    return add_op(layer.name + "_op", type, std::move(attributes), inputs, layer.fix_point);
  }

  const Network& network_;
  std::unique_ptr<xir::Graph> graph_ = xir::Graph::create("kerngauge");
  xir::Subgraph* dpu_ = nullptr;
  std::vector<xir::Op*> ops_;
};

}  // namespace

std::unique_ptr<xir::Graph> write_graph(const Network& network) { return Writer(network).take(); }

}  // namespace kerngauge::models
