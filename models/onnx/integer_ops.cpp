#include <fmt/format.h>

#include "models/onnx/simplify.hpp"

namespace kerngauge::models::onnx {
namespace {

/// The places of an op's inputs. An operand is followed by its scale and its zero point.
struct IntegerOp {
  const char* plain;
  std::vector<std::size_t> operands;
  std::size_t output_scale;
  std::size_t bias = 0;  ///< Its scale is the product of the two operands'.
};

/// Those of the second domain are what ONNX Runtime's quantiser writes beside the first's.
const std::map<std::string, IntegerOp> integer_ops{
    {"QLinearConv", {"Conv", {0, 3}, 6, 8}},
    {"QLinearMatMul", {"MatMul", {0, 3}, 6}},
    {"com.microsoft.QGemm", {"Gemm", {0, 3}, 7, 6}},
    {"com.microsoft.QLinearAdd", {"Add", {0, 3}, 6}},
    {"com.microsoft.QLinearMul", {"Mul", {0, 3}, 6}},
    {"com.microsoft.QLinearAveragePool", {"AveragePool", {0}, 3}},
    {"com.microsoft.QLinearGlobalAveragePool", {"GlobalAveragePool", {0}, 3}},
    {"com.microsoft.QLinearLeakyRelu", {"LeakyRelu", {0}, 3}},
    {"com.microsoft.QLinearSigmoid", {"Sigmoid", {0}, 3}},
    {"com.microsoft.QLinearSoftmax", {"Softmax", {0}, 3}},
    {"com.microsoft.QLinearConcat", {"Concat", {}, 0}}};

void expand(const Node& node, IntegerOp layout, std::vector<Node>& nodes) {
  const auto input = [&](std::size_t i) { return node.has_input(i) ? node.inputs[i] : ""; };
  const auto add = [&](const char* op, Names inputs, std::int64_t axis) {
    const std::string output = fmt::format("{} ({} {})", node.outputs[0], op, nodes.size());
    nodes.push_back({op,
                     node.name,
                     std::move(inputs),
                     {output},
                     {{"axis", scalar_of(static_cast<float>(axis))}},
                     {},
                     node.opset});
    return output;
  };
  Node plain = node;
  plain.op = layout.plain;
  plain.inputs.clear();
  for (std::size_t i = 2; plain.op == "Concat" && i < node.inputs.size(); i += 3)
    layout.operands.push_back(i);
  const bool by_rows = plain.op == "Conv" || node.whole("transB", 0) != 0;
  for (const std::size_t i : layout.operands) {
    plain.inputs.push_back(
        add("DequantizeLinear", {input(i), input(i + 1), input(i + 2)}, by_rows ? 0 : -1));
  }
  if (layout.bias > 0 && node.has_input(layout.bias)) {
    const std::string scale = add("Mul", {input(1), input(4)}, 0);
    plain.inputs.push_back(add("DequantizeLinear", {input(layout.bias), scale}, -1));
  }
  if (!node.has_input(layout.output_scale)) {
    nodes.push_back(plain);
    return;
  }
  plain.outputs = {node.outputs[0] + " (real)"};
  nodes.push_back(plain);
  add("QuantizeLinear",
      {plain.outputs[0], input(layout.output_scale), input(layout.output_scale + 1)}, 1);
  nodes.back().outputs = node.outputs;
}

}  // namespace

void expand_integer_ops(Graph& graph) {
  std::vector<Node> nodes;
  for (Node& node : graph.nodes) {
    if (node.op == "com.microsoft.QuantizeLinear" || node.op == "com.microsoft.DequantizeLinear")
      node.op.erase(0, node.op.rfind('.') + 1);
    const auto found = integer_ops.find(node.op);
    if (found != integer_ops.end() && node.whole("channels_last", 0) == 0) {
      expand(node, found->second, nodes);
    } else {
      nodes.push_back(std::move(node));
    }
  }
  graph.nodes = std::move(nodes);
}

}  // namespace kerngauge::models::onnx
