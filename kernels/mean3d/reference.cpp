#include "kernels/mean3d/reference.hpp"

#include <limits>
#include <map>

#include "devices/random.hpp"
#include "kernels/mean3d/window.hpp"

namespace kerngauge::mean3d {
namespace {

/// Sums for `length` neighbouring voxels.
struct Totals {
  explicit Totals(int length) : sum(static_cast<std::size_t>(length)), size(sum), count(sum) {}

  template <class T>
  void add(int first, std::span<const T> values, double times) {
    const auto at = static_cast<std::size_t>(first);
    for (std::size_t i = 0; i < values.size(); ++i) sum[at + i] += times * values[i];
    if constexpr (std::is_floating_point_v<T>) {
      for (std::size_t i = 0; i < values.size(); ++i) size[at + i] += times * std::abs(values[i]);
    }
  }

  std::vector<double> sum, size, count;
};

/// How often a window meets each position, when the edge repeats.
std::map<int, double> visits(int centre, int radius, int size) {
  std::map<int, double> times;
  for (int d = -radius; d <= radius; ++d) ++times[std::clamp(centre + d, 0, size - 1)];
  return times;
}

template <class T>
std::span<const T> part_of_row(const Filter& filter, std::span<const T> voxels, const Triple& from,
                               int end) {
  return voxels.subspan(filter.row_start(from.y, from.z) + static_cast<std::size_t>(from.x),
                        static_cast<std::size_t>(end - from.x));
}

template <class T>
Totals box_totals(const Filter& filter, std::span<const T> voxels, const Triple& from, int length) {
  const auto& [size, radius, source] = filter;
  const int left = std::max(from.x - radius.x, 0);
  const int right = std::min(from.x + length + radius.x, size.x);
  Totals columns(right - left);
  const std::map<int, double> rows = visits(from.y, radius.y, size.y);
  for (const auto& [z, in_z] : visits(from.z, radius.z, size.z)) {
    for (const auto& [y, in_y] : rows) {
      columns.add(0, part_of_row(filter, voxels, {left, y, z}, right), in_z * in_y);
    }
  }
  Totals totals(length);
  for (int i = 0; i < length; ++i) {
    const auto voxel = static_cast<std::size_t>(i);
    for (int dx = -radius.x; dx <= radius.x; ++dx) {
      const auto column =
          static_cast<std::size_t>(std::clamp(from.x + i + dx, 0, size.x - 1) - left);
      totals.sum[voxel] += columns.sum[column];
      totals.size[voxel] += columns.size[column];
    }
    totals.count[voxel] = voxels_in_box(radius);
  }
  return totals;
}

template <class T>
Totals ellipsoid_totals(const Filter& filter, std::span<const T> voxels, const Triple& from,
                        int length) {
  const Triple size = filter.size, reach = filter.reach();
  Totals totals(length);
  for (int dx = -reach.x; dx <= reach.x; ++dx) {
    const int left = std::max(from.x + dx, 0), right = std::min(from.x + length + dx, size.x);
    if (left >= right) continue;
    double rows = 0;
    for (int z = std::max(from.z - reach.z, 0); z <= std::min(from.z + reach.z, size.z - 1); ++z) {
      for (int y = std::max(from.y - reach.y, 0); y <= std::min(from.y + reach.y, size.y - 1);
           ++y) {
        if (!in_ellipsoid(filter.radius, {dx, y - from.y, z - from.z})) continue;
        totals.add(left - dx - from.x, part_of_row(filter, voxels, {left, y, z}, right), 1);
        ++rows;
      }
    }
    for (int x = left; x < right; ++x)
      totals.count[static_cast<std::size_t>(x - dx - from.x)] += rows;
  }
  return totals;
}

}  // namespace

template <class T>
arrays::Array<T> volume(const Filter& filter) {
  if (!filter.source.file.empty()) return arrays::read_stack<T>(filter.source, filter.outputs());
  arrays::Array<T> voxels(filter.outputs());
  for (std::size_t i = 0; i < voxels.size(); ++i) {
    const auto bits = static_cast<std::uint32_t>(random_bits(3, i));
    // A float has all 24 bits, from -0.25 to 0.75.
    voxels[i] = std::is_integral_v<T> ? static_cast<T>(bits)
                                      : static_cast<T>(((bits >> 8U) * 0x1p-24) - 0.25);
  }
  return voxels;
}

template <class T>
std::vector<Expected> reference(const Filter& filter, bool is_box, std::span<const T> voxels,
                                std::span<const std::size_t> indices) {
  constexpr std::size_t longest_run = 1024;
  std::vector<Expected> expected;
  while (expected.size() < indices.size()) {
    const std::span rest = indices.subspan(expected.size());
    const std::size_t x = rest[0] % filter.width(), row = rest[0] / filter.width();
    const std::size_t most = std::min({rest.size(), filter.width() - x, longest_run});
    std::size_t run = 1;
    while (run < most && rest[run] == rest[0] + run) ++run;
    const Triple from{static_cast<int>(x), static_cast<int>(row % filter.height()),
                      static_cast<int>(row / filter.height())};
    const Totals totals =
        (is_box ? box_totals<T> : ellipsoid_totals<T>)(filter, voxels, from, static_cast<int>(run));
    for (std::size_t i = 0; i < run; ++i) {
      const double mean = totals.sum[i] / totals.count[i];
      if constexpr (std::is_integral_v<T>) {
        expected.emplace_back(std::floor(is_box ? mean : mean + 0.5));
      } else {
        expected.emplace_back(mean, totals.size[i] / totals.count[i]);
      }
    }
  }
  return expected;
}

double reference_effort(const Filter& filter, bool is_box) {
  const Triple reach = filter.reach();
  // The factor is for its clamps.
  if (is_box) return voxels_in_box({0, reach.y, reach.z}) + (4 * voxels_in_box({filter.radius.x}));
  return voxels_in_box(reach) / 2;
}

template arrays::Array<U8> volume(const Filter&);
template arrays::Array<U16> volume(const Filter&);
template arrays::Array<float> volume(const Filter&);
template std::vector<Expected> reference(const Filter&, bool, std::span<const U8>,
                                         std::span<const std::size_t>);
template std::vector<Expected> reference(const Filter&, bool, std::span<const U16>,
                                         std::span<const std::size_t>);
template std::vector<Expected> reference(const Filter&, bool, std::span<const float>,
                                         std::span<const std::size_t>);

}  // namespace kerngauge::mean3d
