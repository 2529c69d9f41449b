#include "devices/cuda/queue.hpp"
#include "scale.hpp"

using namespace kerngauge;

static __global__ void scale(const float* x, float* y, std::size_t n) {
  if (const auto i = (std::size_t{blockIdx.x} * blockDim.x) + threadIdx.x; i < n) y[i] = 3 * x[i];
}

static Steps plain(Job<Scale> job, cuda::Queue& queue) {
  const std::size_t n = job.problem.length;
  const auto x = queue.allocate<float>(n), y = queue.allocate<float>(n);
  return {
      .upload = [=, &queue] { queue.copy(job.input, x); },
      .launch = [=, &queue] { queue.launch(scale, divide_up(n, 256), 256, x.get(), y.get(), n); },
      .download = [=, &queue] { queue.copy(y, job.output); }};
}
static const bool added = add_variant("plain", plain);
