#include "kernels/conv/conv.hpp"

#include <set>

namespace kerngauge::conv {

using namespace products;

namespace {

struct Reads {
  double all = 0, distinct = 0;
};

Reads reads_along(const Slide& slide) {
  std::multiset<std::size_t> read;
  for (std::size_t output = 0; output < slide.outputs(); ++output) {
    for (std::size_t tap = 0; tap < slide.taps; ++tap) {
      if (const auto input = slide.input_at(output, tap)) read.insert(*input);
    }
  }
  return {static_cast<double>(read.size()),
          static_cast<double>(std::set(read.begin(), read.end()).size())};
}

}  // namespace

Conv::Conv(Type of, const Layer& shape, std::size_t batch) : layer(shape) {
  const Extent images(batch, 3), filters(layer.filters, 13);
  type = of;
  // A depthwise result repeats with its filters only if the data's channels do.
  data = {format_of(type), images, layer.y.inputs * layer.x.inputs,
          layer.depthwise ? filters : layer.channels};
  weights = {format_of(type), 1, filters, layer.y.taps * layer.x.taps * layer.channels_in_filter()};
  result = {type == Type::i8 ? Format::f32 : format_of(type),
            images,
            layer.y.outputs() * layer.x.outputs(),
            filters,
            {"image", "pixel", "channel"}};
}

Cost cost(const Conv& problem) {
  const Layer& layer = problem.layer;
  const Reads y = reads_along(layer.y), x = reads_along(layer.x);
  const auto images = static_cast<double>(problem.batch());
  return cost_of(
      problem,
      images * y.all * x.all * static_cast<double>(layer.filters * layer.channels_in_filter()),
      images * y.distinct * x.distinct * static_cast<double>(problem.data.row_bytes()));
}

Expected reference(const Conv& problem, const Factors& factors, std::size_t index) {
  const Layer& layer = problem.layer;
  const auto [image, pixel, filter] = problem.result.in_corner(index);
  const std::size_t width = layer.x.outputs(), depth = layer.channels_in_filter();
  const std::span weights = factors.weights.row(0, filter);
  std::int32_t sum = 0;
  for (std::size_t down = 0; down < layer.y.taps; ++down) {
    const auto y = layer.y.input_at(pixel / width, down);
    if (!y) continue;
    for (std::size_t across = 0; across < layer.x.taps; ++across) {
      const auto x = layer.x.input_at(pixel % width, across);
      if (!x) continue;
      const std::span channels = factors.data.row(image, (*y * layer.x.inputs) + *x);
      sum += dot(channels.subspan(layer.depthwise ? filter : 0, depth),
                 weights.subspan(((down * layer.x.taps) + across) * depth, depth));
    }
  }
  return factors.result(problem.result.format, sum);
}

}  // namespace kerngauge::conv
