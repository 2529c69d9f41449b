#include "devices/opencl/queue.hpp"
#include "scale.hpp"

using namespace kerngauge;

constexpr const char* source = R"(
kernel void scale(global const float* x, global const float* y, global float* out) {
  const size_t i = get_global_id(0);
  out[i] = 3 * x[i] + y[i];
})";

static Steps plain(Job<Scale> job, opencl::Queue& queue) {
  const std::size_t n = job.problem.length;
  const cl::Buffer x = queue.allocate<float>(n), y = queue.allocate<float>(n);
  const cl::Buffer out = queue.allocate<float>(n);
  const cl::Kernel kernel = opencl::bind(queue.build(source, ""), "scale", x, y, out);
  const auto upload = [=, &queue] {
    queue.copy(job.input.x, x);
    queue.copy(job.input.y, y);
  };
  return {.upload = upload,
          .launch = [=, &queue] { queue.launch(kernel, n); },
          .download = [=, &queue] { queue.copy(out, job.output); }};
}
static const bool added = add_variant("plain", plain);
