#include "models/xir/geometry.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "models/xir/subgraph.hpp"
#include "support/errors.hpp"

namespace kerngauge::models {

using Numbers = std::vector<std::int32_t>;

void refuse_op(const std::string& name, const std::string& fault) {
  throw UsageError(fmt::format("the op '{}' {}", name, fault));
}

Shape shape_of(const xir::Tensor& tensor) {
  const Numbers sizes = tensor.get_shape();
  double count = 1;
  for (const int size : sizes) count *= size < 1 ? INFINITY : static_cast<double>(size);
  if (count > INT_MAX)
    refuse_op(tensor.get_name(), fmt::format("has the shape {}", fmt::join(sizes, "x")));
  Shape shape;
  for (const int size : sizes) shape = {shape.height * shape.width, shape.channels, size};
  return shape;
}

/// XIR puts the width first.
std::pair<Slide, Slide> slides_of(const xir::Op& op) {
  const auto numbers = [&](const char* name, const Numbers& fallback) {
    constexpr int largest = 1 << 14;
    const Numbers given = attribute_or(op, name, fallback);
    const auto fits = [&](int number) { return number >= fallback[0] && number <= largest; };
    if (given.size() != fallback.size() || !std::ranges::all_of(given, fits)) {
      refuse_op(op.get_name(), fmt::format("has the {} {}", name, fmt::join(given, ",")));
    }
    return given;
  };
  const Numbers kernel = numbers("kernel", {1, 1});
  const Numbers stride = numbers("stride", {1, 1});
  const Numbers dilation = numbers("dilation", {1, 1});
  const Numbers pad = numbers("pad", {0, 0, 0, 0});
  return {{kernel[1], stride[1], dilation[1], pad[2]}, {kernel[0], stride[0], dilation[0], pad[0]}};
}

}  // namespace kerngauge::models
