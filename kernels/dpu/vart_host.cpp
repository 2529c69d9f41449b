// `vart` on the processor, through our own runner.
#include "devices/cpu/queue.hpp"
#include "devices/module.hpp"
#include "kernels/dpu/vart_frames.hpp"
#include "support/errors.hpp"

namespace kerngauge::dpu {
namespace {

Steps on_host(Job<OnHost> job, cpu::Queue& /*queue*/) {
  if (const std::string reason = obstacle(job.problem, {}); !reason.empty()) {
    throw UsageError(reason);
  }
  const std::filesystem::path runner =
      module_folder().parent_path() / "libvart-kerngauge-runner.so";
  Steps steps = frame_steps(job.input, job.output, {.runner_library = runner});
  steps.notes["caveat"] =
      "run on the host's processor by kerngauge's own runner: not the speed of any DPU";
  return steps;
}

const bool added = add_variant("vart", on_host);

const bool versioned = add_library("vart", [] { return KERNGAUGE_VART_VERSION; });

}  // namespace
}  // namespace kerngauge::dpu
