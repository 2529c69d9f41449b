// What the two marching kernels share.
#pragma once

#include "kernels/mean3d/cuda_volumes.cuh"
#include "kernels/mean3d/sums.hpp"

namespace kerngauge::mean3d {

template <class T>
struct March {
  const T* input;  ///< Its first voxel.
  T* output;
  Triple size, radius;
  int input_pitch, output_pitch, input_slice_bytes, output_slice_bytes;
  Grid grid;
};

/// What one instruction loads or stores.
template <class T, int length>
struct alignas(sizeof(T) * length > 16 ? 16 : sizeof(T) * length) Pack {
  T at[length];
};

template <int value>
using Constant = std::integral_constant<int, value>;

/// Calls the function with the value as a Constant, and not at all if it is not from 0 to `most`.
/// Registers can only be chosen at compile time.
template <int most, int least = 0>
__device__ __forceinline__ void with_constant(int value, const auto& function) {
  if constexpr (least == most) {
    if (value == most) function(Constant<most>());
  } else if (value <= (least + most) / 2) {
    with_constant<(least + most) / 2, least>(value, function);
  } else {
    with_constant<most, ((least + most) / 2) + 1>(value, function);
  }
}

/// Calls the function with each Constant below `count`.
template <int count>
__device__ __forceinline__ void unrolled(const auto& function) {
  if constexpr (count > 0) {
    unrolled<count - 1>(function);
    function(Constant<count - 1>());
  }
}

/// The first voxel of this block's part of the volume.
__device__ __forceinline__ Triple block_origin(int width, int height, const Grid& grid) {
  const auto tile = static_cast<int>(blockIdx.x);
  return {tile % grid.columns * width, tile / grid.columns * height,
          static_cast<int>(blockIdx.y) * grid.slices};
}

/// Has the value computed here. The compiler would put it off to the end of the loop, and keep both
/// it and what it replaces in registers.
template <class Sum>
__device__ __forceinline__ void settle(Sum& value) {
  if constexpr (std::is_integral_v<Sum>) {  // NOLINT(bugprone-branch-clone): the constraints
                                            // differ.
    asm volatile("" : "+r"(value));
  } else {
    asm volatile("" : "+f"(value));
  }
}

/// base + index * bytes, neither of them negative, in one instruction, which the compiler does not
/// find by itself.
template <class T>
__device__ __forceinline__ T* stepped(T* base, int index, int bytes) {
  asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(base) : "r"(index), "r"(bytes));
  return base;
}

template <class T, int length>
__device__ __forceinline__ Pack<T, length> divided(const Narrow<T> (&sums)[length],
                                                   const Divider<T>& divide) {
  Pack<T, length> means;
#pragma unroll
  for (int i = 0; i < length; ++i) means.at[i] = divide(sums[i]);
  return means;
}

/// After `stepped`, the compiler no longer knows it.
__device__ __forceinline__ void assume_global([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(address));
#endif
}

template <class T, int length>
__device__ __forceinline__ void store(T* address, const Pack<T, length>& pack) {
  assume_global(address);
  *reinterpret_cast<Pack<T, length>*>(address) = pack;
}

template <class Sum, int count>
__device__ __forceinline__ void fill(Sum (&sums)[count], Sum value) {
#pragma unroll
  for (Sum& sum : sums) sum = value;
}

/// One thread asks for each half of a cache line.
template <class T>
__device__ __forceinline__ bool starts_line(int x) {
  return x * sizeof(T) % 64 == 0;
}

__device__ __forceinline__ void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

template <class Kernel>
__global__ void __launch_bounds__(Kernel::tiling.threads(), Kernel::tiling.blocks)
    marching_kernel(March<typename Kernel::Voxel> march, typename Kernel::Further further) {
  Kernel::march_through(march, further);
}

template <class T, class Further>
struct Marcher {
  void (*kernel)(March<T>, Further);
  Tiling tiling;
};

template <class Kernel>
Marcher<typename Kernel::Voxel, typename Kernel::Further> marcher() {
  return {marching_kernel<Kernel>, Kernel::tiling};
}

/// `overlap` is the steps that a block takes beyond its own slices.
template <class T, class Further>
Steps march_steps(const Filter& filter, const Volumes<T>& volumes, cuda::Queue& queue,
                  const Marcher<T, Further>& chosen, int overlap, const Further& further) {
  const auto kernel = chosen.kernel;
  const Tiling tiling = chosen.tiling;
  int resident = 0;
  cuda::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, tiling.threads(), 0),
              "sizing a launch");
  const auto& [input, output] = volumes.placements();
  const March<T> march{
      .input = volumes.input(),
      .output = volumes.output(),
      .size = filter.size,
      .radius = filter.radius,
      .input_pitch = static_cast<int>(input.pitch),
      .output_pitch = static_cast<int>(output.pitch),
      .input_slice_bytes = static_cast<int>(input.rows * input.pitch * sizeof(T)),
      .output_slice_bytes = static_cast<int>(output.rows * output.pitch * sizeof(T)),
      .grid = grid_for(filter, tiling, overlap,
                       static_cast<std::size_t>(std::max(resident, 1)) * queue.multiprocessors())};
  const dim3 blocks(march.grid.tiles, march.grid.pieces);
  return volumes.around(
      [=, &queue] { queue.launch(kernel, blocks, tiling.threads(), march, further); });
}

}  // namespace kerngauge::mean3d
