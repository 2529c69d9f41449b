// Kernels in which an output comes from one value of each input.
#pragma once

#include <type_traits>

#include "kernels/dpu/cuda/pieces.cuh"

namespace kerngauge::dpu::gpu {

template <int unit>
__global__ void __launch_bounds__(block_threads) move(const Move work, const Operands operands) {
  using Unit = std::conditional_t<unit == 1, std::uint8_t, Bytes<unit == 1 ? 4 : unit>>;
  constexpr int count = Move::units_in_thread, apart = block_threads;
  const int first = (static_cast<int>(blockIdx.x) * count * apart) + thread_in_block();
  const auto frame = static_cast<std::size_t>(frame_of_block(operands));
  unsigned from[count]{}, to[count]{};
#pragma unroll
  for (int i = 0; i < count; ++i) {
    Split rest{first + (i * apart), 0};
#pragma unroll
    for (int axis = 0; axis < Move::most_axes; ++axis) {
      if (axis >= work.axis_count) break;
      rest = split(rest.whole, work.axes[axis].size);
      from[i] += rest.rest * work.axes[axis].from;
      to[i] += rest.rest * work.axes[axis].to;
    }
  }
  take_turn(operands);
  Unit units[count]{};
#pragma unroll
  for (int i = 0; i < count; ++i) {
    if (first + (i * apart) < work.items)
      units[i] = load<Unit>(operands.input + (frame * work.from_frame), from[i]);
  }
  const auto looked_up = [&](unsigned byte) -> unsigned {
    return load<std::uint8_t>(operands.constants + work.table, byte & 0xFFU);
  };
#pragma unroll
  for (int i = 0; i < count; ++i) {
    if (first + (i * apart) >= work.items) break;
    if (work.looks_up) {
      if constexpr (unit == 1) {
        units[i] = static_cast<Unit>(looked_up(units[i]));
      } else {
#pragma unroll
        for (unsigned& word : units[i].words)
          word = looked_up(word) | (looked_up(word >> 8U) << 8U) | (looked_up(word >> 16U) << 16U) |
                 (looked_up(word >> 24U) << 24U);
      }
    }
    store(units[i], operands.output + (frame * work.to_frame), to[i]);
  }
}

static __global__ void __launch_bounds__(block_threads)
    unfold(const Unfolding work, const Operands operands) {
  take_turn(operands);
  if (thread_in_frame() >= work.items) return;
  const auto [pixel, index] = split(thread_in_frame(), work.pieces);
  const auto [y, x] = split(pixel, work.width);
  const int row_bytes = work.input.width * work.input.pitch;
  const int top = (y * work.y.stride) - work.y.pad_before;
  const int left = ((x * work.x.stride) - work.x.pad_before) * work.input.pitch;
  const std::int8_t* const input = operands.input + frame_start(operands, work.input);
  auto [row, within] = split(index * piece, work.block_row_bytes);
  Piece bytes{};
#pragma unroll
  for (int i = 0; i < piece; ++i) {
    if (row < work.block_height && is_within(top + row, work.input.height) &&
        is_within(left + within, row_bytes)) {
      const unsigned byte = load<std::uint8_t>(
          input, static_cast<unsigned>(((top + row) * row_bytes) + left + within));
      bytes.words[i / 4] |= byte << (8 * (i % 4));
    }
    if (++within == static_cast<int>(work.block_row_bytes.value)) {
      within = 0;
      ++row;
    }
  }
  store(bytes, operands.output,
        (times(frame_of_block(operands), work.items) + thread_in_frame()) * piece);
}

static __global__ void __launch_bounds__(block_threads)
    combine_pair(const Pair work, const Operands operands) {
  take_turn(operands);
  if (thread_in_frame() >= work.items) return;
  const Split at = split(thread_in_frame(), work.pieces);
  const auto position = [&](int pixels, int pitch) {
    return times((frame_of_block(operands) * pixels) + min(at.whole, pixels - 1), pitch) +
           times(at.rest, piece);
  };
  const auto one = load<Piece>(operands.input, position(work.input_pixels, work.input_pitch));
  const auto other = load<Piece>(operands.other, position(work.other_pixels, work.other_pitch));
  Piece bytes;
  if (work.multiplies) {
    int sums[piece];
#pragma unroll
    for (int& sum : sums) sum = work.addition.start;
    add_products(sums, one, other);
    bytes = narrowed<Narrowing::Kind::clamp>(sums, work.addition.narrowing, operands, 0);
  } else {
    bytes = added(one, other, work.addition);
  }
  store(bytes, operands.output, position(work.pixels, work.output_pitch));
}

static __global__ void __launch_bounds__(block_threads)
    combine(const Combination work, const Operands operands) {
  take_turn(operands);
  if (thread_in_frame() >= work.items) return;
  const int frame = frame_of_block(operands);
  double value = work.multiplies ? 1 : 0;
  for (int i = 0; i < work.operands; ++i) {
    const double operand =
        operands.input[times((frame * work.operands) + i, work.items) + thread_in_frame()] *
        load<double>(operands.constants, work.scales + times(i, sizeof(double)));
    value = work.multiplies ? value * operand : value + floor(operand);
  }
  const auto [pixel, channel] = split(thread_in_frame(), work.channels);
  const int pixels = split(work.items, work.channels).whole;
  operands.output[times((frame * pixels) + pixel, work.output_pitch) + channel] =
      static_cast<std::int8_t>(activate(work.narrowing, value * work.narrowing.scale));
}

}  // namespace kerngauge::dpu::gpu
