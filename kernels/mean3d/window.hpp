// The shapes of the window, in the forms that the variants need.
#pragma once

#include "kernels/mean3d/sums.hpp"

namespace kerngauge::mean3d {

bool in_ellipsoid(const Triple& radius, const Triple& offset);

/// The last offset in x that it has at those in y and z, or -1.
int half_width(const Triple& radius, int dy, int dz);

/// How far an ellipsoid goes in z at each offset in x and y, up to `reach` on each axis.
class HalfDepths {
 public:
  HalfDepths(const Triple& radius, const Triple& reach);

  /// -1 outside the ellipsoid.
  [[nodiscard]] int at(int dx, int dy) const;

 private:
  Triple reach_;
  std::vector<int> depths_;
};

/// Positions along an axis are of one class if the volume cuts their windows alike.
constexpr int classes_along(int size, int radius) { return std::min(size, (2 * radius) + 1); }
constexpr int class_of(int position, int size, int radius) {
  return std::max(std::min(position, radius), position - size + classes_along(size, radius));
}
constexpr int member_of_class(int index, int size, int radius) {
  return index <= radius ? index : index + size - classes_along(size, radius);
}

/// The voxels in the ellipsoids of one row, for each class in x.
std::vector<double> ellipsoid_counts(const Filter& filter, const HalfDepths& depths, int y, int z);

double voxels_in_ellipsoid(const Triple& radius);

/// The same counts for a GPU's threads, each of which has a run of voxels in x: those of a run, for
/// each class in z, in y, and of the runs in a row.
std::vector<std::uint32_t> ellipsoid_run_counts(const Filter& filter, int run);

/// A box's weight on one axis, up to its reach. Every offset beyond finds the same edge voxel.
constexpr int box_weight(int offset, int radius, int reach) {
  const int beyond = radius - reach;
  return 1 + (offset == reach ? beyond : 0) + (offset == -reach ? beyond : 0);
}

/// The general kernel of `convolve`, for the offsets within the filter's reach: z, y, x.
template <class Sum, class P>
std::vector<Sum> kernel_weights(const P& problem) {
  const Triple radius = problem.radius, reach = problem.reach();
  std::vector<Sum> weights;
  weights.reserve(static_cast<std::size_t>(voxels_in_box(reach)));
  for (int dz = -reach.z; dz <= reach.z; ++dz) {
    for (int dy = -reach.y; dy <= reach.y; ++dy) {
      for (int dx = -reach.x; dx <= reach.x; ++dx) {
        const double in_box = 1.0 * box_weight(dx, radius.x, reach.x) *
                              box_weight(dy, radius.y, reach.y) * box_weight(dz, radius.z, reach.z);
        weights.push_back(P::is_box ? static_cast<Sum>(in_box)
                                    : static_cast<Sum>(in_ellipsoid(radius, {dx, dy, dz})));
      }
    }
  }
  return weights;
}

}  // namespace kerngauge::mean3d
