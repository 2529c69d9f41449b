#include "models/onnx/stages.hpp"

#include <numeric>
#include <utility>

#include "models/onnx/host_subgraph.hpp"

namespace kerngauge::models::onnx {
namespace {

/// The DPU's layers of one depth, or the host's nodes of one depth that are connected.
struct Part {
  std::vector<std::size_t> layers;  ///< For the host, its outputs.
  std::vector<const HostNode*> nodes;
};

/// For each of the host's nodes, one that stands for all that it is connected with.
std::vector<std::size_t> leaders_of(const Plan& plan) {
  std::vector<std::size_t> leaders(plan.host_nodes.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](std::size_t node) {
    while (leaders[node] != node) node = leaders[node] = leaders[leaders[node]];
    return node;
  };
  for (std::size_t i = 0; i < leaders.size(); ++i) {
    const HostNode& own = plan.host_nodes[i];
    for (const std::string& input : own.node.inputs) {
      if (plan.makers.contains(input) && !own.from_outside.contains(input))
        leaders[leader_of(i)] = leader_of(plan.makers.at(input));
    }
  }
  for (std::size_t i = 0; i < leaders.size(); ++i) leaders[i] = leader_of(i);
  return leaders;
}

class Cutter {
 public:
  Cutter(const Graph& graph, Plan plan) : graph_(graph), plan_(std::move(plan)) {}

  Model cut() {
    std::map<std::pair<int, std::size_t>, Part> parts;
    const std::vector<std::size_t> leaders = leaders_of(plan_);
    leaving_.insert(plan_.network.outputs.begin(), plan_.network.outputs.end());
    for (std::size_t i = 0; i < leaders.size(); ++i) {
      const HostNode& node = plan_.host_nodes[i];
      parts[{node.depth, leaders[i]}].nodes.push_back(&node);
      for (const auto& [tensor, stored] : node.from_outside) leaving_.insert(stored.layer);
    }
    for (std::size_t i = 0; i < plan_.origins.size(); ++i) {
      const Layer& layer = plan_.network.layers[i];
      const Origin& origin = plan_.origins[i];
      if (layer.op == Op::input) continue;
      const std::size_t leader =
          layer.op == Op::host ? leaders[plan_.makers.at(origin.on_host)] : 0;
      parts[{origin.depth, leader}].layers.push_back(i);
      for (const std::size_t input : layer.inputs) {
        if (plan_.origins[input].depth != origin.depth) leaving_.insert(input);
      }
    }
    for (const auto& [key, part] : parts)
      stages_.push_back(part.nodes.empty() ? for_dpu(part) : for_host(part));
    Model model{.stages = std::move(stages_)};
    for (std::size_t i = 0; i < plan_.results.size(); ++i) model.results.push_back(result(i));
    return model;
  }

 private:
  [[nodiscard]] Result result(std::size_t index) const {
    const Dims &dims = graph_.tensors.at(graph_.outputs[index]).dims,
               &order = plan_.results[index].order;
    const Feed& feed = feeds_.at(plan_.results[index].layer);
    return {graph_.output_names[index],
            feed.stage,
            feed.output,
            {dims.begin(), dims.end()},
            [dims, order](Floats reals) {
              return Floats(
                  transposed(tensor_of(permuted(dims, order), std::move(reals)), inverse_of(order))
                      .floats());
            }};
  }

  std::size_t add_input(Stage& stage, std::size_t layer) const {
    const Layer& source = plan_.network.layers[layer];
    Network& network = stage.network;
    network.inputs.push_back(network.layers.size());
    stage.feeds.push_back(source.op == Op::input ? std::nullopt : std::optional(feeds_.at(layer)));
    network.layers.push_back({.name = source.name,
                              .shape = source.shape,
                              .rank = source.rank,
                              .fix_point = source.fix_point});
    return network.inputs.back();
  }

  std::size_t add_layer(Stage& stage, std::size_t layer, std::vector<std::size_t> inputs) {
    Network& network = stage.network;
    if (leaving_.contains(layer)) {
      feeds_[layer] = {stages_.size(), network.outputs.size(), 0};
      network.outputs.push_back(network.layers.size());
    }
    Constant weights = std::exchange(plan_.network.layers[layer].weights, {});
    Layer& own = network.layers.emplace_back(plan_.network.layers[layer]);
    own.weights = std::move(weights);
    own.inputs = std::move(inputs);
    return network.layers.size() - 1;
  }

  Stage for_dpu(const Part& part) {
    Stage stage;
    std::map<std::size_t, std::size_t> places;
    for (const std::size_t layer : part.layers) {
      std::vector<std::size_t> inputs;
      for (const std::size_t input : plan_.network.layers[layer].inputs) {
        if (!places.contains(input)) places[input] = add_input(stage, input);
        inputs.push_back(places[input]);
      }
      places[layer] = add_layer(stage, layer, inputs);
    }
    return stage;
  }

  Stage for_host(const Part& part) {
    Stage stage;
    std::vector<Node> nodes;
    std::vector<Crossing> inputs, outputs;
    std::map<std::string, Stored> from_outside;
    for (const HostNode* each : part.nodes) {
      nodes.push_back(each->node);
      from_outside.insert(each->from_outside.begin(), each->from_outside.end());
    }
    for (const auto& [tensor, stored] : from_outside) {
      add_input(stage, stored.layer);
      inputs.push_back({tensor, graph_.tensors.at(tensor).dims, stored.order,
                        plan_.network.layers[stored.layer].fix_point});
    }
    for (const std::size_t layer : part.layers) {
      const Origin& origin = plan_.origins[layer];
      add_layer(stage, layer, stage.network.inputs);
      outputs.push_back({origin.on_host, graph_.tensors.at(origin.tensor).dims, origin.order,
                         plan_.network.layers[layer].fix_point});
    }
    stage.host = host_subgraph(graph_, nodes, inputs, outputs);
    return stage;
  }

  const Graph& graph_;
  Plan plan_;
  std::set<std::size_t> leaving_;  // The layers that are read outside their stage.
  std::map<std::size_t, Feed> feeds_;
  std::vector<Stage> stages_;
};

}  // namespace

Model cut_into_stages(const Graph& graph, Plan plan) {
  return Cutter(graph, std::move(plan)).cut();
}

}  // namespace kerngauge::models::onnx
