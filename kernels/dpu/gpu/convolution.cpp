// Turns a convolution of any kind into a product of matrices, and packs its weights for that.
#include <algorithm>
#include <cstring>

#include "kernels/dpu/gpu/builder.hpp"

namespace kerngauge::dpu::gpu {
namespace {

using models::Layer;
using models::Network;
using models::Op;

/// One axis of a layer's window, as the product sees it.
struct Lowered {
  /// Where a tap of the layer's goes: to the columns of a phase, and to a pixel of a tap's block.
  struct Tap {
    int phase, tap, within;
  };
  std::vector<Tap> places;
  int taps = 1, grid = 1, block = 1;
  Slide slide, spread;
};

Lowered plainly(const models::Slide& slide, int outputs) {
  Lowered axis{.taps = slide.kernel, .grid = outputs, .slide = slide_of(slide)};
  for (int k = 0; k < slide.kernel; ++k) axis.places.push_back({0, k, 0});
  return axis;
}

/// Over an unfolded input, which has the block of pixels at each stride, with the padding.
Lowered in_blocks(const models::Slide& slide, int outputs, int block) {
  Lowered axis{.taps = steps_in(slide.kernel, block),
               .grid = outputs,
               .block = block,
               .slide = {.dilation = std::max(block / slide.stride, 1)}};
  for (int k = 0; k < slide.kernel; ++k) axis.places.push_back({0, k / block, k % block});
  return axis;
}

/// Each phase of the stride meets only some of the taps, so no product is with an inserted zero.
Lowered in_phases(models::Slide slide, int outputs) {
  const int stride = slide.stride, last = slide.span() - 1;
  if (stride == 1) {
    slide.pad_before = last - slide.pad_before;
    return plainly(slide, outputs);
  }
  const int cut = ((slide.pad_before % stride) + stride) % stride, taps = (last / stride) + 1;
  Lowered axis{.taps = taps,
               .grid = steps_in(outputs + cut, stride),
               .slide = {.pad_before = taps - 1 - ((slide.pad_before - cut) / stride)},
               .spread = {.stride = stride, .pad_before = cut}};
  for (int k = 0; k < slide.kernel; ++k) {
    const int back = last - (k * slide.dilation);
    axis.places.push_back({back % stride, taps - 1 - (back / stride), 0});
  }
  return axis;
}

/// The blocks with which the fewest bytes are written and read for a pixel.
std::pair<Lowered, Lowered> best_blocks(const Layer& layer, int channels) {
  const auto can_tile = [](const models::Slide& slide, int block) {
    return block == slide.kernel || block % slide.stride == 0;
  };
  std::pair<int, std::pair<int, int>> best{INT32_MAX, {}};
  for (int down = 1; down <= layer.y.kernel; ++down) {
    for (int across = 1; across <= layer.x.kernel; ++across) {
      if (!can_tile(layer.y, down) || !can_tile(layer.x, across)) continue;
      const int taps = steps_in(layer.y.kernel, down) * steps_in(layer.x.kernel, across);
      best = std::min(best,
                      {getenv("OLD_UNFOLD")
                           ? padded(down * across * channels) * (taps + 2)
                           : taps * (32 + (int)std::bit_ceil(std::max(
                                              32U, (unsigned)padded(down * across * channels)))) +
                                 4 * padded(down * across * channels),
                       {down, across}});
    }
  }
  return {in_blocks(layer.y, layer.shape.height, best.second.first),
          in_blocks(layer.x, layer.shape.width, best.second.second)};
}

Place add_unfolding(Builder& builder, const Layer& layer, const Place& input, const Lowered& y,
                    const Lowered& x) {
  const auto length = [](const Lowered& axis) {
    return axis.grid + ((axis.taps - 1) * axis.slide.dilation);
  };
  const int row_bytes = x.block * input.shape.channels;
  const Place unfolded = builder.new_map({length(y), length(x), y.block * row_bytes});
  const Unfolding work{.input = input.extent(),
                       .y = slide_of(layer.y),
                       .x = slide_of(layer.x),
                       .block_height = y.block,
                       .block_row_bytes = row_bytes,
                       .pieces = unfolded.pitch / piece,
                       .width = length(x),
                       .items = static_cast<int>(unfolded.frame_bytes() / piece)};
  builder.add({work, input, unfolded}, work.items);
  return unfolded;
}

/// The right-hand matrix. Its columns are each phase's channels, in whole pieces.
class Filters {
 public:
  Filters(const Network& network, const Layer& layer, Lowered down, Lowered across)
      : y(std::move(down)),
        x(std::move(across)),
        in_phase(padded(layer.shape.channels)),
        columns(y.spread.stride * x.spread.stride * in_phase),
        layer_(layer),
        inputs_(network.input_of(layer).shape.channels),
        groups_(layer.op == Op::depthwise ? inputs_ : layer.groups) {}

  /// -1 for a column that only fills a piece or a panel.
  [[nodiscard]] int channel_of(int column) const {
    return column < columns && column % in_phase < layer_.shape.channels ? column % in_phase : -1;
  }

  /// The pieces of a tap that a panel reads.
  struct Reach {
    std::vector<int> firsts;
    int pieces = 0;
  };
  [[nodiscard]] Reach reach(int panel_columns) const {
    const int all = pieces_in(y.block * x.block * inputs_);
    Reach reach{std::vector<int>(size_of(steps_in(columns, panel_columns))), all};
    if (groups_ == 1 || y.block * x.block > 1) return reach;
    reach.pieces = 1;
    int column = 0;
    for (int& first : reach.firsts) {
      int low = inputs_, high = 0;
      for (const int end = column + panel_columns; column < end; ++column) {
        if (channel_of(column) < 0) continue;
        low = std::min(low, first_input(channel_of(column)));
        high = std::max(high, first_input(channel_of(column)) + (inputs_ / groups_));
      }
      first = low / piece;
      reach.pieces = std::max(reach.pieces, pieces_in(high) - first);
    }
    for (int& first : reach.firsts) first = std::min(first, all - reach.pieces);
    return reach;
  }

  /// Writes a column's weights among zeros, for taps of so many pieces from the first.
  void write(int column, int first, int pieces, std::int8_t* line) const {
    const int channel = channel_of(column), phase = column / in_phase;
    const std::size_t run = size_of(inputs_ / groups_);
    const std::size_t taps = y.places.size() * x.places.size();
    const int multiplier = layer_.shape.channels / groups_;
    const bool by_channel = layer_.op == Op::depthwise;
    const std::size_t from_tap = by_channel ? size_of(inputs_) : run;
    std::size_t from = by_channel ? (size_of(channel % multiplier) * taps * from_tap) +
                                        size_of(channel / multiplier)
                                  : size_of(channel) * taps * run;
    for (const Lowered::Tap& down : y.places) {
      for (const Lowered::Tap& across : x.places) {
        const int start = ((((down.tap * x.taps) + across.tap) * pieces) - first) * piece;
        const int within =
            (((down.within * x.block) + across.within) * inputs_) + first_input(channel);
        if ((down.phase * x.spread.stride) + across.phase == phase)
          std::memcpy(line + (start + within), &layer_.weights.values[from], run);
        from += from_tap;
      }
    }
  }

  const Lowered y, x;
  const int in_phase, columns;

 private:
  [[nodiscard]] int first_input(int channel) const {
    return channel / (layer_.shape.channels / groups_) * (inputs_ / groups_);
  }

  const Layer& layer_;
  int inputs_, groups_;
};

std::size_t pack(Builder& builder, const Filters& filters, const Filters::Reach& reach,
                 int panel_columns, int steps) {
  constexpr std::size_t step_bytes = Convolution::step_bytes;
  const std::size_t lines = size_of(panel_columns);
  models::Values line(size_of(steps) * step_bytes);
  const std::size_t position = builder.add_room(reach.firsts.size() * lines * line.size());
  for (std::size_t panel = 0; panel < reach.firsts.size(); ++panel) {
    std::int8_t* const packed =
        &builder.program.constants[position + (panel * lines * line.size())];
    for (int index = 0; index < panel_columns; ++index) {
      const int column =
          static_cast<int>(panel * lines) + Convolution::column_in_line(index, panel_columns);
      if (filters.channel_of(column) < 0) continue;
      std::ranges::fill(line, 0);
      filters.write(column, reach.firsts[panel], reach.pieces, line.data());
      for (std::size_t at = 0; at < line.size(); at += piece) {
        const std::size_t swizzled = (at % step_bytes) ^ (size_of(index) % 8 * piece);
        std::memcpy(
            packed + ((((at / step_bytes) * lines) + size_of(index)) * step_bytes) + swizzled,
            &line[at], piece);
      }
    }
  }
  return position;
}

/// The widest box that pads a tap by no more than a third.
int box_for(int pieces_in_tap, int taps) {
  if (taps == 1) return std::clamp(static_cast<int>(std::bit_ceil(size_of(pieces_in_tap))), 2, 8);
  for (const int box : {8, 4}) {
    if (3 * steps_in(pieces_in_tap, box) * box <= 4 * pieces_in_tap) return box;
  }
  return 2;
}

/// The limits of a tensor map for windows.
bool can_stream(const Lowered& axis, int inputs) {
  const int lower = -axis.slide.pad_before,
            upper = lower + ((axis.grid - 1) * axis.slide.stride) - (inputs - 1);
  return std::min(lower, upper) >= -128 && std::max(lower, upper) <= 127 &&
         axis.slide.stride <= 8 && (axis.taps - 1) * axis.slide.dilation <= 255;
}

void plan_streaming(Launch& launch, const Gpu& gpu) {
  auto& work = std::get<Convolution>(launch.work);
  const Tile& tile = tiles.at(launch.tile);
  constexpr int most_stages = 8, barrier_bytes = 256;
  const int together = std::clamp(steps_in(work.tiles, gpu.multiprocessors),
                                  std::min(2, tile.resident), tile.resident);
  const int room = (gpu.shared_bytes / together) - 1024 - barrier_bytes;
  const int left = tile.rows * Convolution::step_bytes,
            right = tile.columns * Convolution::step_bytes;
  const int panels = static_cast<int>(work.panels.value), at_once = together * gpu.multiprocessors;
  const int in_whole_rows = work.tiles <= at_once ? work.tiles : at_once / panels * panels;
  Convolution::Streaming& streaming = work.streaming;
  streaming.keeps_weights = room - (work.steps * right) >= 3 * left &&
                            10 * in_whole_rows >= 9 * std::min(work.tiles, at_once) &&
                            !getenv("NO_KEEP");
  const int kept = streaming.keeps_weights ? work.steps * right : 0,
            in_stage = left + (streaming.keeps_weights ? 0 : right);
  streaming.stages = std::min((room - kept) / in_stage, most_stages);
  launch.blocks = static_cast<unsigned>(streaming.keeps_weights ? in_whole_rows
                                                                : std::min(work.tiles, at_once));
  launch.shared_bytes = kept + (streaming.stages * in_stage) + barrier_bytes;
}

Filters filters_of(const Network& network, const Layer& layer) {
  if (unfolds(network, layer)) {
    auto [y, x] = best_blocks(layer, network.input_of(layer).shape.channels);
    return {network, layer, std::move(y), std::move(x)};
  }
  if (layer.op == Op::transposed_conv)
    return {network, layer, in_phases(layer.y, layer.shape.height),
            in_phases(layer.x, layer.shape.width)};
  return {network, layer, plainly(layer.y, layer.shape.height),
          plainly(layer.x, layer.shape.width)};
}

}  // namespace

bool is_convolution(const Network& network, const Layer& layer) {
  return models::mixes_channels(layer.op) ||
         (layer.op == Op::depthwise &&
          layer.shape.channels > network.input_of(layer).shape.channels);
}

bool unfolds(const Network& network, const Layer& layer) {
  if (!is_convolution(network, layer) || layer.op == Op::transposed_conv) return false;
  const Layer& source = network.input_of(layer);
  return source.op == Op::input && source.shape.channels <= piece / 2 && layer.y.dilation == 1 &&
         layer.x.dilation == 1;
}

void add_convolution(Builder& builder, const Layer& layer, Place input, const Place& output,
                     const std::optional<Residual>& residual) {
  const Filters filters = filters_of(builder.network, layer);
  const Lowered &y = filters.y, &x = filters.x;
  if (unfolds(builder.network, layer)) input = add_unfolding(builder, layer, input, y, x);
  const Finish finish = plan_sums(builder.network, layer, layer.weights.fix_point);
  const int rows = builder.batch * y.grid * x.grid, taps = y.taps * x.taps;
  const std::size_t index = choose_tile(
      {rows, filters.columns, [&](int columns) { return taps * filters.reach(columns).pieces; },
       finish.rounding.kind == Rounding::Kind::exactly,
       can_stream(y, input.shape.height) && can_stream(x, input.shape.width)},
      builder.gpu);
  const Tile& tile = tiles.at(index);
  Filters::Reach reach = filters.reach(tile.columns);
  const int box = box_for(reach.pieces, taps);
  if (tile.stages == 0 && taps > 1) reach.pieces = steps_in(reach.pieces, box) * box;
  const int panels = static_cast<int>(reach.firsts.size());
  const int pieces =
      steps_in(taps * reach.pieces, Convolution::pieces_in_slice) * Convolution::pieces_in_slice;
  const int steps = steps_in(pieces, Convolution::pieces_in_step);
  std::vector<int> channels(size_of(panels * tile.columns));
  for (int column = 0; int& channel : channels) channel = filters.channel_of(column++);

  Convolution work{.input = input.extent(),
                   .output = output.extent(),
                   .y = y.slide,
                   .x = x.slide,
                   .pieces_in_tap = reach.pieces,
                   .taps_across = x.taps,
                   .pieces = pieces,
                   .steps = steps,
                   .grid_width = x.grid,
                   .grid_height = y.grid,
                   .rows = rows,
                   .columns = filters.columns,
                   .panels = panels,
                   .tiles = steps_in(rows, tile.rows) * panels,
                   .weights = pack(builder, filters, reach, tile.columns, steps),
                   .is_grouped = std::ranges::max(reach.firsts) > 0,
                   .first_pieces = builder.add_constants(reach.firsts),
                   .spreads = filters.columns > filters.in_phase,
                   .columns_in_phase = filters.in_phase,
                   .phases_across = x.spread.stride,
                   .spread_y = y.spread,
                   .spread_x = x.spread,
                   .narrowing = builder.narrowing(layer, finish, channels)};
  if (residual) {
    work.adds = true;
    work.other_pitch = residual->place.pitch;
    work.addition = residual->addition;
  }
  const auto is_flat = [](const Lowered& axis, int inputs) {
    return axis.taps == 1 && axis.grid == inputs && axis.slide.stride == 1 &&
           axis.slide.pad_before == 0;
  };
  work.streaming = {.box_pieces = box,
                    .is_flat = is_flat(y, input.shape.height) && is_flat(x, input.shape.width) &&
                               !getenv("NO_FLAT")};
  Launch launch{
      .work = work,
      .input = input,
      .output = output,
      .other = residual ? std::optional(residual->place) : std::nullopt,
      .blocks = static_cast<unsigned>(std::min(work.tiles, builder.gpu.blocks_at_once(tile))),
      .threads = static_cast<unsigned>(tile.threads()),
      .shared_bytes = tile.shared_bytes(),
      .tile = index};
  if (tile.stages == 0) plan_streaming(launch, builder.gpu);
  builder.add(std::move(launch));
}

}  // namespace kerngauge::dpu::gpu
