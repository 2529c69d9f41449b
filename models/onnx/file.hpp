// Reads an .onnx file through the schema of ONNX's own library.
#pragma once

#include "models/onnx/graph.hpp"

namespace kerngauge::models::onnx {

inline constexpr std::int64_t oldest_opset = 9, newest_opset = 20;

/// The graph as it is written, for one frame. Throws UsageError with what is wrong with the file.
Graph read_file(const std::filesystem::path& file);

/// A serialised tensor by itself, as in ONNX's conformance tests.
Tensor read_tensor_file(const std::filesystem::path& file);
/// The nodes and weights alone, whatever the opset and the inputs.
Graph read_nodes(const std::filesystem::path& file);

}  // namespace kerngauge::models::onnx
