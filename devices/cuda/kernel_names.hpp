// Names for kernels that stay the same from one toolkit to the next.
#pragma once

#include "devices/cuda/queue.hpp"

namespace kerngauge::cuda {

/// Under names such as "forces<float, 4>". Toolkits before 12.3 give none, so those are numbered.
KernelResources resources_by_name(std::span<const Inspection> kernels);

}  // namespace kerngauge::cuda
