// Where each output of Resize or Upsample comes from.
#pragma once

#include "models/onnx/ops/ops.hpp"

namespace kerngauge::models::onnx {

/// For each axis, and each output along it, its place in the input. With the mode `nearest` it is a
/// whole number, with `linear` it lies between two pixels, and with `cubic` it may lie outside.
std::vector<std::vector<double>> resize_sources(const Call& call);

}  // namespace kerngauge::models::onnx
