// The kernel of each kind of work but the convolution, whose kernel goes by its tile.
#pragma once

#include "kernels/dpu/cuda/convolution.cuh"
#include "kernels/dpu/cuda/pointwise.cuh"
#include "kernels/dpu/cuda/windows.cuh"

namespace kerngauge::dpu::gpu {

template <int stride>
Kernel<Depthwise> depthwise_kernel(int strip) {
  constexpr std::array strips = Depthwise::strips;
  static_assert(strips.size() == 3);
  if (strip == strips[0]) return depthwise<stride, strips[0]>;
  return strip == strips[1] ? depthwise<stride, strips[1]> : depthwise<stride, strips[2]>;
}

static Kernel<Depthwise> kernel_for(const Depthwise& work) {
  return work.y.stride == 1 ? depthwise_kernel<1>(work.strip) : depthwise_kernel<2>(work.strip);
}

static Kernel<Window> kernel_for(const Window& work) {
  if (work.kind == Window::Kind::largest) return max_pool;
  if (work.kind == Window::Kind::average) return sum_window<false>;
  return work.taps == 1 ? sum_window<true, 1> : sum_window<true>;
}

static Kernel<Move> kernel_for(const Move& work) {
  if (work.unit == piece) return move<piece>;
  return work.unit == 4 ? move<4> : move<1>;
}

static Kernel<Unfolding> kernel_for(const Unfolding& /*work*/) { return unfold; }
static Kernel<Pair> kernel_for(const Pair& /*work*/) { return combine_pair; }
static Kernel<Combination> kernel_for(const Combination& /*work*/) { return combine; }
static Kernel<Blending> kernel_for(const Blending& /*work*/) { return blend; }

}  // namespace kerngauge::dpu::gpu
