// `api` on OpenCL.
#include "kernels/runtime/opencl_calls.hpp"

namespace kerngauge::runtime {
namespace {

Steps api(Job<Runtime> job, opencl::Queue& queue) {
  OpenclCalls calls = opencl_launching();
  for (const auto area : {opencl_memory_and_copies, opencl_start_up}) calls.merge(area());
  return calls.at(job.problem.what)(queue, job.problem.bytes).steps(job.output);
}

const bool added = add_variant("api", api);

}  // namespace
}  // namespace kerngauge::runtime
