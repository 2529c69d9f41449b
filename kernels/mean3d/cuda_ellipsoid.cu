#include "kernels/mean3d/cuda_ellipsoid.cuh"
#include "kernels/mean3d/cuda_sphere.cuh"

namespace kerngauge::mean3d {
namespace {

/// For smaller ones, the kernel for any radii is quick enough.
constexpr int smallest_sphere = 3;

template <class T, int radius = smallest_sphere>
Steps sphere(const Job<Ellipsoid<T>>& job, cuda::Queue& queue) {
  if constexpr (radius < largest_marched_radius) {
    if (job.problem.radius.x > radius) return sphere<T, radius + 1>(job, queue);
  }
  return ellipsoid_steps(job, queue, marcher<SphereKernel<T, radius>>(), radius);
}

template <class T, int most>
Steps up_to(const Job<Ellipsoid<T>>& job, cuda::Queue& queue) {
  return ellipsoid_steps(job, queue, marcher<EllipsoidKernel<T, most>>(), most);
}

}  // namespace

template <class T>
Steps marching(const Job<Ellipsoid<T>>& job, cuda::Queue& queue) {
  const int most = job.problem.radius.largest();
  if (most >= smallest_sphere && job.problem.radius == Triple{most, most, most}) {
    return sphere(job, queue);
  }
  if (most <= 4) return up_to<T, 4>(job, queue);
  return most <= 7 ? up_to<T, 7>(job, queue) : up_to<T, largest_marched_radius>(job, queue);
}

template Steps marching(const Job<Ellipsoid<U8>>&, cuda::Queue&);
template Steps marching(const Job<Ellipsoid<U16>>&, cuda::Queue&);
template Steps marching(const Job<Ellipsoid<float>>&, cuda::Queue&);

}  // namespace kerngauge::mean3d
