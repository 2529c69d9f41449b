// How the copy engine of compute capability 9.0 sees a convolution's maps.
#pragma once

#include <cuda.h>

#include "kernels/dpu/gpu/launches.hpp"

namespace kerngauge::dpu::gpu {

struct Launch;

struct TensorMaps {
  CUtensorMap input, other;
};
TensorMaps tensor_maps(const Launch& launch, const Operands& operands);

}  // namespace kerngauge::dpu::gpu
