// From a whole XIR graph to a model.
#pragma once

#include <xir/graph/graph.hpp>

#include "models/model.hpp"

namespace kerngauge::models {

/// Throws UsageError if it is not compiled, or as `read_subgraph` does.
Model read_graph(const std::shared_ptr<const xir::Graph>& graph);

/// The shapes of a graph that has no DPU subgraph, as one stage.
Model read_uncompiled(const xir::Graph& graph);

}  // namespace kerngauge::models
