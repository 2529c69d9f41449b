// Sets a 3x3 convolution up for the loops of winograd-inl.hpp.
#include <algorithm>
#include <cstring>
#include <memory>

#include "devices/device.hpp"
#include "kernels/dpu/runner/step.hpp"

namespace kerngauge::dpu {
namespace {

/// Four times the largest sum must fit 32 bits.
constexpr int most_winograd_channels = (1 << 29) / (9 * 128 * 128);

bool is_plain_3(const models::Slide& slide) {
  return slide.kernel == 3 && slide.stride == 1 && slide.dilation == 1;
}

/// Twice the usual transform of three weights, which keeps them whole.
std::array<int, 4> doubled_points(int a, int b, int c) {
  return {2 * a, a + b + c, a - b + c, 2 * c};
}

void pack_winograd(WinogradFilter& filter, const models::Values& weights, std::size_t width) {
  const auto inputs = static_cast<std::size_t>(filter.input.channels),
             outputs = static_cast<std::size_t>(filter.output.channels);
  const std::size_t point_words = filter.words_of_input * width, blocks = divide_up(outputs, width);
  // One point more, which the loops prefetch.
  filter.words = zeroed_words(((blocks * WinogradFilter::points) + 1) * point_words);
  auto* const shorts = reinterpret_cast<Byte*>(filter.words.get());
  for (std::size_t block = 0; block < blocks; ++block) {
    for (std::size_t i = 0; i < inputs * width; ++i) {
      const std::size_t input = i / width, lane = i % width,
                        output = std::min(block * width, outputs - width) + lane;
      const auto across = [&](std::size_t y) {
        const std::int8_t* const row = &weights[(((output * 9) + (3 * y)) * inputs) + input];
        return doubled_points(row[0], row[inputs], row[2 * inputs]);
      };
      const std::array rows{across(0), across(1), across(2)};
      for (std::size_t x = 0; x < 4; ++x) {
        const std::array<int, 4> down = doubled_points(rows[0][x], rows[1][x], rows[2][x]);
        for (std::size_t y = 0; y < 4; ++y) {
          const std::size_t word =
              (((block * WinogradFilter::points) + (4 * y) + x) * point_words) +
              (input / 2 * width) + lane;
          const auto value = static_cast<std::int16_t>(down[y]);
          std::memcpy(shorts + (((2 * word) + (input % 2)) * sizeof value), &value, sizeof value);
        }
      }
    }
  }
}

/// It lasts as long as the thread, and only grows.
std::int32_t* scratch_of_thread(std::size_t words) {
  thread_local hwy::AlignedFreeUniquePtr<std::int32_t[]> scratch;
  thread_local std::size_t size = 0;
  if (words > size) {
    scratch = zeroed_words(words);
    size = words;
  }
  return scratch.get();
}

}  // namespace

std::optional<Step> winograd_step(const models::Network& network, const models::Layer& layer,
                                  const Simd& simd) {
  const models::Shape& input = network.input_of(layer).shape;
  const std::size_t width = 2 * simd.lanes, inputs = static_cast<std::size_t>(input.channels),
                    outputs = static_cast<std::size_t>(layer.shape.channels);
  if (simd.winograd == nullptr || layer.op != models::Op::conv || layer.groups > 1 ||
      !is_plain_3(layer.y) || !is_plain_3(layer.x) || outputs < width ||
      input.channels > most_winograd_channels)
    return {};
  const auto filter = std::make_shared<WinogradFilter>(
      WinogradFilter{.input = input,
                     .output = layer.shape,
                     .pad_top = layer.y.pad_before,
                     .pad_left = layer.x.pad_before,
                     .words_of_input = round_up(inputs, width) / 2});
  const auto tiles = static_cast<std::size_t>(filter->tiles_across()) *
                     static_cast<std::size_t>((layer.shape.height + 1) / 2);
  const auto count = [](std::size_t number) { return static_cast<double>(number); };
  const double effort =
      count(tiles * WinogradFilter::points * round_up(inputs, width) * round_up(outputs, width)) /
      count(9 * layer.shape.size() * inputs);
  // The transforms cost about as much as eight more channels on each side, and reading the larger
  // weights as four more tiles.
  if (effort * (1 + (8 / count(inputs)) + (8 / count(outputs)) + (4 / count(tiles))) >
      0.95 * simd.effort)
    return {};

  Finish finish = for_stored_bytes(plan_sums(network, layer, layer.weights.fix_point));
  filter->starts = std::move(finish.starts);
  filter->zeros.resize(inputs + overreach, stored_zero);
  pack_winograd(*filter, layer.weights.values, width);
  // A chunk's points stay in the second-level cache while all the weights go by.
  constexpr std::size_t chunk_words = std::size_t{1} << 15U, fewest_tiles = 24, most_tiles = 48;
  const std::size_t wanted = std::clamp(
      chunk_words / WinogradFilter::points / filter->words_of_input, fewest_tiles, most_tiles);
  const std::size_t chunk = round_up(divide_up(tiles, std::max<std::size_t>(tiles / wanted, 1)), 8);
  const std::size_t scratch =
      WinogradFilter::points * (WinogradFilter::point_step(chunk * filter->words_of_input) +
                                WinogradFilter::point_step(chunk * width));
  const auto run = [=, rounding = std::move(finish.rounding), &simd](const Operands& operands) {
    in_parallel(divide_up(tiles, chunk), 1, [&](std::size_t first, std::size_t end) {
      for (std::size_t tile = first * chunk; tile < end * chunk; tile += chunk) {
        simd.winograd(*filter, rounding, operands.inputs[0], operands.output,
                      static_cast<int>(tile), static_cast<int>(std::min(tile + chunk, tiles)),
                      scratch_of_thread(scratch));
      }
    });
  };
  return Step{.run = run, .effort = 4.0 / 9};
}

}  // namespace kerngauge::dpu
