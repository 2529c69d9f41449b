// Writes small ONNX files with seeded weights.
#pragma once

#include <onnx/onnx_pb.h>

#include <variant>

#include "models/onnx/read.hpp"
#include "models/onnx/tensor.hpp"
#include "tests/helpers/program.hpp"

namespace kerngauge::test {

using models::onnx::Dims;
using models::onnx::Floats;

class OnnxWriter {
 public:
  using Attributes = std::map<std::string, std::variant<int, float, std::string, Dims>>;

  /// Its input is called "x". A size of 0 is left open.
  explicit OnnxWriter(const Dims& input, int opset = 17);

  /// These give the name of what they add. A node's is its op and a number.
  std::string node(const std::string& op, const Words& inputs, const Attributes& attributes = {});
  std::string weights(const Dims& dims, float low = -0.5F, float high = 0.5F);
  std::string floats(const Dims& dims, const Floats& values);
  std::string number(float value) { return floats({}, {value}); }
  std::string wholes(const Dims& values);
  std::string integers(const Dims& dims, const Dims& values, int type);
  /// With a bias, and padding that keeps the size.
  std::string conv(const std::string& input, int inputs, int outputs, int kernel = 3);

  /// With those outputs, or else the last node's.
  [[nodiscard]] std::string bytes(const Words& outputs = {}) const;

  onnx::ModelProto model;

 private:
  onnx::TensorProto& add_tensor(const Dims& dims, int type);
};

}  // namespace kerngauge::test
