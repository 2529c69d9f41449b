// Layers that only put values elsewhere, or look them up. Each is a copy with strides.
#include <algorithm>
#include <numeric>

#include "kernels/dpu/gpu/builder.hpp"
#include "models/arithmetic.hpp"

namespace kerngauge::dpu::gpu {
namespace {

struct Stride {
  int size, from, to;
};

/// The axes are the fastest first.
void add_move(Builder& builder, const Place& input, Place output, std::size_t further,
              std::initializer_list<Stride> strides, const ValueFunction& function) {
  // Axes that follow on from each other are one, which spares the kernel a division.
  std::vector<Stride> axes;
  for (const Stride& axis : strides) {
    if (axis.size == 1) continue;
    if (!axes.empty() && axis.from == axes.back().size * axes.back().from &&
        axis.to == axes.back().size * axes.back().to) {
      axes.back().size *= axis.size;
    } else {
      axes.push_back(axis);
    }
  }
  Move work{.items = 1, .from_frame = input.frame_bytes(), .to_frame = output.frame_bytes()};
  output.offset += further;
  if (!axes.empty() && axes[0].from == 1 && axes[0].to == 1) {
    std::size_t all =
        size_of(axes[0].size) | input.offset | output.offset | work.from_frame | work.to_frame;
    for (const Stride& axis : std::span(axes).subspan(1))
      all |= size_of(axis.from) | size_of(axis.to);
    for (const int unit : {4, piece}) {
      if (all % size_of(unit) == 0) work.unit = unit;
    }
    axes[0] = {axes[0].size / work.unit, work.unit, work.unit};
  }
  for (const Stride& axis : axes) {
    work.axes[work.axis_count++] = {axis.size, static_cast<std::uint32_t>(axis.from),
                                    static_cast<std::uint32_t>(axis.to)};
    work.items *= axis.size;
  }
  if (function) {
    models::Values table(256);
    for (int byte = 0; std::int8_t& entry : table)
      entry = function(static_cast<std::int8_t>(byte++));
    work.looks_up = true;
    work.table = builder.add_constants(table);
  }
  builder.add({work, input, output}, steps_in(work.items, Move::units_in_thread));
}

int row_bytes(const Place& place) { return place.shape.width * place.pitch; }

}  // namespace

ValueFunction rescaling(int from, int to) {
  if (from == to) return {};
  return [=](std::int8_t value) { return models::rescale(value, from, to); };
}

void add_copy(Builder& builder, const Place& input, const Place& output,
              const ValueFunction& function, int axis, int start) {
  const int further = start * std::array{row_bytes(output), output.pitch, 1}.at(size_of(axis));
  const auto [height, width, channels] = input.shape;
  // What whole pieces write past the last channel is padding, or belongs to a later copy.
  const bool in_pieces =
      input.has_whole_pieces() && output.has_whole_pieces() && further % piece == 0;
  add_move(builder, input, output, size_of(further),
           {{in_pieces ? padded(channels) : channels, 1, 1},
            {width, input.pitch, output.pitch},
            {height, row_bytes(input), row_bytes(output)}},
           function);
}

void add_repetition(Builder& builder, const Place& input, const Place& output,
                    const models::Shape& shape, const ValueFunction& function, int first_row) {
  const auto [height, width, channels] = input.shape;
  const int down = shape.height / height, across = shape.width / width;
  const bool in_pieces = input.has_whole_pieces() && output.has_whole_pieces();
  add_move(builder, input, output, size_of(first_row * row_bytes(output)),
           {channels < shape.channels ? Stride{shape.channels, 0, 1}
                                      : Stride{in_pieces ? padded(channels) : channels, 1, 1},
            {across, 0, output.pitch},
            {width, input.pitch, across * output.pitch},
            {down, 0, row_bytes(output)},
            {height, row_bytes(input), down * row_bytes(output)}},
           function);
}

void add_fold(Builder& builder, const Place& input, const Place& output) {
  const bool to_deep = output.shape.width < input.shape.width;
  const Place &wide = to_deep ? input : output, &deep = to_deep ? output : input;
  const int side = wide.shape.width / deep.shape.width, channels = wide.shape.channels;
  const auto axis = [&](int size, int in_wide, int in_deep) {
    return to_deep ? Stride{size, in_wide, in_deep} : Stride{size, in_deep, in_wide};
  };
  add_move(builder, input, output, 0,
           {{channels, 1, 1},
            axis(side, wide.pitch, channels),
            axis(deep.shape.width, side * wide.pitch, deep.pitch),
            axis(side, row_bytes(wide), side * channels),
            axis(deep.shape.height, side * row_bytes(wide), row_bytes(deep))},
           {});
}

}  // namespace kerngauge::dpu::gpu
