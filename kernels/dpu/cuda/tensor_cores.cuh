// The convolutions that use tensor cores. Each gives null for a tile of another way.
#pragma once

#include <cuda.h>

// clang-format off
#include "kernels/dpu/cuda/intrinsics.cuh"
#include "kernels/dpu/cuda/convolution.cuh"
// clang-format on

namespace kerngauge::dpu::gpu {

struct TensorMaps {
  CUtensorMap input, other;
};
using StreamingKernel = void (*)(TensorMaps, Convolution, Operands);
StreamingKernel streaming_kernel(std::size_t tile);
Kernel<Convolution> mma_kernel(std::size_t tile);
Kernel<Convolution> wgmma_kernel(std::size_t tile);

}  // namespace kerngauge::dpu::gpu
