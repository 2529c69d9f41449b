// The `dpu` workload, for the verb of that name.
#pragma once

#include "fixtures/workload.hpp"
#include "kernels/dpu/inference.hpp"

namespace kerngauge::dpu {

Workload<OnHost> host_workload();
/// It has no cases: only `kerngauge dpu` runs it.
Workload<FramesOnGpu> gpu_frames_workload();
Workload<OnBoard> board_workload();

}  // namespace kerngauge::dpu
