// `held` on OpenCL.
#include "devices/opencl/queue.hpp"
#include "kernels/registers/registers.hpp"

namespace kerngauge::registers {
namespace {

Steps held(Job<Registers> job, opencl::Queue& queue) {
  const std::size_t count = job.problem.matrices;
  const cl::Buffer entries = queue.allocate<Word>(job.input.size()),
                   digests = queue.allocate<Word>(count);
  const cl::Kernel kernel =
      opencl::bind(queue.build(source(), ""), "powers", entries, digests, static_cast<Word>(count));
  const std::size_t group = queue.group_size(kernel, 128);
  return {.upload = [=, &queue] { queue.copy(job.input, entries); },
          .launch = [=, &queue] { queue.launch(kernel, round_up(count, group), group); },
          .download = [=, &queue] { queue.copy(digests, job.output); }};
}

const bool added = add_variant("held", held);

}  // namespace
}  // namespace kerngauge::registers
