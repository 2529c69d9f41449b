#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "models/xir/geometry.hpp"
#include "models/xir/subgraph.hpp"
#include "support/errors.hpp"

namespace kerngauge::models {
namespace {

template <class T>
T attribute(const auto& holder, const char* name) {
  if (!holder.has_attr(name)) refuse_op(holder.get_name(), fmt::format("has no '{}'", name));
  return attribute_or(holder, name, T{});
}

void read_activation(const xir::Op& op, Layer& layer) {
  const auto name = attribute_or<std::string>(op, "nonlinear", "");
  if (name == "RELU" || name == "RELU6") {
    layer.activation = name == "RELU" ? Activation::relu : Activation::relu6;
  } else if (name == "LEAKYRELU" || name == "PRELU") {
    layer.activation = Activation::leaky;
    layer.slope =
        name == "PRELU"
            ? attribute<int>(op, "prelu_in") * std::exp2(-1.0 * attribute<int>(op, "prelu_shift"))
            : attribute_or(op, "LEAKYRELU_alpha", static_cast<float>(layer.slope));
    if (!std::isfinite(layer.slope)) refuse_op(op.get_name(), "has a slope that is not a number");
  } else if (!name.empty() && name != "NONE") {
    layer.unsupported = fmt::format("activation {}", name);
  }
}

/// Ops that the attribute "type" tells apart are followed by it.
Op op_of(const xir::Op& op, std::string& full_type) {
  static const std::map<std::string, Op> known{{"const-fix", Op::constant},
                                               {"conv2d-fix", Op::conv},
                                               {"transposed-conv2d-fix", Op::transposed_conv},
                                               {"depthwise-conv2d-fix", Op::depthwise},
                                               {"pool-fix MAX", Op::max_pool},
                                               {"pool-fix AVG", Op::average_pool},
                                               {"eltwise-fix ADD", Op::add},
                                               {"eltwise-fix MUL", Op::multiply},
                                               {"depthwise-fix ADD", Op::add},
                                               {"depthwise-fix MUL", Op::multiply},
                                               {"concat-fix", Op::concat},
                                               {"upload", Op::reshape},
                                               {"download", Op::reshape},
                                               {"reshape-fix", Op::reshape},
                                               {"tile-fix", Op::space_to_depth},
                                               {"upsample-fix NEAREST", Op::upsample},
                                               {"upsample-fix BILINEAR", Op::upsample},
                                               {"hard-sigmoid-fix", Op::hard_sigmoid}};
  full_type = op.get_type();
  const bool elementwise = full_type == "eltwise-fix" || full_type == "depthwise-fix";
  if (elementwise || full_type == "pool-fix") {
    full_type += " " + attribute_or<std::string>(op, "type", elementwise ? "ADD" : "");
  } else if (full_type == "upsample-fix") {
    full_type += " " + attribute<std::string>(op, "mode");
    if (attribute_or(op, "align_corners", false)) full_type += " with aligned corners";
  }
  const auto found = known.find(full_type);
  return found == known.end() ? Op::unknown : found->second;
}

class Reader {
 public:
  explicit Reader(const xir::Subgraph& subgraph)
      : with_weights_(why_foreign(subgraph).empty()),
        registers_(attribute_or<Registers>(subgraph, "reg_id_to_parameter_value", {})) {
    for (const xir::Tensor* tensor : subgraph.get_sorted_input_tensors()) {
      network_.inputs.push_back(append(*tensor, describe(*tensor)));
    }
    // Each output brings what it needs, in order. XIR's own sort takes longer than reading the
    // file.
    for (const xir::Tensor* tensor : subgraph.get_sorted_output_tensors()) {
      network_.outputs.push_back(layer_of(*tensor));
    }
    if (network_.inputs.empty() || network_.outputs.empty()) {
      throw UsageError("a DPU subgraph has no input or no output");
    }
  }

  Network take() { return std::move(network_); }

 private:
  using Registers = std::map<std::string, std::vector<char>>;

  static Layer describe(const xir::Tensor& tensor) {
    Layer layer{.name = tensor.get_name(),
                .shape = shape_of(tensor),
                .rank = static_cast<int>(tensor.get_shape().size())};
    const std::string type = tensor.get_data_type().to_string();
    if (type == "XINT8") {
      layer.fix_point = attribute<int>(tensor, "fix_point");
    } else {
      layer.unsupported = "type " + type;
    }
    return layer;
  }

  std::size_t append(const xir::Tensor& tensor, Layer layer) {
    network_.layers.push_back(std::move(layer));
    return indices_[&tensor] = network_.layers.size() - 1;
  }

  /// A constant gets a layer only where it is an operand, and not where it is weights.
  std::size_t layer_of(const xir::Tensor& tensor) {
    if (!indices_.contains(&tensor)) add(*tensor.get_producer());
    return indices_.at(&tensor);
  }

  /// A compiler moves a constant's bytes from its op into one of the subgraph's registers.
  Constant constant_of(const xir::Op& op, Layer& user) const {
    const xir::Tensor& tensor = *op.get_output_tensor();
    const Layer described = describe(tensor);
    if (op.get_type() != "const-fix") user.unsupported = "weights that are not constant";
    if (!described.unsupported.empty()) user.unsupported = described.unsupported;
    if (!with_weights_ || !user.unsupported.empty()) return {};
    if (const auto own = attribute_or<std::vector<char>>(op, "data", {}); !own.empty()) {
      return {{own.begin(), own.end()}, described.fix_point};
    }
    const auto found = registers_.find(fmt::format("REG_{}", attribute<int>(tensor, "reg_id")));
    const std::ptrdiff_t size = found == registers_.end() ? 0 : std::ssize(found->second);
    const std::ptrdiff_t offset = attribute<int>(tensor, "ddr_addr");
    const auto count = static_cast<std::ptrdiff_t>(described.shape.size());
    if (offset < 0 || offset + count > size) {
      refuse_op(op.get_name(),
                fmt::format(
                    "has {} weights at offset {}, outside the {} bytes that the file has for them",
                    count, offset, size));
    }
    const auto first = found->second.begin() + offset;
    return {{first, first + count}, described.fix_point};
  }

  void read_details(const xir::Op& op, Layer& layer) const {
    if (has_window(layer.op)) {
      std::tie(layer.y, layer.x) = slides_of(op);
      if (layer.rank != 4 || op.get_output_tensor()->get_shape()[0] != 1) {
        layer.unsupported = "batch of more than one";
      }
    }
    if (has_weights(layer.op)) {
      if (layer.op != Op::depthwise) layer.groups = std::max(1, attribute_or(op, "group", 1));
      layer.weights = constant_of(*op.get_input_op("weights"), layer);
      if (op.get_input_num("bias") > 0) layer.bias = constant_of(*op.get_input_op("bias"), layer);
    } else if (layer.op == Op::constant) {
      layer.weights = constant_of(op, layer);
    } else if (layer.op == Op::concat) {
      const int axis = attribute<int>(op, "axis");
      const int from_end = axis < 0 ? axis : axis - layer.rank;
      if (from_end < -3 || from_end > -1) layer.unsupported = fmt::format("axis {}", axis);
      layer.axis = 3 + std::clamp(from_end, -3, -1);
    } else if (layer.op == Op::space_to_depth && attribute<bool>(op, "reverse")) {
      layer.op = Op::depth_to_space;
    } else if (layer.op == Op::upsample && attribute<std::string>(op, "mode") == "BILINEAR") {
      layer.interpolation = attribute_or(op, "half_pixel_centers", false)
                                ? Interpolation::half_pixel
                                : Interpolation::linear;
    } else if (layer.op == Op::hard_sigmoid) {
      layer.sigmoid_input_shift = attribute<int>(op, "hsigmoid_in");
      layer.sigmoid_output_shift = attribute<int>(op, "shift_hsigmoid");
    }
  }

  void add(const xir::Op& op) {
    const xir::Tensor& tensor = *op.get_output_tensor();
    Layer layer = describe(tensor);
    std::string type;
    layer.op = op_of(op, type);
    for (const auto& [role, sources] : op.get_input_ops()) {
      if (role != "input") continue;
      for (const xir::Op* source : sources)
        layer.inputs.push_back(layer_of(*source->get_output_tensor()));
    }
    if (layer.op == Op::unknown) {
      layer.unsupported = fmt::format("op '{}'", type);
    } else if (layer.op != Op::constant && layer.inputs.empty()) {
      refuse_op(op.get_name(), "has no input");
    } else {
      read_details(op, layer);
      if (has_weights(layer.op) || op.get_type() == "eltwise-fix") read_activation(op, layer);
    }
    // Unlike eltwise-fix it drops no bits, and no two fix points of a real model lie further apart.
    if (type == "depthwise-fix ADD") layer.fraction_bits = 16;
    append(tensor, std::move(layer));
  }

  bool with_weights_;
  Registers registers_;
  Network network_;
  std::map<const xir::Tensor*, std::size_t> indices_;
};

}  // namespace

Network read_subgraph(const xir::Subgraph& subgraph) { return Reader(subgraph).take(); }

std::string why_foreign(const xir::Subgraph& subgraph) {
  constexpr const char* family = "DPUCZDX8G";
  const auto dpu = attribute_or<std::string>(subgraph, "dpu_name", family);
  if (dpu.starts_with(family)) return "";
  return fmt::format("it is compiled for {}, and other families than {} reorder their weights", dpu,
                     family);
}

std::vector<const xir::Subgraph*> dpu_subgraphs(const xir::Graph& graph) {
  const xir::Subgraph& root = *graph.get_root_subgraph();
  if (root.is_leaf()) return {};
  const auto on_dpu = [](const auto& children) {
    std::vector<const xir::Subgraph*> found;
    std::ranges::copy_if(children, std::back_inserter(found), [](const xir::Subgraph* child) {
      return attribute_or<std::string>(*child, "device", "") == "DPU";
    });
    return found;
  };
  // The sort is slow, and most models have only one.
  const std::vector<const xir::Subgraph*> unsorted = on_dpu(root.get_children());
  return unsorted.size() > 1 ? on_dpu(root.children_topological_sort()) : unsorted;
}

}  // namespace kerngauge::models
