#include "models/onnx/read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "models/onnx/file.hpp"
#include "models/onnx/ops/ops.hpp"
#include "models/onnx/quantise.hpp"
#include "models/onnx/simplify.hpp"
#include "models/onnx/stages.hpp"
#include "models/reference.hpp"
#include "support/errors.hpp"

namespace kerngauge::models::onnx {
namespace {

/// A classifier's last softmax is its postprocessing, which keeps it in floats. Gives that node.
std::optional<Node> take_last_softmax(Graph& graph) {
  Node last = graph.nodes.back();
  const Tensor& logits = graph.tensors.at(last.inputs[0]);
  if (last.op != "Softmax" || graph.outputs.size() > 1 || graph.nodes.size() == 1 ||
      sum_over(logits, softmax_axes({last, graph.tensors})).size() > 1) {
    return {};
  }
  graph.outputs = {last.inputs[0]};
  graph.nodes.pop_back();
  return last;
}

void end_with(const Node& softmax, Result& result) {
  result.as_in_file = [softmax, dims = Dims(result.shape.begin(), result.shape.end()),
                       logits = result.as_in_file](Floats reals) {
    Tensors tensors{{softmax.inputs[0], tensor_of(dims, logits(std::move(reals)))}};
    evaluate(softmax, tensors);
    return tensors.at(softmax.outputs[0]).floats();
  };
}

void refuse_missing_weights(const Graph& graph) {
  for (const Node& node : graph.nodes) {
    const bool weighted = node.op.starts_with("Conv") || node.op == "BatchNormalization" ||
                          (node.op == "Gemm" && node.has_input(2));
    if (weighted && std::ranges::count(graph.inputs, node.inputs[1]) > 0) {
      throw UsageError(
          fmt::format("the weights '{}' of the node {} are an input, and not in the file; export "
                      "it with export_params=True",
                      node.inputs[1], node.title()));
    }
  }
}

/// A network whose training diverged has such weights. Elsewhere, infinities are masks and bounds.
void refuse_broken_weights(const Graph& graph) {
  static const std::set<std::string> weighted{"BatchNormalization", "Conv", "ConvTranspose", "Gemm",
                                              "MatMul"};
  for (const Node& node : graph.nodes) {
    for (const std::string& input : node.inputs) {
      if (!weighted.contains(node.op) || input.empty() || !graph.tensors.at(input).known())
        continue;
      if (std::ranges::all_of(graph.tensors.at(input).floats(),
                              [](float weight) { return std::isfinite(weight); }))
        continue;
      throw UsageError("the node " + node.title() +
                       " has a weight that is infinite or not a number");
    }
  }
}

}  // namespace

Model read(const std::filesystem::path& file, std::span<const RealFrame> frames) {
  Graph graph = read_file(file);
  simplify(graph);
  refuse_missing_weights(graph);
  refuse_broken_weights(graph);
  const std::optional<Node> softmax = take_last_softmax(graph);
  Plan plan = plan_for_dpu(graph);
  if (!frames.empty()) quantise(graph, frames, plan);
  Model model = cut_into_stages(graph, std::move(plan));
  model.files = graph.files;
  model.from_onnx = true;
  model.takes_bytes = graph.takes_bytes;
  if (softmax) {
    model.classifier = true;
    model.softmax_node = softmax->name;
    end_with(*softmax, model.results.front());
  }
  for (const Stage& stage : model.stages) {
    if (frames.empty() || stage.host) continue;
    if (const std::string fault = why_not_runnable(stage.network); !fault.empty())
      throw UsageError(fault);
  }
  return model;
}

}  // namespace kerngauge::models::onnx
