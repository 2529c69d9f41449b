// From an .onnx file to a model.
#pragma once

#include "models/model.hpp"

namespace kerngauge::models::onnx {

/// Without frames to calibrate on, it has only its shapes. Throws UsageError.
Model read(const std::filesystem::path& file, std::span<const RealFrame> frames);

}  // namespace kerngauge::models::onnx
