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

/// The same classes for a GPU's threads, each of which has a run of voxels in x.
struct RunClasses {
  Triple size, radius;
  int run;

  [[nodiscard]] constexpr int runs() const { return (size.x + run - 1) / run; }
  /// The last run may be short, and so the one before it nearer to the edge.
  [[nodiscard]] constexpr int radius_in_runs() const { return ((radius.x + run - 1) / run) + 1; }
  [[nodiscard]] constexpr int in_x() const { return classes_along(runs(), radius_in_runs()); }
  [[nodiscard]] constexpr int in_y() const { return classes_along(size.y, radius.y); }
  [[nodiscard]] constexpr int first_divider(const Triple& at) const {
    const int row = (class_of(at.z, size.z, radius.z) * in_y()) + class_of(at.y, size.y, radius.y);
    return ((row * in_x()) + class_of(at.x / run, runs(), radius_in_runs())) * run;
  }
};

/// A run of them for each of the RunClasses.
template <class T>
std::vector<Divider<T>> ellipsoid_dividers(const Filter& filter, int run) {
  const Triple size = filter.size, radius = filter.radius;
  const RunClasses classes{size, radius, run};
  const HalfDepths depths(radius, filter.reach());
  std::vector<Divider<T>> dividers;
  for (int row = 0; row < classes_along(size.z, radius.z) * classes.in_y(); ++row) {
    const std::vector<double> counts =
        ellipsoid_counts(filter, depths, member_of_class(row % classes.in_y(), size.y, radius.y),
                         member_of_class(row / classes.in_y(), size.z, radius.z));
    for (int i = 0; i < classes.in_x() * run; ++i) {
      const int x =
          (member_of_class(i / run, classes.runs(), classes.radius_in_runs()) * run) + (i % run);
      const int index = class_of(std::min(x, size.x - 1), size.x, radius.x);
      dividers.push_back(Divider<T>::by(counts[static_cast<std::size_t>(index)], true));
    }
  }
  return dividers;
}

template <class T>
Divider<T> whole_ellipsoid_divider(const Triple& radius) {
  const Filter just_room{{(2 * radius.x) + 1, (2 * radius.y) + 1, (2 * radius.z) + 1}, radius};
  const auto counts = ellipsoid_counts(just_room, HalfDepths(radius, radius), radius.y, radius.z);
  return Divider<T>::by(counts[counts.size() / 2], true);
}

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
