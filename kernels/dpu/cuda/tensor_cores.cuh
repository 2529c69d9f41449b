// The convolutions that use tensor cores. Each gives null for a tile of another way.
#pragma once

#include "kernels/dpu/cuda/tensor_maps.hpp"

// clang-format off
#include "kernels/dpu/cuda/intrinsics.cuh"
#include "kernels/dpu/cuda/convolution.cuh"
// clang-format on

namespace kerngauge::dpu::gpu {

Kernel<Convolution> mma_kernel(std::size_t wanted);

using StreamingKernel = void (*)(TensorMaps, Convolution, Operands);
StreamingKernel streaming_kernel(std::size_t wanted);

}  // namespace kerngauge::dpu::gpu
