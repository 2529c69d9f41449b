// How `tuned` cuts up a volume on a GPU. CUDA and OpenCL have the same kernels and share this.
#pragma once

#include "kernels/mean3d/mean3d.hpp"

namespace kerngauge::mean3d {

/// The kernels keep 2 x radius partial sums for each voxel in registers, which bounds the radius.
inline constexpr int largest_marched_radius = 10;

/// A block owns a tile of each slice, and marches through z.
struct Tiling {
  int width, height;
  int run, rows = 1;  ///< A thread's voxels: so many neighbours in x, in so many rows.
  int strip = 0;      ///< Box: the rows that one thread sums in y.
  int ahead = 0;      ///< The slices by which the request to the cache leads the reading.
  int blocks = 1;     ///< At once on a multiprocessor, which limits their registers.
  int halo = 0;       ///< Threads on each side of the tile that only read.

  [[nodiscard]] constexpr int threads() const {
    return (width + (2 * halo)) / run * (height / rows);
  }
};

// These were the fastest of those tried on an H200.
constexpr Tiling box_tiling(std::size_t voxel_bytes, int radius) {
  if (radius <= 3) {
    if (voxel_bytes == 1)
      return {.width = 128, .height = 8, .run = 8, .strip = 8, .ahead = 4, .blocks = 4};
    if (voxel_bytes == 2)
      return {.width = 64, .height = 16, .run = 8, .strip = 16, .ahead = 6, .blocks = 4};
    return {.width = 128, .height = 32, .run = 4, .rows = 2, .strip = 32, .ahead = 4};
  }
  if (voxel_bytes == 4) return {.width = 64, .height = 32, .run = 4, .rows = 2, .strip = 32};
  return {.width = 64, .height = 16, .run = 8, .strip = voxel_bytes == 1 ? 8 : 16, .blocks = 2};
}

/// For a kernel that is compiled for its radii.
constexpr Tiling ellipsoid_tiling(std::size_t voxel_bytes, int radius) {
  if (radius <= 4 && voxel_bytes < 4) {
    return {.width = 128, .height = 8, .run = 8, .ahead = 2, .blocks = radius <= 3 ? 4 : 3};
  }
  const int blocks = radius <= 7 ? 3 : 2;
  return {.width = 128, .height = 4, .run = 4, .ahead = 2, .blocks = radius <= 5 ? 4 : blocks};
}

/// For the kernel that takes its radii at run time.
constexpr Tiling any_ellipsoid_tiling(int radius) {
  const int blocks = radius <= 7 ? 4 : 3;
  return {.width = 128 - (2 * radius),
          .height = 4,
          .run = 1,
          .rows = 4,
          .ahead = 2,
          .blocks = radius <= 4 ? 6 : blocks,
          .halo = radius};
}

/// The shared memory of a block of the box's kernel.
constexpr std::size_t box_tile_bytes(const Tiling& tiling, int radius_x) {
  const int sums = 2 * ((tiling.height + tiling.strip - 1) / tiling.strip * tiling.strip) *
                   (tiling.width + ((radius_x + 3) / 4 * 8) + (tiling.run == 8 ? 4 : 0));
  return 4 * static_cast<std::size_t>(sums);
}

/// Where a volume lies in a buffer, in voxels.
struct Placement {
  std::size_t start, pitch, rows;  ///< `rows` are those from one slice to the next.
  std::size_t voxels;              ///< In the whole buffer.

  bool operator==(const Placement&) const = default;
};

struct Placements {
  Placement input, output;
};

inline Placement dense_placement(const Filter& filter) {
  return {0, filter.width(), filter.height(), filter.outputs()};
}
inline Placements dense_placements(const Filter& filter) {
  return {dense_placement(filter), dense_placement(filter)};
}

/// Rows start on a whole vector. An ellipsoid's input also has zeros between its rows and between
/// its slices, so that the kernel needs no tests in x or y.
template <class P>
Placements marching_placements(const P& problem) {
  constexpr std::size_t vector = 8;
  const std::size_t aligned = round_up(problem.width(), vector);
  const Placement output{0, aligned, problem.height(),
                         aligned * problem.height() * problem.depth()};
  if (P::is_box) return {output, output};
  const auto border = static_cast<std::size_t>(problem.radius.y);
  const std::size_t pitch =
      round_up(problem.width() + static_cast<std::size_t>(problem.radius.x), vector);
  const std::size_t rows = problem.height() + border;
  // Whole vectors and whole groups of rows are loaded, and some reach past the border.
  const std::size_t spare = 16 * pitch;
  return {{spare, pitch, rows, (rows * problem.depth() * pitch) + (2 * spare)}, output};
}

/// Whether the marching kernels take it. They count rows, and bytes in a slice, in an int.
template <class P>
bool can_march(const P& problem) {
  const auto [input, output] = marching_placements(problem);
  const std::size_t padding = input.voxels + output.voxels - (2 * problem.outputs());
  return problem.radius.largest() <= largest_marched_radius &&
         padding <= std::max<std::size_t>(problem.outputs() / 2, 1U << 20U) &&
         input.rows * problem.depth() < largest_extent &&
         input.start + (input.rows * input.pitch) < largest_extent / sizeof(float);
}

struct Grid {
  int columns, tiles;  ///< Tiles across a slice, and in all of it.
  int pieces, slices;  ///< In z, and the slices of each.
};

/// More pieces fill the device, but each reads `overlap` slices that are its neighbours'.
inline Grid grid_for(const Filter& filter, const Tiling& tiling, int overlap,
                     std::size_t blocks_at_once) {
  const std::size_t columns = divide_up(filter.width(), static_cast<std::size_t>(tiling.width));
  const std::size_t tiles =
      columns * divide_up(filter.height(), static_cast<std::size_t>(tiling.height));
  const auto steps = [&](std::size_t slices) {
    constexpr std::size_t start_up = 4;
    return divide_up(tiles * divide_up(filter.depth(), slices), blocks_at_once) *
           (slices + static_cast<std::size_t>(overlap) + start_up);
  };
  std::size_t best = filter.depth();
  for (std::size_t pieces = 2; pieces <= std::min(filter.depth(), 4 * blocks_at_once); ++pieces) {
    const std::size_t slices = divide_up(filter.depth(), pieces);
    if (steps(slices) < steps(best)) best = slices;
  }
  return {static_cast<int>(columns), static_cast<int>(tiles),
          static_cast<int>(divide_up(filter.depth(), best)), static_cast<int>(best)};
}

/// The slices that the three passes take at a time when they stand in for the marching kernel, so
/// that their two buffers of sums stay within an eighth of input and output.
template <class T, class Sum>
std::size_t lean_slab(const Filter& filter) {
  return std::max<std::size_t>(1, filter.depth() * sizeof(T) / (8 * sizeof(Sum)));
}

inline Steps as_stand_in(Steps steps) {
  steps.notes["caveat"] =
      "tuned's own kernel does not take this radius, this shape of volume or this device, so it "
      "ran "
      "separable for a box, or convolve for an ellipsoid";
  return steps;
}

}  // namespace kerngauge::mean3d
