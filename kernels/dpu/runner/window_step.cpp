// Convolutions and pools. The input is first copied into a frame of padding, where it needs one,
// so that the inner loops never meet an edge.
#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include "devices/device.hpp"
#include "kernels/dpu/runner/packing.hpp"
#include "kernels/dpu/runner/step.hpp"
#include "models/arithmetic.hpp"

namespace kerngauge::dpu {
namespace {

using models::Layer;
using models::Op;
using models::Shape;
using models::Slide;
using Offset = std::ptrdiff_t;

std::size_t size_of(Offset count) { return static_cast<std::size_t>(count); }

/// Along one axis, the outputs that use the same taps of the kernel. A transposed convolution has
/// one for each step of its stride, and so multiplies no zeros.
struct Phase {
  int first_output = 0, output_step = 1, outputs = 0, input_step = 1;
  std::vector<int> taps;     ///< Of the kernel.
  std::vector<int> sources;  ///< What each meets for the first output.
};

std::vector<Phase> phases_of(const Layer& layer, const Slide& slide, int outputs) {
  const bool transposed = layer.op == Op::transposed_conv;
  const int count = transposed ? slide.stride : 1;
  std::vector<Phase> phases;
  for (int first = 0; first < std::min(count, outputs); ++first) {
    Phase phase{first, count, ((outputs - first - 1) / count) + 1, slide.stride / count};
    for (int tap = 0; tap < slide.kernel; ++tap) {
      const int at = first + (tap * slide.dilation) -
                     (transposed ? slide.span() - 1 - slide.pad_before : slide.pad_before);
      if (at % count != 0) continue;
      phase.taps.push_back(tap);
      phase.sources.push_back(at / count);
    }
    phases.push_back(phase);
  }
  return phases;
}

/// The rows or columns that are read, and where the input's first one lies among them.
struct Extent {
  Extent(const std::vector<Phase>& phases, int input) : length(input) {
    for (const Phase& phase : phases) {
      if (phase.taps.empty()) continue;
      before = std::max<Offset>(before, -phase.sources.front());
      length = std::max(length,
                        phase.sources.back() + (Offset{phase.outputs - 1} * phase.input_step) + 1);
    }
    length += before;
  }
  Offset before = 0, length;
};

/// The input as the inner loops want it.
class Frame {
 public:
  Frame(const Layer& layer, const Shape& input, const Simd& simd)
      : down(phases_of(layer, layer.y, layer.shape.height)),
        across(phases_of(layer, layer.x, layer.shape.width)),
        input_(input),
        rows_(down, input.height),
        columns_(across, input.width),
        simd_(simd),
        dense_(layer.op == Op::conv || layer.op == Op::transposed_conv),
        repeats_(dense_ ? 1 : layer.shape.channels / input.channels),
        value_bytes_(dense_ ? static_cast<Offset>(simd.value_bytes) : 1),
        converts_(dense_ && (simd.value_bytes > 1 || simd.zero != stored_zero)),
        padding_(size_of(columns_.length * input.channels * repeats_),
                 layer.op == Op::max_pool ? 0 : stored_zero) {}

  [[nodiscard]] Offset value_bytes() const { return value_bytes_; }
  [[nodiscard]] Offset pixel_bytes() const { return value_bytes_ * repeats_ * input_.channels; }
  [[nodiscard]] Offset row_bytes() const { return pixel_bytes() * columns_.length; }
  /// Of the input's pixel, which may lie outside it.
  [[nodiscard]] Offset place(int y, int x) const {
    return ((y + rows_.before) * row_bytes()) + ((x + columns_.before) * pixel_bytes());
  }
  [[nodiscard]] std::size_t scratch_bytes() const {
    const std::size_t bytes = size_of(rows_.length * row_bytes());
    return bytes == input_.size() && !converts_ ? 0 : bytes;
  }

  [[nodiscard]] const Byte* fill(const Operands& operands) const {
    if (scratch_bytes() == 0) return operands.inputs[0];
    in_parallel(size_of(rows_.length), bytes_for_a_thread / size_of(row_bytes()),
                [&](std::size_t first, std::size_t end) {
                  for (auto row = static_cast<Offset>(first); std::cmp_less(row, end); ++row) {
                    fill_row(operands.inputs[0], row - rows_.before,
                             operands.scratch + (row * row_bytes()));
                  }
                });
    return operands.scratch;
  }

  std::vector<Phase> down, across;

 private:
  Byte* put(const Byte* from, Offset pixels, Byte* to) const {
    const std::size_t count = size_of(pixels * input_.channels * repeats_);
    if (converts_) {
      simd_.widen(from, count, to);
    } else {
      std::memcpy(to, from, count);
    }
    return to + (pixels * pixel_bytes());
  }

  void fill_row(const Byte* input, Offset y, Byte* to) const {
    if (y < 0 || y >= input_.height) {
      put(padding_.data(), columns_.length, to);
      return;
    }
    const Offset values = Offset{input_.width} * input_.channels;
    const Byte* const from = input + (y * values);
    to = put(padding_.data(), columns_.before, to);
    if (repeats_ == 1) {
      to = put(from, input_.width, to);
    } else {
      for (Offset i = 0; i < values; ++i) to = std::fill_n(to, repeats_, from[i]);
    }
    put(padding_.data(), columns_.length - columns_.before - input_.width, to);
  }

  Shape input_;
  Extent rows_, columns_;
  const Simd& simd_;
  bool dense_;
  Offset repeats_;  // A depthwise multiplier makes each channel that many.
  Offset value_bytes_;
  bool converts_;
  std::vector<Byte> padding_;
};

struct Plan {
  Frame frame;
  Rounding rounding;
  std::vector<Filter> filters;
};

/// With `whole_rows`, a row of the window is one tap. `kernel_taps` gets each one's number.
Filter lay_out(const Layer& layer, const Frame& frame, const Phase& down, const Phase& across,
               bool whole_rows, std::vector<std::size_t>& kernel_taps) {
  const Offset pixel = layer.shape.channels;
  const Offset row = pixel * layer.shape.width;
  Filter filter{
      .rows = size_of(down.outputs),
      .columns = size_of(across.outputs),
      .input = {0, down.input_step * frame.row_bytes(), across.input_step * frame.pixel_bytes()},
      .output = {(down.first_output * row) + (across.first_output * pixel), down.output_step * row,
                 across.output_step * pixel}};
  const auto is_one_run = [&](const Grid& grid) {
    return grid.row_step == grid.column_step * across.outputs;
  };
  if (is_one_run(filter.input) && is_one_run(filter.output))
    filter.columns *= std::exchange(filter.rows, 1);
  for (std::size_t y = 0; y < down.taps.size(); ++y) {
    for (std::size_t x = 0; x < (whole_rows ? 1 : across.taps.size()); ++x) {
      filter.taps.push_back(frame.place(down.sources[y], across.sources[x]));
      kernel_taps.push_back(size_of((Offset{down.taps[y]} * layer.x.kernel) + across.taps[x]));
    }
  }
  return filter;
}

void run_convolution(const Filter& filter, const Rounding& rounding, const Byte* input,
                     Byte* output, const Simd& simd) {
  // Each block of weights passes over a chunk of pixels while their input is in the cache.
  constexpr std::size_t chunk_bytes = std::size_t{1} << 17U;
  const std::size_t pixels = filter.rows * filter.columns;
  const std::size_t chunks = divide_up(pixels * size_of(filter.input.column_step), chunk_bytes);
  const std::size_t chunk = round_up(divide_up(pixels, chunks), simd.pixel_step);
  const std::size_t blocks = filter.blocks.size();
  const std::size_t products =
      std::min(chunk, pixels) * filter.blocks[0].words * (4 / simd.value_bytes);
  in_parallel(divide_up(pixels, chunk) * blocks, products_for_a_thread / products,
              [&](std::size_t first, std::size_t end) {
                for (std::size_t task = first; task < end; ++task) {
                  const std::size_t pixel = task / blocks * chunk;
                  simd.convolve(filter, filter.blocks[task % blocks], rounding, input, output,
                                pixel, std::min(pixel + chunk, pixels));
                }
              });
}

Step convolution(const models::Network& network, const Layer& layer,
                 const std::shared_ptr<Plan>& plan, const Simd& simd) {
  Finish finish = for_stored_bytes(plan_sums(network, layer, layer.weights.fix_point));
  const std::size_t inputs = size_of(network.input_of(layer).shape.channels / layer.groups);
  const std::size_t outputs = size_of(layer.shape.channels / layer.groups);
  const std::size_t terms = network.terms(layer);
  const bool whole_rows = layer.op == Op::conv && layer.x.dilation == 1 && layer.groups == 1;
  for (std::size_t group = 0; group < size_of(layer.groups); ++group) {
    for (const Phase& down : plan->frame.down) {
      for (const Phase& across : plan->frame.across) {
        std::vector<std::size_t> taps;
        Filter& filter =
            plan->filters.emplace_back(lay_out(layer, plan->frame, down, across, whole_rows, taps));
        filter.input.origin = static_cast<Offset>(group * inputs) * plan->frame.value_bytes();
        const auto at = [&](std::size_t channel, std::size_t tap) {
          return &layer.weights.values[(channel * terms) + (taps[tap] * inputs)];
        };
        pack(filter, {group * outputs, outputs, inputs * (whole_rows ? across.taps.size() : 1), at},
             finish.starts, simd.block_vectors, simd);
      }
    }
  }
  plan->rounding = std::move(finish.rounding);
  return {[plan, &simd](const Operands& operands) {
    const Byte* const input = plan->frame.fill(operands);
    for (const Filter& filter : plan->filters)
      run_convolution(filter, plan->rounding, input, operands.output, simd);
  }};
}

/// An average is a depthwise convolution whose weights are all the same.
Step each_channel(const models::Network& network, const Layer& layer,
                  const std::shared_ptr<Plan>& plan, const Simd& simd) {
  std::vector<std::size_t> taps;
  Filter& filter = plan->filters.emplace_back(
      lay_out(layer, plan->frame, plan->frame.down[0], plan->frame.across[0], false, taps));
  const Layer& source = network.input_of(layer);
  const std::size_t channels = size_of(layer.shape.channels);
  const bool is_max = layer.op == Op::max_pool;
  if (!is_max) {
    const bool average = layer.op == Op::average_pool;
    const models::Reciprocal factor = models::average_factor(layer);
    const auto numerator = static_cast<std::int8_t>(factor.numerator);
    const std::size_t inputs = size_of(source.shape.channels);
    const std::size_t multiplier = channels / inputs;
    const auto at = [&](std::size_t channel, std::size_t tap) {
      if (average) return &numerator;
      return &layer.weights.values[((((channel % multiplier) * taps.size()) + tap) * inputs) +
                                   (channel / multiplier)];
    };
    Finish finish = for_stored_bytes(
        plan_sums(network, layer, average ? factor.shift : layer.weights.fix_point));
    pack(filter, {0, channels, 1, at}, finish.starts, 1, simd);
    plan->rounding = std::move(finish.rounding);
  }
  const Rescaling rescaling(source.fix_point, layer.fix_point);
  return {[=, &filter, &simd](const Operands& operands) {
    const Byte* const input = plan->frame.fill(operands);
    in_parallel(filter.rows * filter.columns, bytes_for_a_thread / channels,
                [&](std::size_t first, std::size_t end) {
                  if (is_max) {
                    simd.max_pool(filter, channels, input, operands.output, first, end);
                    Byte* const written = operands.output + (first * channels);
                    rescaling.copy(written, (end - first) * channels, written);
                  } else {
                    simd.depthwise(filter, plan->rounding, input, operands.output, first, end);
                  }
                });
  }};
}

bool averages_the_whole_map(const Layer& layer, const Shape& input) {
  return layer.op == Op::average_pool && layer.shape.pixels() == 1 &&
         layer.y.kernel == input.height && layer.y.dilation == 1 && layer.y.pad_before == 0 &&
         layer.x.kernel == input.width && layer.x.dilation == 1 && layer.x.pad_before == 0;
}

Step global_average(const models::Network& network, const Layer& layer, const Simd& simd) {
  const models::Reciprocal factor = models::average_factor(layer);
  return {[=, finish = for_stored_bytes(plan_sums(network, layer, factor.shift)),
           input = network.input_of(layer).shape, &simd](const Operands& operands) {
    const std::size_t channels = size_of(input.channels);
    std::vector<std::int32_t> sums(channels + overreach,
                                   -stored_zero * static_cast<int>(input.pixels()));
    simd.sum_pixels(operands.inputs[0], input.pixels(), channels, sums.data());
    for (std::size_t c = 0; c < channels; ++c)
      sums[c] = (sums[c] * factor.numerator) + finish.starts[c];
    simd.round(finish.rounding, std::span(sums).first(channels), operands.output);
  }};
}

}  // namespace

Step window_step(const models::Network& network, const Layer& layer, const Simd& any,
                 bool input_is_non_negative) {
  const Simd& fitting = input_is_non_negative ? any.for_non_negative() : any;
  if (std::optional<Step> step = stacked_step(network, layer, fitting)) return *step;
  if (std::optional<Step> step = winograd_step(network, layer, fitting)) return *step;
  if (averages_the_whole_map(layer, network.input_of(layer).shape))
    return global_average(network, layer, any);
  const bool dense = layer.op == Op::conv || layer.op == Op::transposed_conv;
  const Simd& simd = dense ? fitting : any;
  const auto plan = std::make_shared<Plan>(Plan{{layer, network.input_of(layer).shape, simd}});
  Step step = (dense ? convolution : each_channel)(network, layer, plan, simd);
  step.scratch_bytes = plan->frame.scratch_bytes();
  step.effort = simd.effort;
  return step;
}

}  // namespace kerngauge::dpu
