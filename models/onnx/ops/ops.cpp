#include "models/onnx/ops/ops.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/errors.hpp"

namespace kerngauge::models::onnx {
namespace {

const OpTable& all_ops() {
  static const OpTable table = [] {
    OpTable all{{"Resize", resize}, {"Upsample", resize}};
    for (const OpTable* part :
         {&elementwise_ops(), &movement_ops(), &reduction_ops(), &filter_ops()})
      all.insert(part->begin(), part->end());
    return all;
  }();
  return table;
}

}  // namespace

const Tensor& Call::operator[](std::size_t index) const {
  if (!node.has_input(index)) throw UsageError(fmt::format("lacks its input number {}", index + 1));
  const auto found = tensors.find(node.inputs[index]);
  if (found != tensors.end()) return found->second;
  throw UsageError(
      fmt::format("reads '{}', which is no input, weight or output that is computed "
                  "before it",
                  node.inputs[index]));
}

Tensor Call::input_or(std::size_t index, float fallback) const {
  return node.has_input(index) ? (*this)[index] : scalar_of(fallback);
}

Dims Call::wholes(std::size_t index, const std::string& attribute, Dims fallback) const {
  return node.has_input(index) ? (*this)[index].wholes()
                               : node.wholes(attribute, std::move(fallback));
}

bool Call::known() const {
  bool all = true;
  for (std::size_t i = 0; i < node.inputs.size(); ++i)
    all = (!node.has_input(i) || (*this)[i].known()) && all;
  return all;
}

bool is_supported(const std::string& op) { return op == "Split" || all_ops().contains(op); }

void evaluate(const Node& node, Tensors& tensors) {
  try {
    const Call call{node, tensors};
    const bool known = call.known();
    std::vector<Tensor> outputs =
        node.op == "Split" ? split_parts(call) : std::vector{all_ops().at(node.op)(call)};
    for (std::size_t i = 0; i < std::min(outputs.size(), node.outputs.size()); ++i) {
      if (!known && !outputs[i].known() && outputs[i].size() == 0)
        throw UsageError("gives an empty tensor of " + dims_text(outputs[i].dims));
      tensors[node.outputs[i]] = std::move(outputs[i]);
    }
  } catch (const UsageError& fault) {
    throw UsageError(fmt::format("the node {} {}", node.title(), fault.what()));
  }
}

void evaluate_all(const std::vector<Node>& nodes, Tensors& tensors, const Names& kept,
                  const std::function<void(const std::string&, const Tensor&)>& observe) {
  std::map<std::string_view, const Node*> last_reader;
  for (const Node& node : nodes) {
    for (const std::string& input : node.inputs) last_reader[input] = &node;
  }
  for (const std::string& name : kept) last_reader[name] = nullptr;
  for (const Node& node : nodes) {
    evaluate(node, tensors);
    for (const std::string& output : node.outputs) {
      if (observe && tensors.contains(output)) observe(output, tensors.at(output));
    }
    for (const std::string& input : node.inputs) {
      if (last_reader[input] == &node) tensors.erase(input);
    }
  }
}

double operations_of(const Call& call) {
  const std::string& op = call.node.op;
  const auto size = [](const Tensor& tensor) { return static_cast<double>(tensor.size()); };
  const auto length = [](std::int64_t given) { return static_cast<double>(given); };
  const double outputs = size(call.tensors.at(call.node.outputs[0]));
  if (op == "Conv") return 2 * outputs * size(call[1]) / length(call[1].dims[0]);
  if (op == "ConvTranspose") return 2 * size(call[0]) * size(call[1]) / length(call[1].dims[0]);
  if (op != "Gemm" && op != "MatMul") return 0;
  const bool turned = op == "Gemm" && call.node.whole("transA", 0) != 0;
  return 2 * outputs * length(turned ? call[0].dims.front() : call[0].dims.back());
}

Dims along_axis(const Tensor& tensor, std::size_t axis) {
  Dims dims(tensor.dims.size(), 1);
  dims[axis] = tensor.dims[axis];
  return dims;
}

}  // namespace kerngauge::models::onnx
