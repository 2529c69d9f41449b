// Makes the launch of a convolution, and of the unfolding that may come before it.
#include <algorithm>
#include <numeric>

#include "kernels/dpu/gpu/filters.hpp"

namespace kerngauge::dpu::gpu {
namespace {

using models::Layer;
using models::Op;

Place add_unfolding(Builder& builder, const Layer& layer, const Place& input,
                    const Filters& filters) {
  const auto length = [](const Lowered& axis) {
    return axis.grid + ((axis.taps - 1) * axis.slide.dilation);
  };
  const Place unfolded =
      builder.new_map({length(filters.y), length(filters.x), filters.block_pitch});
  const Unfolding work{.input = input.extent(),
                       .y = slide_of(layer.y),
                       .x = slide_of(layer.x),
                       .block_height = filters.y.block,
                       .block_row_bytes = filters.x.block * input.shape.channels,
                       .block_row_pitch = filters.block_row_pitch,
                       .pieces = unfolded.pitch / piece,
                       .width = unfolded.shape.width,
                       .items = static_cast<int>(unfolded.frame_bytes() / piece)};
  builder.add({work, input, unfolded}, work.items);
  return unfolded;
}

/// Whether it is within the limits of the copy engine's windows.
bool can_stream(const Lowered& axis, int inputs, int overhang = 0) {
  const int lower = -axis.slide.pad_before;
  const int upper = lower + ((axis.grid + overhang - 1) * axis.slide.stride) - (inputs - 1);
  return std::min(lower, upper) >= INT8_MIN && std::max(lower, upper) <= INT8_MAX &&
         axis.slide.stride <= 8 && (axis.taps - 1) * axis.slide.dilation <= UINT8_MAX;
}

/// 0 unless the stride is 1, and a grid that is so much wider is within the limits.
int overhang_for(const Lowered& x, int inputs, int lines) {
  const int overhang = (x.taps - 1) * x.slide.dilation;
  const bool suits = x.slide.stride == 1 && can_stream(x, inputs, overhang) &&
                     std::int64_t{lines} * (x.grid + overhang) <= most_counted;
  return suits ? overhang : 0;
}

bool is_flat(const Lowered& axis, int inputs) {
  return axis.taps == 1 && axis.grid == inputs && axis.slide.stride == 1 &&
         axis.slide.pad_before == 0;
}

/// Each channel's start as `base + factor * byte`, which a DPU's biases nearly always allow.
struct SmallStarts {
  int base, factor;
  models::Values bytes;
};

std::optional<SmallStarts> small_starts(const Finish& finish) {
  const Rounding& rounding = finish.rounding;
  if (rounding.kind == Rounding::Kind::exactly) return std::nullopt;
  SmallStarts small{.base = rounding.kind == Rounding::Kind::shift ? (1 << rounding.shift) / 2 : 0,
                    .factor = 1 << 15};
  for (const int start : finish.starts) small.factor = std::gcd(small.factor, start - small.base);
  for (const int start : finish.starts) {
    const int byte = (start - small.base) / small.factor;
    if (byte < INT8_MIN || byte > INT8_MAX) return std::nullopt;
    small.bytes.push_back(static_cast<std::int8_t>(byte));
  }
  return small;
}

}  // namespace

bool is_convolution(const Builder& builder, const Layer& layer) {
  if (layer.op != Op::depthwise) return models::mixes_channels(layer.op);
  // Hopper's tensor cores are the faster way to a large window, though most of their weights are 0.
  return layer.shape.channels > builder.network.input_of(layer).shape.channels ||
         (builder.gpu.way == Way::wgmma && layer.x.stride == 1 && layer.x.kernel > Depthwise::side);
}

bool unfolds(const Builder& builder, const Layer& layer) {
  if (!is_convolution(builder, layer) || layer.op == Op::transposed_conv) return false;
  const Layer& source = builder.network.input_of(layer);
  // A compiled graph uploads its input, which is read as a reshape.
  return (source.op == Op::input || source.op == Op::reshape) &&
         source.shape.channels <= piece / 2 && layer.y.dilation == 1 && layer.x.dilation == 1;
}

void add_convolution(Builder& builder, const Layer& layer, Place input, const Place& output,
                     const std::optional<Residual>& residual) {
  // A residual is read for every column, so there must be room in both.
  const Filters filters(builder, layer,
                        std::min(output.room, residual ? residual->place.room : output.room));
  const Lowered &y = filters.y, &x = filters.x;
  if (unfolds(builder, layer)) input = add_unfolding(builder, layer, input, filters);
  const Finish finish = plan_sums(builder.network, layer, layer.weights.fix_point);
  const std::optional<SmallStarts> small = small_starts(finish);
  const Matrices matrices{
      .form = filters.form(),
      .lines = builder.batch * y.grid,
      .width = x.grid,
      .columns = filters.columns,
      .taps = y.taps * x.taps,
      .taps_across = x.taps,
      .overhang = residual ? 0 : overhang_for(x, input.shape.width, builder.batch * y.grid),
      .dilation = x.slide.dilation,
      .pieces_in_tap = [&](const Tile& tile) { return filters.reach(tile).pieces; },
      .skipped = [&](int first, int count) { return filters.skipped(first, count); },
      .room = input.room / piece,
      .adds = residual.has_value(),
      .rounds_exactly = finish.rounding.kind == Rounding::Kind::exactly,
      .can_stream = small && can_stream(y, input.shape.height) && can_stream(x, input.shape.width)};
  const Tiling tiling = choose_tiling(matrices, builder.gpu);
  const Tile& tile = tiles.at(tiling.tile);
  const std::vector<int> firsts = filters.reach(tile).firsts;
  std::vector<int> channels(firsts.size() * size_of(tile.columns));
  for (int column = 0; int& channel : channels) channel = filters.channel_of(column++);

  Convolution work{.input = input.extent(),
                   .output = output.extent(),
                   .y = y.slide,
                   .x = x.slide,
                   .pieces_in_tap = tiling.pieces_in_tap,
                   .grid_width = x.grid + tiling.streaming.overhang,
                   .grid_height = y.grid,
                   .rows = tiling.rows,
                   .columns = filters.columns,
                   .is_grouped = std::ranges::max(firsts) > 0,
                   .first_pieces = builder.add_constants(firsts),
                   .columns_in_phase = filters.in_phase,
                   .phases_across = x.spread.stride,
                   .spread_y = y.spread,
                   .spread_x = x.spread,
                   .narrowing = builder.narrowing(layer, finish, channels),
                   .adds = residual.has_value(),
                   .other_pitch = residual ? residual->place.pitch : 0,
                   .addition = residual ? residual->addition : Addition{},
                   .streaming = tiling.streaming};
  for (Convolution::Section* packed = work.sections; const auto& section : tiling.sections) {
    *packed = section;
    packed++->weights = filters.pack(builder, tiling, section);
  }
  if (small) {
    work.streaming.is_flat = is_flat(y, input.shape.height) && is_flat(x, input.shape.width);
    work.streaming.start_base = small->base;
    work.streaming.start_factor = static_cast<std::uint32_t>(small->factor);
    work.streaming.start_bytes = builder.add_by_column(small->bytes, channels);
  }
  builder.add({.work = work,
               .input = input,
               .output = output,
               .other = residual ? std::optional(residual->place) : std::nullopt,
               .blocks = static_cast<unsigned>(tiling.blocks),
               .threads = static_cast<unsigned>(tile.threads()),
               .shared_bytes = tiling.shared_bytes,
               .tile = tiling.tile});
}

}  // namespace kerngauge::dpu::gpu
