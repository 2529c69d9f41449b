#include "models/onnx/ops/resize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/errors.hpp"

namespace kerngauge::models::onnx {
namespace {

struct Stretch {
  double input, output, scale = 1;
};

/// Upsample, and the first Resize, have only scales, and no choice of coordinates.
bool is_early_resize(const Node& node) { return node.op == "Upsample" || node.opset < 11; }

std::vector<Stretch> stretches_of(const Call& call) {
  const Tensor& x = call[0];
  std::vector<Stretch> stretches;
  for (const std::int64_t length : x.dims)
    stretches.push_back({static_cast<double>(length), static_cast<double>(length)});
  const bool by_sizes = call.node.has_input(3) && call[3].size() > 0;
  const std::size_t scales_input = is_early_resize(call.node) ? 1 : 2;
  const Floats& given = call[by_sizes ? 3 : scales_input].floats();
  const Dims axes = call.node.wholes("axes", counting(x.rank()));
  if (given.size() != axes.size()) throw UsageError("needs a scale or a size for each axis");
  for (std::size_t i = 0; i < axes.size(); ++i) {
    Stretch& stretch = stretches[x.axis(axes[i])];
    stretch.scale = by_sizes ? given[i] / stretch.input : given[i];
    // In floats, as ONNX Runtime has it, so that a scale which is just short loses no row.
    stretch.output = by_sizes ? given[i] : std::floor(static_cast<float>(stretch.input) * given[i]);
    if (std::isnan(stretch.output) || stretch.output < 1 || stretch.output > most_values ||
        stretch.input < 1) {
      throw UsageError(fmt::format("resizes an axis of {} to {}", stretch.input, stretch.output));
    }
  }
  return stretches;
}

double source_of(double place, const Stretch& stretch, const std::string& coordinates) {
  const auto [input, output, scale] = stretch;
  const double centred = ((place + 0.5) / scale) - 0.5;
  if (coordinates == "half_pixel") return centred;
  if (coordinates == "half_pixel_symmetric") return centred + ((input - (output / scale)) / 2);
  if (coordinates == "pytorch_half_pixel") return output > 1 ? centred : 0;
  if (coordinates == "tf_half_pixel_for_nn") return centred + 0.5;
  if (coordinates == "asymmetric") return place / scale;
  if (coordinates == "align_corners") return output > 1 ? place * (input - 1) / (output - 1) : 0;
  throw UsageError(fmt::format("has the coordinates '{}', which kerngauge lacks", coordinates));
}

double nearest_to(double place, const std::string& rounding) {
  if (rounding == "floor") return std::floor(place);
  if (rounding == "ceil") return std::ceil(place);
  return rounding == "round_prefer_ceil" ? std::floor(place + 0.5) : std::ceil(place - 0.5);
}

Tensor linear_along(const Tensor& tensor, std::size_t axis, const std::vector<double>& places) {
  Dims below, above;
  Floats shares;
  for (const double place : places) {
    below.push_back(static_cast<std::int64_t>(place));
    above.push_back(static_cast<std::int64_t>(std::ceil(place)));
    shares.push_back(static_cast<float>(place - std::floor(place)));
  }
  const Tensor lower = taken(tensor, axis, below);
  return below == above ? lower
                        : lower + ((taken(tensor, axis, above) - lower) *
                                   tensor_of(along_axis(lower, axis), shares));
}

/// By Keys' kernel, over the four nearest pixels.
Tensor cubic_along(const Tensor& tensor, std::size_t axis, const std::vector<double>& places,
                   const Node& node) {
  const double a = node.real("cubic_coeff_a", -0.75F),
               last = static_cast<double>(tensor.dims[axis] - 1);
  const bool only_inside = node.whole("exclude_outside", 0) != 0;
  Tensor sum = scalar_of(0), total = scalar_of(0);
  for (int step = -1; step <= 2; ++step) {
    Dims pixels;
    Floats weights;
    for (const double place : places) {
      const double pixel = std::floor(place) + step, d = std::abs(place - pixel);
      const double weight =
          d <= 1 ? ((((a + 2) * d) - a - 3) * d * d) + 1 : a * (d - 1) * (d - 2) * (d - 2);
      pixels.push_back(static_cast<std::int64_t>(std::clamp(pixel, 0.0, last)));
      weights.push_back(only_inside && (pixel < 0 || pixel > last) ? 0
                                                                   : static_cast<float>(weight));
    }
    const Tensor near = taken(tensor, axis, pixels),
                 shares = tensor_of(along_axis(near, axis), weights);
    sum = (near * shares) + sum;
    total = shares + total;
  }
  return sum / total;
}

}  // namespace

std::vector<std::vector<double>> resize_sources(const Call& call) {
  const Node& node = call.node;
  const std::string mode = node.word("mode", "nearest");
  if (mode != "nearest" && mode != "linear" && mode != "cubic")
    throw UsageError(fmt::format("has the mode '{}', which ONNX does not define", mode));
  if (node.whole("antialias", 0) != 0 ||
      node.word("keep_aspect_ratio_policy", "stretch") != "stretch")
    throw UsageError("is antialiased or keeps the aspect ratio, which kerngauge cannot do");
  const bool early = is_early_resize(node);
  const std::string coordinates =
      node.word("coordinate_transformation_mode", early ? "asymmetric" : "half_pixel");
  std::vector<std::vector<double>> sources;
  for (const Stretch& stretch : stretches_of(call)) {
    const char* const early_rounding = stretch.scale < 1 ? "ceil" : "floor";
    const std::string rounding = early ? early_rounding : node.word("nearest_mode", "");
    std::vector<double>& places = sources.emplace_back(static_cast<std::size_t>(stretch.output));
    for (std::size_t i = 0; i < places.size(); ++i) {
      const auto own = static_cast<double>(i);
      const double place = stretch.scale == 1 ? own : source_of(own, stretch, coordinates);
      places[i] = mode == "nearest" ? nearest_to(place, rounding) : place;
      if (mode != "cubic") places[i] = std::clamp(places[i], 0.0, stretch.input - 1);
    }
  }
  return sources;
}

Tensor resize(const Call& call) {
  const std::vector<std::vector<double>> sources = resize_sources(call);
  Tensor result = call[0];
  // The last axis is the slowest to gather along, so it goes while the tensor is still small.
  for (std::size_t axis = sources.size(); axis-- > 0;) {
    const std::vector<double>& places = sources[axis];
    const bool moves =
        !std::ranges::equal(places, counting(result.dims[axis]), {}, {},
                            [](std::int64_t own) { return static_cast<double>(own); });
    result = moves && call.node.word("mode", "") == "cubic"
                 ? cubic_along(result, axis, places, call.node)
                 : linear_along(result, axis, places);
  }
  return result;
}

}  // namespace kerngauge::models::onnx
