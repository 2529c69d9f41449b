#include "models/onnx/ops/window.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "support/errors.hpp"

namespace kerngauge::models::onnx {
namespace {

/// An attribute with that many numbers, each at least `usual`, which is also what they default to.
Dims window_numbers(const Node& node, const char* name, std::size_t count, std::int64_t usual,
                    const Dims& fallback = {}) {
  constexpr std::int64_t largest = 1 << 14;
  const Dims numbers = node.wholes(name, fallback.empty() ? Dims(count, usual) : fallback);
  const auto fits = [&](std::int64_t number) { return number >= usual && number <= largest; };
  if (numbers.size() != count || !std::ranges::all_of(numbers, fits))
    throw UsageError(fmt::format("has the {} {}", name, fmt::join(numbers, ",")));
  return numbers;
}

void share_padding(WindowAxis& axis, std::int64_t total, bool more_after) {
  axis.pad_before = more_after ? total / 2 : total - (total / 2);
  axis.pad_after = total - axis.pad_before;
}

void fit_outputs(WindowAxis& axis, const std::string& auto_pad, bool rounds_up) {
  if (auto_pad.starts_with("SAME")) {
    axis.output = (axis.input + axis.stride - 1) / axis.stride;
    axis.pad_before = 0;
    share_padding(axis, std::max<std::int64_t>(axis.overhang(), 0), auto_pad == "SAME_UPPER");
    return;
  }
  const std::int64_t room = axis.pad_before + axis.input + axis.pad_after - axis.span() +
                            (rounds_up ? axis.stride - 1 : 0);
  if (room < 0)
    throw UsageError(fmt::format("has a window of {} for a map of {}", axis.span(), axis.input));
  axis.output = (room / axis.stride) + 1;
  // No window starts in the padding behind the map.
  if (rounds_up && (axis.output - 1) * axis.stride >= axis.pad_before + axis.input) --axis.output;
}

/// `asked` is 0 unless the node gives the output's size.
void fit_transposed_outputs(WindowAxis& axis, const std::string& auto_pad, std::int64_t extra,
                            std::int64_t asked) {
  const std::int64_t whole = ((axis.input - 1) * axis.stride) + axis.span() + extra;
  if (asked == 0 && auto_pad.starts_with("SAME")) asked = axis.input * axis.stride;
  if (asked > 0)
    share_padding(axis, std::max<std::int64_t>(whole - asked, 0), auto_pad == "SAME_UPPER");
  axis.output = asked > 0 ? asked : whole - axis.pad_before - axis.pad_after;
}

}  // namespace

Dims WindowAxis::sources() const {
  Dims places;
  places.reserve(static_cast<std::size_t>(count_of({kernel, output})));
  for (std::int64_t tap = 0; tap < kernel; ++tap) {
    for (std::int64_t at = 0; at < output; ++at) {
      const std::int64_t reach = (tap * dilation) - pad_before;
      const std::int64_t place = transposed ? (at - reach) / stride : (at * stride) + reach;
      const bool meets = place >= 0 && place < input && (!transposed || (at - reach) % stride == 0);
      places.push_back(meets ? place : -1);
    }
  }
  return places;
}

Window window_of(const Call& call) {
  const Node& node = call.node;
  const Dims& dims = call[0].dims;
  if ((dims.size() != 3 && dims.size() != 4) || call[0].size() == 0) {
    throw UsageError(fmt::format("has an input of {}, and windows slide along one axis or two",
                                 dims_text(dims)));
  }
  const std::size_t count = dims.size() - 2;
  Dims of_weights;
  if (node.op.starts_with("Conv")) {
    if (call[1].rank() != call[0].rank() || call[1].size() == 0)
      throw UsageError("has weights of " + dims_text(call[1].dims));
    of_weights.assign(call[1].dims.begin() + 2, call[1].dims.end());
  }
  const Dims kernel = window_numbers(node, "kernel_shape", count, 1, of_weights);
  if (!of_weights.empty() && kernel != of_weights)
    throw UsageError("has a kernel_shape that its weights do not have");
  const Dims strides = window_numbers(node, "strides", count, 1),
             dilations = window_numbers(node, "dilations", count, 1),
             pads = window_numbers(node, "pads", 2 * count, 0),
             extra = window_numbers(node, "output_padding", count, 0),
             asked = window_numbers(node, "output_shape", count, 0);
  const std::string auto_pad = node.word("auto_pad", "NOTSET");
  Window window;
  for (std::size_t i = 0; i < count; ++i) {
    WindowAxis& axis = window[2 - count + i];
    axis = {dims[2 + i],  0,       kernel[i],       strides[i],
            dilations[i], pads[i], pads[count + i], node.op == "ConvTranspose"};
    if (axis.transposed) {
      fit_transposed_outputs(axis, auto_pad, extra[i], asked[i]);
    } else {
      fit_outputs(axis, auto_pad, node.whole("ceil_mode", 0) != 0);
    }
  }
  return window;
}

Tensor filters_of(const Call& call) {
  const Dims& dims = call[1].dims;
  const std::int64_t rows = dims.size() == 4 ? dims[2] : 1, columns = dims.back();
  if (call.node.op == "Conv") return reshaped(call[1], {dims[0], dims[1], rows, columns});
  const std::int64_t groups = call.node.whole("group", 1), inputs = dims[0] / groups;
  return reshaped(
      transposed(reshaped(call[1], {groups, inputs, dims[1], rows * columns}), {0, 2, 1, 3}),
      {groups * dims[1], inputs, rows, columns});
}

}  // namespace kerngauge::models::onnx
