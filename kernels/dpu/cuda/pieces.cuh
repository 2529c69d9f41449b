// What all kernels share: finding their place, and turning sums into bytes. The intrinsics must be
// declared first.
#pragma once

#include <numeric>

#include "kernels/dpu/gpu/launches.hpp"

namespace kerngauge::dpu::gpu {

/// So many channels of a pixel, as one access to memory.
template <int count>
struct alignas(std::gcd(count, piece)) Bytes {
  static constexpr int size = count / 4;
  unsigned words[size];
};
using Piece = Bytes<piece>;

template <class T>
__device__ T load(const std::int8_t* base, std::size_t position) {
  return *reinterpret_cast<const T*>(base + position);
}

template <class T>
__device__ void store(const T& value, std::int8_t* base, std::size_t position) {
  *reinterpret_cast<T*>(base + position) = value;
}

struct Split {
  int whole, rest;
};

__device__ inline Split split(int number, const Divisor& by) {
  const auto value = static_cast<unsigned>(number);
  const unsigned whole = (__umulhi(value, by.multiplier) + value) >> by.shift;
  return {static_cast<int>(whole), static_cast<int>(value - (whole * by.value))};
}

__device__ inline bool is_within(int index, int size) {
  return static_cast<unsigned>(index) < static_cast<unsigned>(size);
}

__device__ inline std::size_t times(int count, int bytes) {
  return std::size_t{static_cast<unsigned>(count)} * static_cast<unsigned>(bytes);
}

__device__ inline int thread_in_block() {
  const unsigned index = threadIdx.x;
  __builtin_assume(index < 1024);
  return static_cast<int>(index);
}
__device__ inline int thread_in_frame() {
  return static_cast<int>((blockIdx.x * block_threads) + threadIdx.x);
}
__device__ inline int frame_of_block(const Operands& operands) {
  return static_cast<int>(operands.backwards ? gridDim.y - 1 - blockIdx.y : blockIdx.y);
}
__device__ inline std::size_t frame_start(const Operands& operands, const Extent& extent) {
  return times(frame_of_block(operands), extent.height * extent.width * extent.pitch);
}

/// Every thread calls this before it touches a map.
__device__ inline void take_turn(const Operands& operands) {
  let_the_next_kernel_start();
  wait_for_the_kernel_before();
  if ((threadIdx.x | blockIdx.x | blockIdx.y) == 0) *operands.stamp = nanoseconds();
}

template <int count>
__device__ void load_starts(int (&sums)[count], const Narrowing& rule, const Operands& operands,
                            int channel) {
#pragma unroll
  for (int i = 0; i < count; i += 4) {
    const auto four =
        load<Piece>(operands.constants, rule.starts + times(channel + i, sizeof(int)));
#pragma unroll
    for (int j = 0; j < 4; ++j) sums[i + j] = static_cast<int>(four.words[j]);
  }
}

/// Adds each byte, times a factor of up to 255, to its sum.
template <int count>
__device__ void add_scaled(int (&sums)[count], const Bytes<count>& bytes, unsigned factor) {
#pragma unroll
  for (int i = 0; i < count; ++i)
    sums[i] = dot_unsigned(bytes.words[i / 4], factor << (8 * (i % 4)), sums[i]);
}

/// Adds the product of each two bytes to its sum.
__device__ inline void add_products(int (&sums)[piece], const Piece& one, const Piece& other) {
#pragma unroll
  for (int i = 0; i < piece; ++i)
    sums[i] = dot(one.words[i / 4], other.words[i / 4] & (0xFFU << (8 * (i % 4))), sums[i]);
}

/// A value in units of the output, through the activation and the DPU's rounding.
__device__ inline int activate(const Narrowing& rule, double value) {
  const double held = fmax(fmin(value < 0 ? value * rule.slope : value, 1.0 * rule.high), -128.0);
  const double below = floor(held);
  return static_cast<int>(below) + (held - below < 0.5 ? 0 : 1);
}

/// The last kind of `Narrowing` that a kernel has code for. The channels may repeat after a run.
template <Narrowing::Kind last, int run = piece, int count>
__device__ Bytes<count> narrowed(int (&sums)[count], const Narrowing& rule,
                                 const Operands& operands, int channel) {
  using Kind = Narrowing::Kind;
  if (rule.kind == Kind::clamp) {
#pragma unroll
    for (int& sum : sums) sum = __vimin_s32_relu(sum >> rule.shift, rule.high);
  } else if (last < Kind::leaky || rule.kind == Kind::shift) {
#pragma unroll
    for (int& sum : sums) sum >>= rule.shift;
  } else if (last < Kind::exactly || rule.kind == Kind::leaky) {
    const int half = (1 << rule.shift) / 2;
#pragma unroll
    for (int& sum : sums) {
      const int above = __vimin_s32_relu(sum, rule.highest), below = max(min(sum, 0), rule.lowest);
      sum = ((above * rule.above_zero) + (below * rule.below_zero) + half) >> rule.shift;
    }
  } else {
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const auto bias = load<double>(operands.constants,
                                     rule.biases + times(channel + (i % run), sizeof(double)));
      sums[i] = activate(rule, (sums[i] + bias) * rule.scale);
    }
  }
  Bytes<count> bytes;
#pragma unroll
  for (int i = 0; i < count / 4; ++i) bytes.words[i] = packed(&sums[4 * i]);
  return bytes;
}

/// A sum that saturates at 16 bits has its output in its upper byte.
template <int count>
__device__ Bytes<count> added(const Bytes<count>& one, const Bytes<count>& other,
                              const Addition& addition) {
  constexpr int half = 1 << (Addition::shift - 1);
  unsigned halves[count / 2];
#pragma unroll
  for (int i = 0; i < count / 2; ++i) {
    const unsigned pairs =
        __byte_perm(one.words[i / 2], other.words[i / 2], i % 2 == 0 ? 0x5140 : 0x7362);
    halves[i] = packed_halves(dot_halves(addition.factors, pairs, false, half),
                              dot_halves(addition.factors, pairs, true, half));
  }
  if (addition.clamps) {
#pragma unroll
    for (unsigned& two : halves)
      two = __vimin_s16x2_relu(two, (addition.high << Addition::shift) * 0x10001U);
  }
  Bytes<count> bytes;
#pragma unroll
  for (int i = 0; i < count / 4; ++i)
    bytes.words[i] = __byte_perm(halves[2 * i], halves[(2 * i) + 1], 0x7531);
  return bytes;
}

}  // namespace kerngauge::dpu::gpu
