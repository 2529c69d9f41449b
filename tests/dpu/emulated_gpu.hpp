// A test double of a GPU, which runs the kernels' own source on the processor. It shows that the
// plan, the packing and the kernels' arithmetic agree. It has no tensor cores, so every tile is
// multiplied with dp4a, and it says nothing about a real device.
#pragma once

#include "kernels/dpu/gpu/program.hpp"

namespace kerngauge::test {

/// Each input and each output has all frames of the batch.
std::vector<models::Values> run_emulated(const dpu::gpu::Program& program,
                                         const std::vector<models::Values>& inputs, int batch);

}  // namespace kerngauge::test
