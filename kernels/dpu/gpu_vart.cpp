// `vart` on a CUDA device, through our own runner.
#include "devices/cuda/queue.hpp"
#include "devices/module.hpp"
#include "kernels/dpu/vart_frames.hpp"
#include "support/errors.hpp"

namespace kerngauge::dpu {
namespace {

Placement placement_on(cuda::Queue& queue, const Inference& problem) {
  if (const std::string reason = obstacle(problem, {.is_gpu = true}); !reason.empty())
    throw UsageError(reason);
  return {.runner_library = module_folder().parent_path() / "libvart-kerngauge-cuda-runner.so",
          .queue = &queue,
          .batch = problem.batch};
}

Steps in_batches(Job<OnGpu> job, cuda::Queue& queue) {
  Steps steps = batch_steps(job.problem, job.input, job.output, placement_on(queue, job.problem));
  note_published_board(steps, *job.problem.model);
  return steps;
}

Steps frame_by_frame(Job<FramesOnGpu> job, cuda::Queue& queue) {
  return frame_steps(job.input, job.output, placement_on(queue, job.problem));
}

const bool added = add_variant("vart", in_batches, frame_by_frame);

}  // namespace
}  // namespace kerngauge::dpu
