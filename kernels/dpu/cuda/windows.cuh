// Depthwise convolutions, pools and bilinear upsampling.
#pragma once

#include "kernels/dpu/cuda/pieces.cuh"

namespace kerngauge::dpu::gpu {

/// Makes four channels of four pixels into four pixels of each channel.
__device__ inline Piece transposed(const Piece& pixels) {
  const unsigned* const p = pixels.words;
  const unsigned first_low = __byte_perm(p[0], p[1], 0x5140),
                 first_high = __byte_perm(p[0], p[1], 0x7362);
  const unsigned last_low = __byte_perm(p[2], p[3], 0x5140),
                 last_high = __byte_perm(p[2], p[3], 0x7362);
  return {{__byte_perm(first_low, last_low, 0x5410), __byte_perm(first_low, last_low, 0x7632),
           __byte_perm(first_high, last_high, 0x5410), __byte_perm(first_high, last_high, 0x7632)}};
}

/// With a channel's neighbouring pixels in one word, a row of the window is one instruction.
template <int stride, int strip>
__global__ void __launch_bounds__(block_threads)
    depthwise(const Depthwise work, const Operands operands) {
  constexpr int side = Depthwise::side, channels = Depthwise::channels_in_thread;
  constexpr int across = stride == 1 ? 2 : 1, rows = ((strip - 1) * stride) + side;
  const auto [group, word] = split(thread_in_frame(), work.words);
  const auto [row_group, column_group] = split(group, work.column_groups);
  const auto first_of = [](int index, const Divisor& dilation, int count) {
    const auto [run, phase] = split(index, dilation);
    return (run * count * static_cast<int>(dilation.value)) + phase;
  };
  const int y = first_of(row_group, work.dilation_y, strip),
            x = first_of(column_group, work.dilation_x, across);
  const int channel = word * channels;
  Piece weights[side];
#pragma unroll
  for (int row = 0; row < side; ++row)
    weights[row] =
        load<Piece>(operands.constants,
                    work.weights + times((row * static_cast<int>(work.words.value)) + word, piece));
  int starts[channels];
  load_starts(starts, work.narrowing, operands, channel);
  take_turn(operands);
  if (thread_in_frame() >= work.items) return;

  const Extent &from = work.input, &to = work.output;
  const int top = (y * stride) - work.y.pad_before, left = (x * stride) - work.x.pad_before;
  const std::int8_t* const input = operands.input + frame_start(operands, from) + channel;
  // Loading the nearest pixel and masking it takes fewer instructions than not loading.
  constexpr int columns = side + across - 1;
  const std::int8_t* in_column[columns];
  unsigned columns_within = 0;
#pragma unroll
  for (int column = 0; column < columns; ++column) {
    const int at_x = left + (column * work.x.dilation);
    in_column[column] = input + times(__vimin_s32_relu(at_x, from.width - 1), from.pitch);
    if (is_within(at_x, from.width)) columns_within |= 0xFFU << (8 * column);
  }
  Piece lines[rows]{};
#pragma unroll
  for (int row = 0; row < rows; ++row) {
    const int at_y = __vimin_s32_relu(top + (row * work.y.dilation), from.height - 1);
#pragma unroll
    for (int column = 0; column < columns; ++column)
      lines[row].words[column] =
          load<unsigned>(in_column[column], times(at_y, from.width * from.pitch));
  }
#pragma unroll
  for (int row = 0; row < rows; ++row) {
    const unsigned within =
        is_within(top + (row * work.y.dilation), from.height) ? columns_within : 0;
    lines[row] = transposed(lines[row]);
#pragma unroll
    for (unsigned& pixels : lines[row].words) pixels &= within;
  }

  std::int8_t* const output = operands.output + frame_start(operands, to) + channel;
  int sums[strip * across * channels];
#pragma unroll
  for (int i = 0; i < strip * across * channels; ++i) {
    const int c = i % channels, column = i / channels % across, row = i / channels / across;
    sums[i] = starts[c];
#pragma unroll
    for (int tap = 0; tap < side; ++tap)
      sums[i] =
          dot(lines[(row * stride) + tap].words[c], weights[tap].words[c] << (8 * column), sums[i]);
  }
  const auto bytes = narrowed<Narrowing::Kind::leaky>(sums, work.narrowing, operands, 0);
#pragma unroll
  for (int column = 0; column < across; ++column) {
    const int at_x = x + (column * work.x.dilation);
    std::int8_t* const in_output = output + times(at_x, to.pitch);
    const int height = at_x < to.width ? to.height : 0;
#pragma unroll
    for (int row = 0; row < strip; ++row) {
      const int at_y = y + (row * work.y.dilation);
      if (at_y < height)
        store(bytes.words[(row * across) + column], in_output, times(at_y, to.width * to.pitch));
    }
  }
}

/// A piece of an output pixel, and the taps of its window.
class WindowAt {
 public:
  __device__ WindowAt(const Window& work, const Operands& operands, int item)
      : work_(work), operands_(operands), place_(split(item, work.pieces)) {}

  [[nodiscard]] __device__ int channel() const { return place_.rest * piece; }

  /// Calls the function with each of some taps, and what it meets. All loads of a burst are
  /// under way before the first is used.
  template <int burst = 5>
  __device__ void for_taps(int first, int step, unsigned padding, auto visit) const {
    const Extent& from = work_.input;
    const auto [y, x] = split(place_.whole, work_.width);
    const int top = (y * work_.y.stride) - work_.y.pad_before,
              left = (x * work_.x.stride) - work_.x.pad_before;
    const std::int8_t* const input = operands_.input + frame_start(operands_, from) + channel();
    for (; first < work_.taps; first += burst * step) {
      Piece met[burst];
#pragma unroll
      for (int i = 0; i < burst; ++i) {
        const auto [row, column] = split(first + (i * step), work_.taps_across);
        const int at_y = top + (row * work_.y.dilation), at_x = left + (column * work_.x.dilation);
        met[i] = {{padding, padding, padding, padding}};
        if (first + (i * step) < work_.taps && is_within(at_y, from.height) &&
            is_within(at_x, from.width))
          met[i] = load<Piece>(input, times((at_y * from.width) + at_x, from.pitch));
      }
#pragma unroll
      for (int i = 0; i < burst; ++i) {
        if (first + (i * step) < work_.taps) visit(first + (i * step), met[i]);
      }
    }
  }

  __device__ void write(const Piece& bytes) const {
    store(
        bytes, operands_.output,
        frame_start(operands_, work_.output) + times(place_.whole, work_.output.pitch) + channel());
  }

 private:
  const Window& work_;
  const Operands& operands_;
  Split place_;
};

static __global__ void __launch_bounds__(block_threads)
    max_pool(const Window work, const Operands operands) {
  take_turn(operands);
  if (thread_in_frame() >= work.items) return;
  const WindowAt window(work, operands, thread_in_frame());
  // GPUs compare halves of a word, but not bytes. The larger half has the larger upper byte.
  constexpr unsigned lowest = 0x80808080;
  Piece odd{{lowest, lowest, lowest, lowest}}, even = odd;
  window.for_taps(0, 1, lowest, [&](int /*tap*/, const Piece& met) {
#pragma unroll
    for (int i = 0; i < Piece::size; ++i) {
      odd.words[i] = __vmaxs2(odd.words[i], met.words[i]);
      even.words[i] = __vmaxs2(even.words[i], met.words[i] << 8U);
    }
  });
#pragma unroll
  for (int i = 0; i < Piece::size; ++i)
    odd.words[i] = __byte_perm(even.words[i], odd.words[i], 0x7351);
  window.write(odd);
}

template <bool is_weighted, int burst = 5>
__global__ void __launch_bounds__(block_threads)
    sum_window(const Window work, const Operands operands) {
  const int shares = work.shares, together = block_threads >> (__ffs(shares) - 1);
  const int share = thread_in_block() >> (__ffs(together) - 1);
  const int item = (static_cast<int>(blockIdx.x) * together) + (thread_in_block() & (together - 1));
  const WindowAt window(work, operands, item);
  int sums[piece]{};
  take_turn(operands);
  if (item < work.items) {
    window.for_taps<burst>(share, shares, 0, [&](int tap, const Piece& met) {
      if constexpr (is_weighted) {
        const std::size_t position =
            times(tap * static_cast<int>(work.pieces.value), piece) + window.channel();
        add_products(sums, met, load<Piece>(operands.constants, work.weights + position));
      } else {
        add_scaled(sums, met, 1);
      }
    });
  }
  if (shares > 1) {
    auto* const parts = reinterpret_cast<int*>(shared_memory()) + threadIdx.x;
#pragma unroll
    for (int i = 0; i < piece; ++i) parts[times(i, block_threads)] = sums[i];
    __syncthreads();
    for (int other = 1; share == 0 && other < shares; ++other) {
#pragma unroll
      for (int i = 0; i < piece; ++i) sums[i] += parts[(i * block_threads) + (other * together)];
    }
  }
  if (share > 0 || item >= work.items) return;
#pragma unroll
  for (int i = 0; i < piece; i += 4) {
    const auto four =
        load<Piece>(operands.constants + work.starts,
                    times(i / 4 * static_cast<int>(work.pieces.value), piece) + window.channel());
#pragma unroll
    for (int j = 0; j < 4; ++j)
      sums[i + j] = (sums[i + j] * work.factor) + static_cast<int>(four.words[j]);
  }
  window.write(
      narrowed<Narrowing::Kind::exactly>(sums, work.narrowing, operands, window.channel()));
}

static __global__ void __launch_bounds__(block_threads)
    blend(const Blending work, const Operands operands) {
  take_turn(operands);
  if (thread_in_frame() >= work.items) return;
  using Neighbours = Blending::Neighbours;
  const auto [pixel, index] = split(thread_in_frame(), work.pieces);
  const auto [y, x] = split(pixel, work.width);
  const int channel = index * piece;
  const auto row = load<Neighbours>(operands.constants, work.rows + times(y, sizeof(Neighbours)));
  const auto column =
      load<Neighbours>(operands.constants, work.columns + times(x, sizeof(Neighbours)));
  const std::int8_t* const input = operands.input + frame_start(operands, work.input) + channel;
  int sums[piece];
  load_starts(sums, work.narrowing, operands, channel);
  const auto add_row = [&](int at_y, int weight) {
    const int first = at_y * work.input.width;
    int in_row[piece]{};
    add_scaled(in_row, load<Piece>(input, times(first + column.before, work.input.pitch)),
               column.before_weight);
    add_scaled(in_row, load<Piece>(input, times(first + column.after, work.input.pitch)),
               column.after_weight);
#pragma unroll
    for (int i = 0; i < piece; ++i) sums[i] += in_row[i] * weight;
  };
  add_row(row.before, row.before_weight);
  add_row(row.after, row.after_weight);
  store(narrowed<Narrowing::Kind::exactly>(sums, work.narrowing, operands, channel),
        operands.output,
        frame_start(operands, work.output) + times(pixel, work.output.pitch) + channel);
}

}  // namespace kerngauge::dpu::gpu
