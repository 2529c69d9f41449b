#include "models/xir/read_graph.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "models/reference.hpp"
#include "models/xir/subgraph.hpp"
#include "support/errors.hpp"

namespace kerngauge::models {
namespace {

/// The outputs of the stages so far.
using Sources = std::map<const xir::Op*, Feed>;

/// Ops on the processor that leave the order and the meaning of the values alone.
bool only_converts(const xir::Op& op) {
  static const std::set<std::string> types{"fix2float", "float2fix", "reshape",  "reshape-fix",
                                           "flatten",   "squeeze",   "identity", "download"};
  return types.contains(op.get_type()) && op.get_input_num("input") == 1;
}

/// The first op on the way back from `op` that does more than convert, or a stage's output.
const xir::Op* behind_conversions(const xir::Op* op, const Sources& sources) {
  while (!sources.contains(op) && only_converts(*op)) op = op->get_input_op("input");
  return op;
}

bool depends_on_a_stage(const xir::Op* op, const Sources& sources) {
  std::set<const xir::Op*> seen;
  for (std::vector open{op}; !open.empty();) {
    const xir::Op* const next = open.back();
    open.pop_back();
    if (sources.contains(next)) return true;
    if (!seen.insert(next).second) continue;
    for (const auto& [role, ops] : next->get_input_ops())
      open.insert(open.end(), ops.begin(), ops.end());
  }
  return false;
}

/// Finds what feeds the stage. Gives an op between the stages that the host lacks, or nothing.
std::string connect(Stage& stage, const Model& model, const Sources& sources) {
  std::string obstacle;
  for (const xir::Tensor* tensor : stage.subgraph->get_sorted_input_tensors()) {
    const Layer& input = stage.network.layers[stage.network.inputs[stage.feeds.size()]];
    const xir::Op* const origin = behind_conversions(tensor->get_producer(), sources);
    std::optional<Feed>& feed = stage.feeds.emplace_back();
    if (const auto found = sources.find(origin); found != sources.end()) {
      const Network& earlier = model.stages[found->second.stage].network;
      const Layer& output = earlier.layers[earlier.outputs[found->second.output]];
      if (output.shape.size() != input.shape.size()) {
        throw UsageError(fmt::format("'{}' and '{}' differ in size", output.name, input.name));
      }
      feed = Feed{found->second.stage, found->second.output, input.fix_point - output.fix_point};
    } else if (depends_on_a_stage(origin, sources)) {
      obstacle = fmt::format("it has the unsupported op '{}' between its DPU subgraphs",
                             origin->get_type());
    }
  }
  return obstacle;
}

bool is_classifier(const xir::Graph& graph, const Model& model, const Sources& sources) {
  const Network& last = model.stages.back().network;
  if (last.outputs.size() != 1 || last.layers[last.outputs[0]].shape.pixels() != 1) return false;
  return std::ranges::any_of(graph.get_ops(), [&](const xir::Op* op) {
    if (op->get_type() != "softmax") return false;
    const auto found = sources.find(behind_conversions(op->get_input_op("input"), sources));
    return found != sources.end() && found->second.stage + 1 == model.stages.size();
  });
}

}  // namespace

Model read_graph(const std::shared_ptr<const xir::Graph>& graph) {
  Model model;
  Sources sources;
  for (const xir::Subgraph* subgraph : dpu_subgraphs(*graph)) {
    Stage stage{.network = read_subgraph(*subgraph),
                .subgraph = {graph, subgraph},
                .dpu = attribute_or<std::string>(*subgraph, "dpu_name", ""),
                .fingerprint = attribute_or<std::uint64_t>(*subgraph, "dpu_fingerprint", 0)};
    for (const std::string& obstacle : {why_foreign(*subgraph), why_not_runnable(stage.network),
                                        connect(stage, model, sources)}) {
      if (model.host_obstacle.empty()) model.host_obstacle = obstacle;
    }
    std::size_t output = 0;
    for (const xir::Tensor* tensor : subgraph->get_sorted_output_tensors()) {
      sources[tensor->get_producer()] = {model.stages.size(), output++};
    }
    model.stages.push_back(std::move(stage));
  }
  if (model.stages.empty()) {
    throw UsageError(
        "it is not compiled: it has no DPU subgraph, which Vitis AI's vai_c_xir would add");
  }
  model.classifier = is_classifier(*graph, model, sources);
  return model;
}

}  // namespace kerngauge::models
