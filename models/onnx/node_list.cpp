#include "models/onnx/node_list.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "models/onnx/ops/ops.hpp"
#include "support/errors.hpp"

namespace kerngauge::models::onnx {
namespace {

/// What to do about an op that we lack, where another export avoids it.
const char* advice_on(const std::string& op) {
  if (op.ends_with("Integer") || op.find("DynamicQuantize") != std::string::npos)
    return "; a DPU has fixed scales, so give the float network, or one that is quantised "
           "statically";
  if (op == "Loop" || op == "If" || op.starts_with("Sequence"))
    return "; torch.onnx.export with the other value of dynamo may avoid that";
  if (op.find('.') != std::string::npos)
    return "; export it without a runtime's optimisations, and inline any functions with "
           "onnx.inliner";
  return "";
}

}  // namespace

void drop_unused(Graph& graph) {
  std::set<std::string> needed(graph.outputs.begin(), graph.outputs.end());
  const auto is_needed = [&](const std::string& name) { return needed.contains(name); };
  std::vector<Node> kept;
  for (Node& node : std::views::reverse(graph.nodes)) {
    if (std::ranges::none_of(node.outputs, is_needed)) continue;
    for (const std::string& input : node.inputs) {
      if (!input.empty()) needed.insert(input);
    }
    needed.insert(node.outputs.front());
    kept.push_back(std::move(node));
  }
  std::ranges::reverse(kept);
  graph.nodes = std::move(kept);
  std::erase_if(graph.inputs, std::not_fn(is_needed));
  std::erase_if(graph.tensors, [&](const auto& entry) { return !is_needed(entry.first); });
}

void sort_nodes(Graph& graph) {
  std::map<std::string, std::size_t> makers;
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    for (const std::string& output : graph.nodes[i].outputs) makers.emplace(output, i);
  }
  makers.erase("");
  std::vector<Node> sorted;
  std::vector<bool> seen(graph.nodes.size());
  for (std::size_t first = 0; first < seen.size(); ++first) {
    if (seen[first]) continue;
    seen[first] = true;
    for (std::vector<std::size_t> path{first}; !path.empty();) {
      Node& node = graph.nodes[path.back()];
      const auto unseen = std::ranges::find_if(node.inputs, [&](const std::string& input) {
        return makers.contains(input) && !seen[makers.at(input)];
      });
      if (unseen != node.inputs.end()) {
        seen[path.emplace_back(makers.at(*unseen))] = true;
      } else {
        sorted.push_back(std::move(node));
        path.pop_back();
      }
    }
  }
  graph.nodes = std::move(sorted);
}

void refuse_unknown_ops(const Graph& graph) {
  constexpr std::size_t most_named = 8;
  const auto readers = graph.readers();
  std::set<std::string> seen;
  Names faults;
  std::string advice;
  for (const Node& node : graph.nodes) {
    const bool more_outputs =
        node.op != "Split" &&
        std::any_of(node.outputs.begin() + 1, node.outputs.end(), [&](const std::string& name) {
          return !name.empty() && readers.contains(name);
        });
    const bool supported = is_supported(node.op);
    if ((supported && !more_outputs) || !seen.insert(node.op).second) continue;
    if (advice.empty()) advice = advice_on(node.op);
    faults.push_back(fmt::format("the {}op {} of the node '{}'",
                                 supported ? "further outputs of the " : "", node.op, node.name));
  }
  if (faults.size() > most_named) faults.resize(most_named);
  if (!faults.empty())
    throw UsageError(fmt::format("kerngauge cannot run {}{}", fmt::join(faults, ", nor "), advice));
}

}  // namespace kerngauge::models::onnx
