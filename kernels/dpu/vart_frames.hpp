// Frames through VART: the same loop on a board and on the host.
#pragma once

#include "kernels/dpu/inference.hpp"
#include "kernels/softmax/int8.hpp"

namespace kerngauge::dpu {

/// What does the work of one thread.
struct Placement {
  std::string runner_library;
  std::optional<std::size_t> core;
  std::optional<softmax::Unit> softmax_unit;
  /// For the CUDA runner.
  Queue* queue = nullptr;
  std::size_t batch = 1;
};

/// A runner for each of the model's subgraphs. A launch is one batch.
Steps frame_steps(const Inference::Input& frames, std::span<std::int8_t> output,
                  const Placement& placement);

/// The same runners with nothing around them. The model's input and output stay on the device.
Steps batch_steps(const Inference& problem, const Inference::Input& frames,
                  std::span<std::int8_t> output, const Placement& placement);

/// Adds what Xilinx published for a model of that name on a board, to set other devices beside it.
void note_published_board(Steps& steps, const models::Model& model);

}  // namespace kerngauge::dpu
