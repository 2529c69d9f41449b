#include "devices/cuda/queue.hpp"
#include "scale.hpp"

using namespace kerngauge;

static __global__ void scale(const float* x, const float* y, float* out, std::size_t n) {
  const auto i = (std::size_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (i < n) out[i] = 3 * x[i] + y[i];
}

static Steps plain(Job<Scale> job, cuda::Queue& queue) {
  const std::size_t n = job.problem.length;
  const auto x = queue.allocate<float>(n), y = queue.allocate<float>(n);
  const auto out = queue.allocate<float>(n);
  const auto upload = [=, &queue] {
    queue.copy(job.input.x, x);
    queue.copy(job.input.y, y);
  };
  const auto launch = [=, &queue] {
    queue.launch(scale, divide_up(n, 256), 256, x.get(), y.get(), out.get(), n);
  };
  return {
      .upload = upload, .launch = launch, .download = [=, &queue] { queue.copy(out, job.output); }};
}
static const bool added = add_variant("plain", plain);
