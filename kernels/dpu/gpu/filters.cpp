#include "kernels/dpu/gpu/filters.hpp"

#include <algorithm>
#include <cstring>

namespace kerngauge::dpu::gpu {
namespace {

using models::Layer;
using models::Op;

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

}  // namespace

Filters::Filters(const Builder& builder, const Layer& layer, int room)
    : in_phase(room),
      layer_(layer),
      inputs_(builder.network.input_of(layer).shape.channels),
      groups_(layer.op == Op::depthwise ? inputs_ : layer.groups) {
  if (unfolds(builder, layer)) {
    choose_blocks();
  } else if (layer.op == Op::transposed_conv) {
    y = in_phases(layer.y, layer.shape.height);
    x = in_phases(layer.x, layer.shape.width);
  } else {
    y = plainly(layer.y, layer.shape.height);
    x = plainly(layer.x, layer.shape.width);
  }
  columns = y.spread.stride * x.spread.stride * in_phase;
}

void Filters::choose_blocks() {
  // In bytes multiplied: loading a row of the window, writing a byte, and gathering a row of a
  // block.
  constexpr int for_a_load = 160, for_a_write = 7, for_a_gather = 60;
  const auto can_tile = [](const models::Slide& slide, int block) {
    return block == slide.kernel || block % slide.stride == 0;
  };
  int least = INT32_MAX;
  for (int down = 1; down <= layer_.y.kernel; ++down) {
    for (int across = 1; across <= layer_.x.kernel; ++across) {
      const int taps = steps_in(layer_.y.kernel, down) * steps_in(layer_.x.kernel, across);
      const int run = across * inputs_,
                pitch = taps > 1 ? pitch_for_taps(down * run) : padded(down * run);
      // The taps of a row share a load only if they are neighbours.
      const int loads = across == layer_.x.stride ? steps_in(layer_.y.kernel, down) : taps;
      const int cost =
          (loads * (pitch + for_a_load)) + ((taps + for_a_write) * pitch) + (down * for_a_gather);
      if (!can_tile(layer_.y, down) || !can_tile(layer_.x, across) || cost >= least) continue;
      least = cost;
      y = in_blocks(layer_.y, layer_.shape.height, down);
      x = in_blocks(layer_.x, layer_.shape.width, across);
      block_pitch = pitch;
      // A piece that comes from one row is quicker to make.
      block_row_pitch = down * padded(run) <= pitch ? padded(run) : run;
    }
  }
}

int Filters::channel_of(int column) const {
  return column < columns && column % in_phase < layer_.shape.channels ? column % in_phase : -1;
}

int Filters::first_input(int channel) const {
  return channel / (layer_.shape.channels / groups_) * (inputs_ / groups_);
}

Form Filters::form() const {
  if (columns > in_phase) return Form::transposed;
  if (groups_ > 1 && block_pitch == 0 && inputs_ == layer_.shape.channels &&
      Convolution::slice_bytes % (inputs_ / groups_) == 0)
    return Form::grouped;
  return x.slide.dilation > 1 ? Form::dilated : Form::plain;
}

Skipped Filters::skipped(int first_column, int count) const {
  Skipped least{y.taps - 1, x.taps - 1};
  for (const Lowered::Tap& down : y.places) {
    for (const Lowered::Tap& across : x.places) {
      const int start = ((down.phase * x.spread.stride) + across.phase) * in_phase;
      if (start < first_column + count && first_column < start + in_phase)
        least = {std::min(least.rows, down.tap), std::min(least.taps, across.tap)};
    }
  }
  return least;
}

Filters::Reach Filters::reach(const Tile& tile) const {
  const int all = pieces_in(block_pitch > 0 ? block_pitch : inputs_);
  Reach reach{std::vector<int>(size_of(steps_in(columns, tile.columns))), all};
  if (groups_ == 1 || block_pitch > 0) return reach;
  reach.pieces = 1;
  int column = 0;
  for (int& first : reach.firsts) {
    int low = inputs_, high = 0;
    for (const int end = column + tile.columns; column < end; ++column) {
      if (channel_of(column) < 0) continue;
      low = std::min(low, first_input(channel_of(column)));
      high = std::max(high, first_input(channel_of(column)) + (inputs_ / groups_));
    }
    first = low / piece;
    reach.pieces = std::max(reach.pieces, pieces_in(high) - first);
  }
  // Its slices must stay in step with its columns, even if the last panel then reads past a pixel.
  if (tile.form == Form::grouped) return {reach.firsts, tile.columns / piece};
  for (int& first : reach.firsts) first = std::min(first, all - reach.pieces);
  return reach;
}

void Filters::write(int column, int first, int pieces_in_tap, const Convolution::Section& section,
                    std::int8_t* line) const {
  const int channel = channel_of(column), phase = column / in_phase;
  const std::size_t run = size_of(inputs_ / groups_);
  const std::size_t taps = y.places.size() * x.places.size();
  const int multiplier = layer_.shape.channels / groups_;
  const bool by_channel = layer_.op == Op::depthwise;
  const std::size_t from_tap = by_channel ? size_of(inputs_) : run;
  std::size_t from =
      by_channel ? (size_of(channel % multiplier) * taps * from_tap) + size_of(channel / multiplier)
                 : size_of(channel) * taps * run;
  for (const Lowered::Tap& down : y.places) {
    for (const Lowered::Tap& across : x.places) {
      const int tap =
          ((down.tap - section.skipped_rows) * static_cast<int>(section.taps_across.value)) +
          across.tap - section.skipped_taps;
      const int start = ((tap * pieces_in_tap) - first) * piece;
      const int within =
          (down.within * block_row_pitch) + (across.within * inputs_) + first_input(channel);
      if ((down.phase * x.spread.stride) + across.phase == phase)
        std::memcpy(line + (start + within), &layer_.weights.values[from], run);
      from += from_tap;
    }
  }
}

std::size_t Filters::pack(Builder& builder, const Tiling& tiling,
                          const Convolution::Section& section) const {
  const Tile& tile = tiles.at(tiling.tile);
  const std::vector<int> firsts = reach(tile).firsts;
  constexpr std::size_t step_bytes = Convolution::step_bytes;
  const std::size_t lines = size_of(tile.lines());
  models::Values line(size_of(section.steps) * step_bytes);
  const std::size_t position = builder.add_room(section.panels.value * lines * line.size());
  for (std::size_t own = 0; own < section.panels.value; ++own) {
    std::int8_t* const packed = &builder.program.constants[position + (own * lines * line.size())];
    const int panel = section.first_panel + static_cast<int>(own);
    for (int index = 0; index < tile.lines(); ++index) {
      std::ranges::fill(line, 0);
      for (int part = 0; part < tile.columns; part += tile.lines()) {
        const int column =
            (panel * tile.columns) + part + Convolution::column_in_line(index, tile.lines());
        if (channel_of(column) >= 0)
          write(column, firsts[size_of(panel)], tiling.pieces_in_tap, section, line.data());
      }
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

}  // namespace kerngauge::dpu::gpu
