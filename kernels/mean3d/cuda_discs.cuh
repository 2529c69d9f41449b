// What the ellipsoid's two kernels share. Disc d is its cut at d slices from the centre. A slice's
// discs go to the slices around it, which gather their sums in registers.
#pragma once

#include "kernels/mean3d/cuda_march.cuh"
#include "kernels/mean3d/window.hpp"

namespace kerngauge::mean3d {

template <class T>
struct EllipsoidTables {
  /// For each disc, in four bits each: its half-width, and its half-height at each offset in x.
  const std::uint64_t* outlines;
  const Divider<T>* dividers;  ///< From `ellipsoid_dividers`.
  Divider<T> whole;            ///< Where the volume cuts nothing off.
};

/// Adding it costs nothing, which a float's positive zero would.
template <class Sum>
inline constexpr Sum nothing = static_cast<Sum>(-0.0F);

/// Below 2^24, an integer's bits are those of a float that is that many of the smallest denormal,
/// so a float addition is exact. It has a pipe of its own, and the integer pipes are full.
template <bool small, class Sum>
__device__ __forceinline__ Sum plus(Sum a, Sum b) {
  if constexpr (small && std::is_integral_v<Sum>) {
    Sum sum = 0;
    asm("add.rn.f32 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
    return sum;
  } else {
    return a + b;
  }
}

/// Takes a slice's discs for `count` voxels, and finishes those of the slice `most` before it.
template <class T, int most, int count>
class Gathering {
 public:
  using Sum = Narrow<T>;
  using Discs = Sum[most + 1][count];

  __device__ __forceinline__ void advance(Discs& discs, Sum (&finished)[count]) {
    // A sphere of radius 3 has 123 voxels, and one of 10 has 4169.
    constexpr bool small = sizeof(T) == 1 || most <= 3;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      finished[i] = pending_[0][i] + discs[most][i];
      settle(finished[i]);
#pragma unroll
      for (int k = 1; k <= 2 * most; ++k) {
        const Sum disc = discs[abs(k - most)][i];
        pending_[k - 1][i] = k < 2 * most ? plus<small>(pending_[k][i], disc) : disc;
        settle(pending_[k - 1][i]);
      }
    }
  }

 private:
  Sum pending_[2 * most][count] = {};  // Entry k is finished k + 1 steps on.
};

template <class T>
Steps ellipsoid_steps(const Job<Ellipsoid<T>>& job, cuda::Queue& queue,
                      const Marcher<T, EllipsoidTables<T>>& kernel, int most) {
  const Triple radius = job.problem.radius;
  std::vector<std::uint64_t> outlines;
  for (int dz = 0; dz <= radius.z; ++dz) {
    std::uint64_t& outline = outlines.emplace_back();
    const int width = half_width(radius, 0, dz);
    for (int dx = width; dx >= 0; --dx) {
      int height = radius.y;
      while (half_width(radius, height, dz) < dx) --height;
      outline = (outline << 4U) | static_cast<unsigned>(height);
    }
    outline = (outline << 4U) | static_cast<unsigned>(width);
  }
  const auto held_outlines = on_device(outlines, queue);
  const auto dividers = on_device(ellipsoid_dividers<T>(job.problem, kernel.tiling.run), queue);
  Steps steps = march_steps(
      job.problem, Volumes<T>(job, queue, marching_placements(job.problem)), queue, kernel,
      radius.z + most, {held_outlines.get(), dividers.get(), whole_ellipsoid_divider<T>(radius)});
  steps.launch = [launch = steps.launch, kept = std::pair(held_outlines, dividers)] { launch(); };
  return steps;
}

}  // namespace kerngauge::mean3d
