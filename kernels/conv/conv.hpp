// A network's convolution, with no bias or activation. Channels change fastest: the data is
// [image][y][x][channel], the weights [filter][y][x][channel], and the result has a channel for
// each filter. It has the factors' format, or f32 for i8.
#pragma once

#include "devices/expected.hpp"
#include "kernels/products/product.hpp"

namespace kerngauge::conv {

/// How the filters move along the height or the width. Both ends have the same padding of zeros.
struct Slide {
  std::size_t inputs = 1, taps = 1, stride = 1, dilation = 1, padding = 0;

  [[nodiscard]] std::size_t outputs() const {
    return ((inputs + (2 * padding) - ((taps - 1) * dilation) - 1) / stride) + 1;
  }
  /// The input under an output's tap, or nothing in the padding.
  [[nodiscard]] std::optional<std::size_t> input_at(std::size_t output, std::size_t tap) const {
    const std::size_t padded = (output * stride) + (tap * dilation);
    if (padded < padding || padded >= padding + inputs) return std::nullopt;
    return padded - padding;
  }
};

struct Layer {
  Slide y, x;
  std::size_t channels = 1, filters = 1;
  bool depthwise = false;  ///< Each channel then has one filter, which reads no other.

  [[nodiscard]] std::size_t channels_in_filter() const { return depthwise ? 1 : channels; }
};

struct Conv : products::Product {
  Conv(products::Type of, const Layer& shape, std::size_t batch);

  [[nodiscard]] std::size_t batch() const { return result.planes.size; }

  Layer layer;
};

/// Products with the padding are not counted, since a library need not make them.
Cost cost(const Conv& problem);

/// One output, summed in whole numbers.
Expected reference(const Conv& problem, const products::Factors& factors, std::size_t index);

}  // namespace kerngauge::conv
