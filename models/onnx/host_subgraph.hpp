// Runs nodes in floats between the int8 tensors of a DPU's subgraphs.
#pragma once

#include "models/model.hpp"
#include "models/onnx/graph.hpp"

namespace kerngauge::models::onnx {

/// A tensor that goes between the host and the DPU.
struct Crossing {
  std::string tensor;
  Dims dims, order;
  int fix_point;
};

HostSubgraph host_subgraph(const Graph& graph, const std::vector<Node>& nodes,
                           const std::vector<Crossing>& inputs,
                           const std::vector<Crossing>& outputs);

}  // namespace kerngauge::models::onnx
