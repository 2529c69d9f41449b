// Layers in which a channel of the output comes from some pixels of that channel alone.
#include <algorithm>

#include "kernels/dpu/gpu/builder.hpp"
#include "models/arithmetic.hpp"

namespace kerngauge::dpu::gpu {
namespace {

using models::Layer;
using models::Op;

/// With fewer threads than this on each multiprocessor, the latency of memory shows.
constexpr int threads_to_fill = 1024;

bool fills_the_gpu(const Builder& builder, int threads) {
  return std::int64_t{threads} * builder.batch >=
         std::int64_t{threads_to_fill} * builder.gpu.multiprocessors;
}

bool is_three_by_three(const Layer& layer) {
  const auto suits = [&](const models::Slide& slide) {
    return slide.kernel == Depthwise::side && slide.stride == layer.y.stride &&
           (slide.stride == 1 || (slide.stride == 2 && slide.dilation == 1));
  };
  return suits(layer.y) && suits(layer.x);
}

void add_depthwise(Builder& builder, const Layer& layer, const models::Values& by_tap,
                   const Finish& finish, const Place& input, const Place& output) {
  constexpr std::size_t side = Depthwise::side, word = 4;
  const std::size_t channels = size_of(layer.shape.channels);
  const int words = steps_in(layer.shape.channels, Depthwise::channels_in_thread);
  const std::size_t in_row = size_of(words * Depthwise::channels_in_thread);
  models::Values weights(side * in_row * word);
  for (std::size_t tap = 0; tap < side * side; ++tap) {
    for (std::size_t c = 0; c < channels; ++c)
      weights[(((tap / side * in_row) + c) * word) + (tap % side)] = by_tap[(tap * channels) + c];
  }
  const auto groups_along = [](const models::Slide& slide, int outputs, int in_group) {
    return slide.dilation * steps_in(outputs, in_group * slide.dilation);
  };
  const int column_groups = groups_along(layer.x, layer.shape.width, layer.x.stride == 1 ? 2 : 1);
  const auto items_with = [&](int strip) {
    return words * column_groups * groups_along(layer.y, layer.shape.height, strip);
  };
  // A long strip reads fewer rows twice, but may hang over the map or leave the GPU idle.
  const auto rows_read = [&](int strip) {
    return std::int64_t{items_with(strip)} * ((strip * layer.y.stride) + 2);
  };
  int strip = Depthwise::strips.front();
  for (const int longer : Depthwise::strips) {
    if (fills_the_gpu(builder, items_with(longer)) && rows_read(longer) < rows_read(strip))
      strip = longer;
  }
  const Depthwise work{.input = input.extent(),
                       .output = output.extent(),
                       .y = slide_of(layer.y),
                       .x = slide_of(layer.x),
                       .strip = strip,
                       .words = words,
                       .column_groups = column_groups,
                       .dilation_y = layer.y.dilation,
                       .dilation_x = layer.x.dilation,
                       .items = items_with(strip),
                       .weights = builder.add_constants(weights),
                       .narrowing = builder.narrowing(layer, finish)};
  builder.add({work, input, output}, work.items);
}

std::size_t add_weights_by_tap(Builder& builder, const Layer& layer, int taps) {
  const std::size_t channels = size_of(layer.shape.channels),
                    in_tap = size_of(padded(layer.shape.channels));
  models::Values weights(size_of(taps) * in_tap);
  for (std::size_t tap = 0; tap < size_of(taps); ++tap)
    std::copy_n(&layer.weights.values[tap * channels], channels, &weights[tap * in_tap]);
  return builder.add_constants(weights);
}

/// In this order, the loads of neighbouring threads are neighbours.
std::size_t add_starts_by_fours(Builder& builder, const Finish& finish, int pieces) {
  std::vector<int> channels;
  for (int i = 0; i < pieces * piece; ++i) {
    const int channel = (i / 4 % pieces * piece) + (i / 4 / pieces * 4) + (i % 4);
    channels.push_back(size_of(channel) < finish.starts.size() ? channel : -1);
  }
  return builder.add_by_column(finish.starts, channels);
}

std::size_t add_neighbours(Builder& builder, const Layer& layer, int inputs, int outputs) {
  const int factor = outputs / inputs;
  std::vector<Blending::Neighbours> all;
  for (int output = 0; output < outputs; ++output) {
    const models::Blend blend = models::blend_at(layer.interpolation, output, inputs, factor);
    all.push_back({blend.before, blend.after, (2 * factor) - blend.weight, blend.weight});
  }
  return builder.add_constants(all);
}

}  // namespace

void add_window(Builder& builder, const Layer& layer, const Place& input, const Place& output) {
  // It is quicker to write the padding than to leave part of a cache's sector as it was.
  const int pieces = pieces_in(layer.op == Op::max_pool ? std::min(input.room, output.room)
                                                        : layer.shape.channels);
  Window work{.input = input.extent(),
              .output = output.extent(),
              .y = slide_of(layer.y),
              .x = slide_of(layer.x),
              .taps_across = layer.x.kernel,
              .pieces = pieces,
              .width = layer.shape.width,
              .taps = layer.y.kernel * layer.x.kernel,
              .items = static_cast<int>(layer.shape.pixels()) * pieces};
  if (layer.op == Op::max_pool) {
    builder.add({work, input, output}, work.items);
    const int fix_point = builder.network.input_of(layer).fix_point;
    if (const ValueFunction function = rescaling(fix_point, layer.fix_point))
      add_copy(builder, output, output, function);
    return;
  }
  const bool is_weighted = layer.op == Op::depthwise;
  const models::Reciprocal factor =
      is_weighted ? models::Reciprocal{1, layer.weights.fix_point} : models::average_factor(layer);
  const Finish finish = plan_sums(builder.network, layer, factor.shift);
  if (is_three_by_three(layer) && finish.rounding.kind != Rounding::Kind::exactly) {
    const models::Values alike(size_of(work.taps * layer.shape.channels),
                               static_cast<std::int8_t>(factor.numerator));
    add_depthwise(builder, layer, is_weighted ? layer.weights.values : alike, finish, input,
                  output);
    return;
  }
  work.kind = is_weighted ? Window::Kind::weighted : Window::Kind::average;
  work.factor = factor.numerator;
  work.narrowing = builder.narrowing(layer, finish);
  work.starts = add_starts_by_fours(builder, finish, pieces);
  if (is_weighted) work.weights = add_weights_by_tap(builder, layer, work.taps);
  constexpr int most_shares = 32, fewest_taps = 4;
  int shares = 1;
  while (shares < most_shares && work.taps >= 2 * shares * fewest_taps &&
         !fills_the_gpu(builder, work.items * shares))
    shares *= 2;
  work.shares = shares;
  constexpr int shared_bytes = block_threads * piece * static_cast<int>(sizeof(int));
  builder.add({.work = work,
               .input = input,
               .output = output,
               .shared_bytes = shares > 1 ? shared_bytes : 0},
              work.items * shares);
}

void add_blending(Builder& builder, const Layer& layer, const Place& input, const Place& output) {
  const int pieces = pieces_in(layer.shape.channels);
  const Blending work{
      .input = input.extent(),
      .output = output.extent(),
      .pieces = pieces,
      .width = layer.shape.width,
      .items = static_cast<int>(layer.shape.pixels()) * pieces,
      .rows = add_neighbours(builder, layer, input.shape.height, layer.shape.height),
      .columns = add_neighbours(builder, layer, input.shape.width, layer.shape.width),
      .narrowing = builder.narrowing(layer, plan_blends(builder.network, layer))};
  builder.add({work, input, output}, work.items);
}

}  // namespace kerngauge::dpu::gpu
