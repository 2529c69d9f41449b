#include "kernels/mean3d/window.hpp"

namespace kerngauge::mean3d {

// ImageJ's rounding is kept, since it leaves out a few voxels on the surface, as at radius 23.
bool in_ellipsoid(const Triple& radius, const Triple& offset) {
  const auto share = [](int distance, int limit) {
    if (limit == 0) return distance == 0 ? 0.0 : 2.0;
    // Volatile keeps it out of a fused multiply-add, which Java does not have.
    const volatile double product = distance * distance * (1.0 / (limit * limit));
    return double{product};
  };
  return share(offset.x, radius.x) + share(offset.y, radius.y) + share(offset.z, radius.z) <= 1;
}

int half_width(const Triple& radius, int dy, int dz) {
  int width = radius.x;
  while (width >= 0 && !in_ellipsoid(radius, {width, dy, dz})) --width;
  return width;
}

HalfDepths::HalfDepths(const Triple& radius, const Triple& reach) : reach_(reach) {
  for (int dy = 0; dy <= reach.y; ++dy) {
    int depth = reach.z;
    for (int dx = 0; dx <= reach.x; ++dx) {
      while (depth >= 0 && !in_ellipsoid(radius, {dx, dy, depth})) --depth;
      depths_.push_back(depth);
    }
  }
}

int HalfDepths::at(int dx, int dy) const {
  if (std::abs(dx) > reach_.x || std::abs(dy) > reach_.y) return -1;
  const int index = (std::abs(dy) * (reach_.x + 1)) + std::abs(dx);
  return depths_[static_cast<std::size_t>(index)];
}

std::vector<double> ellipsoid_counts(const Filter& filter, const HalfDepths& depths, int y, int z) {
  const Triple size = filter.size, reach = filter.reach();
  // Entry d has the voxels at the offsets 0 to d in x.
  std::vector<double> up_to;
  double voxels = 0;
  for (int dx = 0; dx <= reach.x; ++dx) {
    for (int dy = -std::min(reach.y, y); dy <= std::min(reach.y, size.y - 1 - y); ++dy) {
      const int depth = depths.at(dx, dy);
      if (depth >= 0) voxels += 1 + std::min(depth, z) + std::min(depth, size.z - 1 - z);
    }
    up_to.push_back(voxels);
  }
  const auto within = [&](int room) {
    return up_to[static_cast<std::size_t>(std::min(room, reach.x))];
  };
  std::vector<double> counts;
  for (int index = 0; index < classes_along(size.x, filter.radius.x); ++index) {
    const int x = member_of_class(index, size.x, filter.radius.x);
    counts.push_back(within(x) + within(size.x - 1 - x) - within(0));
  }
  return counts;
}

double voxels_in_ellipsoid(const Triple& radius) {
  const Filter just_room{{(2 * radius.x) + 1, (2 * radius.y) + 1, (2 * radius.z) + 1}, radius};
  const auto counts = ellipsoid_counts(just_room, HalfDepths(radius, radius), radius.y, radius.z);
  return counts[counts.size() / 2];
}

std::vector<std::uint32_t> ellipsoid_run_counts(const Filter& filter, int run) {
  const Triple size = filter.size, radius = filter.radius;
  // The last run may be short, and so the one before it nearer to the edge.
  const int runs = (size.x + run - 1) / run, radius_in_runs = ((radius.x + run - 1) / run) + 1;
  const int in_y = classes_along(size.y, radius.y);
  const HalfDepths depths(radius, filter.reach());
  std::vector<std::uint32_t> table;
  for (int row = 0; row < classes_along(size.z, radius.z) * in_y; ++row) {
    const std::vector<double> counts =
        ellipsoid_counts(filter, depths, member_of_class(row % in_y, size.y, radius.y),
                         member_of_class(row / in_y, size.z, radius.z));
    for (int i = 0; i < classes_along(runs, radius_in_runs) * run; ++i) {
      const int x = (member_of_class(i / run, runs, radius_in_runs) * run) + (i % run);
      const int index = class_of(std::min(x, size.x - 1), size.x, radius.x);
      table.push_back(static_cast<std::uint32_t>(counts[static_cast<std::size_t>(index)]));
    }
  }
  return table;
}

}  // namespace kerngauge::mean3d
