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

/// It reads up to three bytes more on each side.
__device__ inline Piece load_unaligned(const std::int8_t* from) {
  const auto past = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(from) % 4);
  const auto* const words = reinterpret_cast<const unsigned*>(from - past);
  Piece bytes;
#pragma unroll
  for (int i = 0; i < Piece::size; ++i)
    bytes.words[i] = __byte_perm(words[i], words[i + 1], 0x3210 + (0x1111 * past));
  return bytes;
}

/// A mask of a word's first bytes, of which there may be fewer than none or more than four.
__device__ inline unsigned bytes_before(int count) {
  return __funnelshift_lc(~0U, 0, max(8 * count, 0));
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
  const auto [first_row, within] = split(index * piece, work.block_row_pitch);
  Piece bytes{};
  // Each row of the block that reaches into this piece starts so many bytes after the piece does.
#pragma unroll 1
  for (int row = first_row, start = -within; row < work.block_height && start < piece;
       ++row, start += static_cast<int>(work.block_row_pitch.value)) {
    const int first = start + max(-left, 0),
              end = start + min(work.block_row_bytes, row_bytes - left);
    if (!is_within(top + row, work.input.height) || max(first, 0) >= min(end, piece)) continue;
    const Piece met = load_unaligned(input + (((top + row) * row_bytes) + left - start));
#pragma unroll
    for (int i = 0; i < Piece::size; ++i)
      bytes.words[i] |= met.words[i] & bytes_before(end - (4 * i)) & ~bytes_before(first - (4 * i));
  }
  store(bytes, operands.output,
        (times(frame_of_block(operands), work.items) + thread_in_frame()) * piece);
}

static __global__ void __launch_bounds__(block_threads)
    combine_pair(const Pair work, const Operands operands) {
  take_turn(operands);
  if (thread_in_frame() >= work.items) return;
  const Split at = split(thread_in_frame(), work.pieces);
  const auto position = [&](const Extent& map) {
    return frame_start(operands, map) + times(min(at.whole, map.width - 1), map.pitch) +
           times(at.rest, piece);
  };
  const auto one = load<Piece>(operands.input, position(work.input));
  const auto other = load<Piece>(operands.other, position(work.other));
  Piece bytes;
  if (work.multiplies) {
    int sums[piece];
#pragma unroll
    for (int& sum : sums) sum = work.start;
    add_products(sums, one, other);
    bytes = narrowed<Narrowing::Kind::clamp>(sums, work.narrowing, operands, 0);
  } else {
    bytes = added(one, other, work.addition);
  }
  store(bytes, operands.output, position(work.output));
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
