// Where the windows of a convolution or a pool lie. One of a single axis gets a height of 1.
#pragma once

#include <array>

#include "models/onnx/ops/ops.hpp"

namespace kerngauge::models::onnx {

struct WindowAxis {
  std::int64_t input = 1, output = 1;
  std::int64_t kernel = 1, stride = 1, dilation = 1, pad_before = 0, pad_after = 0;
  bool transposed = false;

  [[nodiscard]] std::int64_t span() const { return ((kernel - 1) * dilation) + 1; }
  /// How far the last window reaches past the input.
  [[nodiscard]] std::int64_t overhang() const {
    return ((output - 1) * stride) + span() - pad_before - input;
  }
  /// For each tap, and within it each output, the input that they meet, or else -1.
  [[nodiscard]] Dims sources() const;
};

/// The height, and then the width.
using Window = std::array<WindowAxis, 2>;
Window window_of(const Call& call);

/// A convolution's weights by output, input, row and column, also if it is transposed.
Tensor filters_of(const Call& call);

}  // namespace kerngauge::models::onnx
