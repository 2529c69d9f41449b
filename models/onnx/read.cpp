#include "models/onnx/read.hpp"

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

/// A classifier's last softmax is its postprocessing, which keeps it in floats. Gives its name.
std::string take_last_softmax(Graph& graph) {
  const Node last = graph.nodes.back();
  const Tensor& logits = graph.tensors.at(last.inputs[0]);
  if (last.op != "Softmax" || graph.outputs.size() > 1 || graph.nodes.size() == 1 ||
      sum_over(logits, softmax_axes({last, graph.tensors})).size() > 1) {
    return "";
  }
  graph.outputs = {last.inputs[0]};
  graph.nodes.pop_back();
  return last.name;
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
  refuse_broken_weights(graph);
  const std::string softmax = take_last_softmax(graph);
  Plan plan = plan_for_dpu(graph);
  if (!frames.empty()) quantise(graph, frames, plan);
  Model model{.files = graph.files,
              .stages = stages_of(graph, std::move(plan)),
              .classifier = !softmax.empty(),
              .from_onnx = true,
              .softmax_node = softmax};
  for (const Stage& stage : model.stages) {
    if (frames.empty() || stage.host) continue;
    if (const std::string fault = why_not_runnable(stage.network); !fault.empty())
      throw UsageError(fault);
  }
  return model;
}

}  // namespace kerngauge::models::onnx
