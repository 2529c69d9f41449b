#include "kernels/mean3d/cuda_box.cuh"

namespace kerngauge::mean3d {
namespace {

template <class T, int most>
Steps up_to(const Job<Box<T>>& job, cuda::Queue& queue) {
  const Triple radius = job.problem.radius;
  const bool exact = radius == Triple{most, most, most};
  const Volumes<T> volumes(job, queue, marching_placements(job.problem));
  return march_steps(
      job.problem, volumes, queue,
      exact ? marcher<BoxKernel<T, most, true>>() : marcher<BoxKernel<T, most, false>>(),
      2 * radius.z, box_divider<T>(job.problem));
}

}  // namespace

template <class T>
Steps marching(const Job<Box<T>>& job, cuda::Queue& queue) {
  if (job.problem.radius.largest() <= 3) return up_to<T, 3>(job, queue);
  return up_to<T, largest_marched_radius>(job, queue);
}

template Steps marching(const Job<Box<U8>>&, cuda::Queue&);
template Steps marching(const Job<Box<U16>>&, cuda::Queue&);
template Steps marching(const Job<Box<float>>&, cuda::Queue&);

}  // namespace kerngauge::mean3d
