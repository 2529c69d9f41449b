// OpenCL's cases of `runtime`.
#pragma once

#include "devices/opencl/queue.hpp"
#include "kernels/runtime/runtime.hpp"

namespace kerngauge::runtime {

using OpenclCalls = Calls<opencl::Queue>;

OpenclCalls opencl_launching();
OpenclCalls opencl_memory_and_copies();
OpenclCalls opencl_start_up();

inline cl::Context context_of(const opencl::Queue& queue) {
  return queue.handle().getInfo<CL_QUEUE_CONTEXT>();
}

/// As a program would have it, without the profiling that the case's own queue has.
inline cl::CommandQueue plain_queue(const opencl::Queue& queue) {
  return {context_of(queue), queue.device()};
}

}  // namespace kerngauge::runtime
