#include "models/onnx/host_subgraph.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/onnx/ops/ops.hpp"
#include "models/onnx/placement.hpp"
#include "models/onnx/quantise.hpp"

namespace kerngauge::models::onnx {
namespace {

struct FloatProgram {
  std::vector<Node> nodes;
  Tensors constants;
  std::vector<Crossing> inputs, outputs;

  [[nodiscard]] std::vector<Floats> in_floats(std::span<const std::int8_t* const> given) const {
    Tensors tensors = constants;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const auto& [name, dims, order, fix_point] = inputs[i];
      Floats reals(given[i], given[i] + count_of(dims));
      for (const float step = std::ldexp(1.0F, -fix_point); float& real : reals) real *= step;
      tensors[name] =
          transposed(tensor_of(permuted(dims, order), std::move(reals)), inverse_of(order));
    }
    Names kept;
    for (const Crossing& output : outputs) kept.push_back(output.tensor);
    evaluate_all(nodes, tensors, kept);
    std::vector<Floats> results;
    results.reserve(outputs.size());
    for (const auto& [name, dims, order, fix_point] : outputs)
      results.push_back(transposed(reshaped(tensors.at(name), dims), order).floats());
    return results;
  }

  std::vector<Values> operator()(std::span<const std::int8_t* const> given) const {
    std::vector<Values> results;
    results.reserve(outputs.size());
    for (const Floats& reals : in_floats(given))
      results.push_back(quantised_at(reals, outputs[results.size()].fix_point));
    return results;
  }

  /// Whether each output is the same function of the input in its place.
  [[nodiscard]] bool maps_values() const {
    return inputs.size() == 1 && outputs.size() == 1 && inputs[0].dims == outputs[0].dims &&
           same_layout(inputs[0].dims, inputs[0].order, outputs[0].order) &&
           std::ranges::all_of(
               nodes, [](const Node& node) { return elementwise_ops().contains(node.op); }) &&
           std::ranges::all_of(constants,
                               [](const auto& entry) { return entry.second.size() == 1; });
  }
};

Values table_of(FloatProgram program) {
  Values every(256);
  std::iota(every.begin(), every.end(), std::int8_t{-128});
  for (Crossing* end : {program.inputs.data(), program.outputs.data()}) {
    end->dims = {std::ssize(every)};
    end->order = {0};
  }
  return program(std::array<const std::int8_t*, 1>{every.data()}).front();
}

}  // namespace

HostSubgraph host_subgraph(const Graph& graph, const std::vector<Node>& nodes,
                           const std::vector<Crossing>& inputs,
                           const std::vector<Crossing>& outputs) {
  FloatProgram program{nodes, {}, inputs, outputs};
  HostSubgraph subgraph;
  for (const Node& node : nodes) {
    // The graph has no Identity left, so this one is there to change the order.
    const bool reorders = node.op == "Identity";
    subgraph.nodes.push_back({reorders ? "Transpose" : node.op, node.name});
    if (!reorders) subgraph.operations += operations_of({node, graph.tensors});
    std::int64_t largest = 0;
    for (const std::string& input : node.inputs) {
      if (input.empty()) continue;
      const Tensor& tensor = graph.tensors.at(input);
      if (tensor.known()) {
        program.constants[input] = tensor;
      } else {
        largest = std::max(largest, tensor.size());
      }
    }
    if (!reorders) largest = std::max(largest, graph.tensors.at(node.outputs[0]).size());
    subgraph.values += static_cast<double>(largest);
  }
  if (program.maps_values()) subgraph.table = table_of(program);
  subgraph.run_in_floats = std::bind_front(&FloatProgram::in_floats, program);
  subgraph.run = std::move(program);
  return subgraph;
}

}  // namespace kerngauge::models::onnx
