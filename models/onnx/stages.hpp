// Cuts a plan into the subgraphs that the DPU and the host run in turn.
#pragma once

#include "models/model.hpp"
#include "models/onnx/plan.hpp"

namespace kerngauge::models::onnx {

/// It takes the weights out of the plan. The host's subgraphs keep what they need of the graph.
Model cut_into_stages(const Graph& graph, Plan plan);

}  // namespace kerngauge::models::onnx
