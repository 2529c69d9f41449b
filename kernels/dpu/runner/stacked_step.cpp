// Sets a depthwise convolution up for the loops of stacked-inl.hpp.
#include <algorithm>
#include <memory>

#include "devices/device.hpp"
#include "kernels/dpu/runner/step.hpp"

namespace kerngauge::dpu {
namespace {

/// The geometry, or none if a vector cannot be filled or a window does not fit the planes.
std::optional<StackedFilter> stacked_filter(const models::Layer& layer, const models::Shape& input,
                                            const Simd& simd) {
  const int width = static_cast<int>(4 * simd.lanes),
            stacked = static_cast<int>(4 / simd.value_bytes);
  constexpr int block = 16;  // Values stay within as many bytes as they are stacked.
  StackedFilter filter{
      .input = input, .output = layer.shape, .y = layer.y, .x = layer.x, .pitch = width};
  if (input.channels < width) {
    if (layer.x.stride > 1 || input.channels % block != 0 || width % input.channels != 0) return {};
    filter.pitch = input.channels;
    filter.pixels = width / input.channels;
  }
  const int groups = (layer.y.kernel + stacked - 1) / stacked;
  filter.group_bytes = static_cast<int>(StackedFilter::plane_bytes) / groups / width * width;
  const int room = (filter.group_bytes / filter.pitch) - filter.pixels - layer.x.span();
  if (room < 0) return {};
  const int strips = 1 + ((layer.shape.width - 1) / (1 + (room / layer.x.stride)));
  filter.strip = (layer.shape.width + strips - 1) / strips;
  if (filter.strip < filter.pixels) return {};
  for (int tap = 0; tap < groups * layer.x.kernel; ++tap) {
    filter.taps.push_back((std::ptrdiff_t{tap / layer.x.kernel} * filter.group_bytes) +
                          (std::ptrdiff_t{tap % layer.x.kernel} * layer.x.dilation * filter.pitch));
  }
  filter.zeros.resize(models::Shape{1, input.width, input.channels}.size() + overreach,
                      stored_zero);
  return filter;
}

void pack_stacked(StackedFilter& filter, const models::Values& weights,
                  std::span<const std::int32_t> starts, const Simd& simd) {
  const std::size_t width = 4 * simd.lanes, stacked = 4 / simd.value_bytes,
                    channels = starts.size();
  const auto rows = static_cast<std::size_t>(filter.y.kernel),
             columns = static_cast<std::size_t>(filter.x.kernel);
  const std::size_t chunk_words = width * (1 + filter.taps.size()),
                    chunks = divide_up(channels, width);
  filter.words = zeroed_words(chunks * chunk_words);
  for (std::size_t i = 0; i < chunks * width; ++i) {
    const std::size_t place = i % width;
    const std::size_t channel =
        channels < width ? place % channels : std::min(i - place, channels - width) + place;
    // Stacking sends each four of sixteen channels to another plane.
    std::int32_t* const start =
        &filter.words[(i / width * chunk_words) + (place / 4 % 4 * simd.lanes) + (place / 16 * 4) +
                      (place % 4)];
    std::int64_t sum = 0;
    for (std::size_t tap = 0; tap < rows * columns; ++tap) {
      const std::int8_t weight = weights[(tap * channels) + channel];
      const std::size_t row = tap / columns, bits = 8 * simd.value_bytes;
      const std::uint32_t field = static_cast<std::uint32_t>(weight) & ((1U << bits) - 1);
      start[width * (1 + (row / stacked * columns) + (tap % columns))] |=
          static_cast<std::int32_t>(field << (row % stacked * bits));
      sum += weight;
    }
    *start = static_cast<std::int32_t>(starts[channel] - (simd.zero * sum));
  }
}

}  // namespace

std::optional<Step> stacked_step(const models::Network& network, const models::Layer& layer,
                                 const Simd& simd) {
  const models::Shape& input = network.input_of(layer).shape;
  if (layer.op != models::Op::depthwise || input.channels != layer.shape.channels ||
      simd.stacked == nullptr)
    return {};
  std::optional<StackedFilter> planned = stacked_filter(layer, input, simd);
  const Finish finish = for_stored_bytes(plan_sums(network, layer, layer.weights.fix_point));
  if (!planned || finish.rounding.kind != Rounding::Kind::shift) return {};
  pack_stacked(*planned, layer.weights.values, finish.starts, simd);
  const auto filter = std::make_shared<StackedFilter>(std::move(*planned));
  const std::size_t row = layer.shape.size() / static_cast<std::size_t>(layer.shape.height);
  return Step{[filter, row, rounding = finish.rounding, &simd](const Operands& operands) {
                in_parallel(static_cast<std::size_t>(filter->output.height),
                            bytes_for_a_thread / row, [&](std::size_t first, std::size_t end) {
                              simd.stacked(*filter, rounding, operands.inputs[0], operands.output,
                                           static_cast<int>(first), static_cast<int>(end));
                            });
              },
              0, simd.effort};
}

}  // namespace kerngauge::dpu
