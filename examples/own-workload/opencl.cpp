#include "devices/opencl/queue.hpp"
#include "scale.hpp"

using namespace kerngauge;

constexpr const char* source = R"(kernel void scale(global const float* x, global float* y) {
  y[get_global_id(0)] = 3 * x[get_global_id(0)];
})";

static Steps plain(Job<Scale> job, opencl::Queue& queue) {
  const std::size_t n = job.problem.length;
  const cl::Buffer x = queue.allocate<float>(n), y = queue.allocate<float>(n);
  const cl::Kernel kernel = opencl::bind(queue.build(source, ""), "scale", x, y);
  return {.upload = [=, &queue] { queue.copy(job.input, x); },
          .launch = [=, &queue] { queue.launch(kernel, n); },
          .download = [=, &queue] { queue.copy(y, job.output); }};
}
static const bool added = add_variant("plain", plain);
