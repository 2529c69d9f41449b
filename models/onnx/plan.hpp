// A graph's nodes, divided between a DPU and the host, before any number is quantised.
#pragma once

#include "models/network.hpp"
#include "models/onnx/graph.hpp"

namespace kerngauge::models::onnx {

/// How a layer holds a tensor of the graph.
struct Stored {
  std::size_t layer;
  Dims order;  ///< Of the tensor's axes, with the one that changes fastest last.
};

/// What the graph has for a layer.
struct Origin {
  std::string tensor;  ///< The one that it computes. Its values decide the fix point.
  /// The weights in the layer's order, but a depthwise layer's by output channel first.
  std::function<Tensor()> filters;
  Floats scale, bias;  ///< For each output channel. The scale is that of its weights.
  /// For an input, or a layer that the host fills: its order, and the host's name for the tensor.
  Dims order;
  std::string on_host;
  /// How often a frame has changed sides on the longest way here. It starts on the DPU's.
  int depth = 0;
};

struct HostNode {
  Node node;
  int depth = 0;
  std::map<std::string, Stored> from_outside;  ///< Its inputs that another subgraph gives.
};

struct Plan {
  /// Every int8 tensor. One that the host makes is a layer with the op `host` and no inputs.
  Network network;
  std::vector<Origin> origins;  ///< One for each layer.
  std::vector<HostNode> host_nodes;
  std::map<std::string, std::size_t> makers;  ///< For each tensor that the host makes, its node.
  std::vector<Stored> results;                ///< For each output of the graph.
};

/// Fuses and folds what a DPU's compiler does, and leaves the rest to the host. The graph must have
/// been simplified.
Plan plan_for_dpu(const Graph& graph);

}  // namespace kerngauge::models::onnx
