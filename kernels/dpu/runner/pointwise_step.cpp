// Layers without a window: each output comes from one value of each input.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "kernels/dpu/plan/schedule.hpp"
#include "kernels/dpu/runner/step.hpp"
#include "models/arithmetic.hpp"

namespace kerngauge::dpu {
namespace {

using models::Layer;
using models::Network;
using models::Op;
using models::Shape;
using Offset = std::ptrdiff_t;

Offset place(const Shape& shape, Offset y, Offset x) {
  return ((y * shape.width) + x) * shape.channels;
}

/// Repeats the axes of length 1.
void broadcast(const Byte* values, const Shape& from, const Shape& to, Byte* out) {
  for (int y = 0; y < to.height; ++y) {
    for (int x = 0; x < to.width; ++x) {
      const Byte* const pixel = values + place(from, y % from.height, x % from.width);
      out = from.channels == 1 ? std::fill_n(out, to.channels, *pixel)
                               : std::copy_n(pixel, to.channels, out);
    }
  }
}

Step combination(const Network& network, const Layer& layer, const Simd& simd) {
  const bool multiply = layer.op == Op::multiply;
  std::vector<Shape> shapes;
  std::vector<int> fix_points;
  int of_product = 0;
  for (const std::size_t input : layer.inputs) {
    shapes.push_back(network.layers[input].shape);
    of_product += fix_points.emplace_back(network.layers[input].fix_point);
  }
  const int fine = std::ranges::min(fix_points) + layer.fraction_bits;
  const auto count = static_cast<double>(shapes.size());
  const Finish finish = for_stored_bytes(plan_rounding(
      layer, (multiply ? of_product : fine) - layer.fix_point, {0},
      multiply ? std::pow(128, count) : std::ldexp(256 * count, layer.fraction_bits)));
  const Shape to = layer.shape;
  const std::size_t smaller =
      shapes.size() - static_cast<std::size_t>(std::ranges::count(shapes, to));
  const auto run = [=, &simd](const Operands& operands) {
    std::vector<Addend> addends;
    Byte* spare = operands.scratch;
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      addends.push_back({operands.inputs[i], std::max(fine - fix_points[i], -31)});
      if (shapes[i] == to) continue;
      broadcast(operands.inputs[i], shapes[i], to, spare);
      addends.back().values = spare;
      spare += to.size();
    }
    constexpr std::size_t values_for_a_thread = std::size_t{1} << 16U;
    in_parallel(to.size(), values_for_a_thread, [&](std::size_t first, std::size_t end) {
      simd.combine(addends, multiply, finish.starts[0], finish.rounding, operands.output, first,
                   end);
    });
  };
  return {run, smaller * to.size()};
}

Step concatenation(const Network& network, const Layer& layer) {
  const Shape& to = layer.shape;
  const std::size_t slices =
      Shape{layer.axis > 0 ? to.height : 1, layer.axis > 1 ? to.width : 1}.size();
  std::vector<std::pair<Rescaling, std::size_t>> parts;
  for (const std::size_t input : layer.inputs) {
    const Layer& source = network.layers[input];
    parts.emplace_back(Rescaling(source.fix_point, layer.fix_point), source.shape.size() / slices);
  }
  return {[=](const Operands& operands) {
    Byte* out = operands.output;
    for (std::size_t slice = 0; slice < slices; ++slice) {
      for (std::size_t i = 0; i < parts.size(); ++i) {
        const auto& [rescaling, length] = parts[i];
        rescaling.copy(operands.inputs[i] + (slice * length), length, out);
        out += length;
      }
    }
  }};
}

/// A row of a square of the wide map is one stretch of the deep map's channels.
Step fold(const Shape& wide, const Shape& deep, bool to_deep) {
  return {[=](const Operands& operands) {
    const int side = wide.width / deep.width;
    const Offset length = Offset{side} * wide.channels;
    for (int y = 0; y < wide.height; ++y) {
      for (int x = 0; x < deep.width; ++x) {
        const Offset in_wide = place(wide, y, Offset{x} * side);
        const Offset in_deep = place(deep, y / side, x) + (y % side * length);
        std::copy_n(operands.inputs[0] + (to_deep ? in_wide : in_deep), length,
                    operands.output + (to_deep ? in_deep : in_wide));
      }
    }
  }};
}

Step upsampling(const Layer& source, const Layer& layer) {
  return {[from = source.shape, to = layer.shape,
           rescaling = Rescaling(source.fix_point, layer.fix_point)](const Operands& operands) {
    for (int y = 0; y < to.height; ++y) {
      for (int x = 0; x < to.width; ++x) {
        rescaling.copy(operands.inputs[0] +
                           place(from, y / (to.height / from.height), x / (to.width / from.width)),
                       static_cast<std::size_t>(to.channels), operands.output + place(to, y, x));
      }
    }
  }};
}

/// It blends two rows, and then neighbours in the result.
Step bilinear(const Network& network, const Layer& layer, const Simd& simd) {
  const Shape from = network.input_of(layer).shape, to = layer.shape;
  const int down = to.height / from.height, across = to.width / from.width;
  const int whole = 4 * down * across;
  const Finish finish = for_stored_bytes(plan_blends(network, layer));
  const auto rows = [=, &simd, way = layer.interpolation](const Operands& operands, int first,
                                                          int end) {
    std::vector<std::int32_t> blended(static_cast<std::size_t>(place(from, 1, 0)));
    std::vector<std::int32_t> sums(static_cast<std::size_t>(place(to, 1, 0)) + simd.lanes);
    const std::int32_t start = finish.starts[0] - (stored_zero * whole);
    for (int y = first; y < end; ++y) {
      const models::Blend row = models::blend_at(way, y, from.height, down);
      const Byte* const above = operands.inputs[0] + place(from, row.before, 0);
      std::transform(above, above + blended.size(), operands.inputs[0] + place(from, row.after, 0),
                     blended.begin(), [&](int one, int other) {
                       return (one * 2 * down) + ((other - one) * row.weight);
                     });
      for (int x = 0; x < to.width; ++x) {
        const models::Blend column = models::blend_at(way, x, from.width, across);
        const auto left = blended.begin() + place(from, 0, column.before);
        std::transform(left, left + to.channels, blended.begin() + place(from, 0, column.after),
                       sums.begin() + place(to, 0, x), [=](int one, int other) {
                         return start + (one * 2 * across) + ((other - one) * column.weight);
                       });
      }
      simd.round(finish.rounding, std::span(sums).first(sums.size() - simd.lanes),
                 operands.output + place(to, y, 0));
    }
  };
  return {[=](const Operands& operands) { rows(operands, 0, to.height); }};
}

Step looked_up(const Network& network, const Layer& layer) {
  return {[table = Rescaling(value_function(network, layer)), size = layer.shape.size()](
              const Operands& operands) { table.copy(operands.inputs[0], size, operands.output); }};
}

}  // namespace

Step pointwise_step(const Network& network, const Layer& layer, const Simd& simd) {
  if (layer.op == Op::constant) {
    return {[values = layer.weights.values, &simd](const Operands& operands) {
      simd.flip(reinterpret_cast<const Byte*>(values.data()), values.size(), operands.output);
    }};
  }
  const Layer& source = network.input_of(layer);
  switch (layer.op) {
    case Op::add:
    case Op::multiply:
      return is_hard_swish(network, layer) ? looked_up(network, layer)
                                           : combination(network, layer, simd);
    case Op::concat:
      return concatenation(network, layer);
    case Op::space_to_depth:
      return fold(source.shape, layer.shape, true);
    case Op::depth_to_space:
      return fold(layer.shape, source.shape, false);
    case Op::upsample:
      return layer.interpolation == models::Interpolation::nearest ? upsampling(source, layer)
                                                                   : bilinear(network, layer, simd);
    default:
      return looked_up(network, layer);
  }
}

}  // namespace kerngauge::dpu
