// What can be done with a graph's nodes before any shape is known.
#pragma once

#include "models/onnx/graph.hpp"

namespace kerngauge::models::onnx {

/// ONNX wants each node before those that read it, but some converters append theirs.
void sort_nodes(Graph& graph);
/// Drops the nodes and the tensors that lead to no output.
void drop_unused(Graph& graph);
/// Throws UsageError with the first node of each op that we cannot run.
void refuse_unknown_ops(const Graph& graph);

}  // namespace kerngauge::models::onnx
