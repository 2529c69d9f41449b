// From a graph as an exporter wrote it to the nodes that have work to do in each frame.
#pragma once

#include "models/onnx/graph.hpp"

namespace kerngauge::models::onnx {

/// Finds every shape, folds constants and paddings, and turns quantisers' nodes into `ranges`.
/// Throws UsageError, naming the node, for an op that cannot be run or shapes that do not fit.
void simplify(Graph& graph);

/// Writes each op on integers, such as QLinearConv, as the plain op between quantisers' nodes.
void expand_integer_ops(Graph& graph);

}  // namespace kerngauge::models::onnx
