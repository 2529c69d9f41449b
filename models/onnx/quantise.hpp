// Chooses fix points, and rounds weights to int8.
#pragma once

#include <span>

#include "models/model.hpp"
#include "models/onnx/plan.hpp"

namespace kerngauge::models::onnx {

/// A tensor takes its fix point from the graph's `ranges`, or else from its values on the frames.
void quantise(const Graph& graph, std::span<const RealFrame> frames, Plan& plan);

Values quantised_at(std::span<const float> reals, int fix_point);

}  // namespace kerngauge::models::onnx
