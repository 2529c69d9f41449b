// How `tuned` cuts up a volume on a GPU. The .cl files say what the sizes mean to each kernel.
#pragma once

#include <optional>
#include <utility>

#include "kernels/mean3d/mean3d.hpp"

namespace kerngauge::mean3d {

/// A problem with its type as a value.
struct Task : Filter {
  template <class P>
  explicit Task(const P& problem)
      : Filter(problem), voxel_bytes(sizeof(typename P::Output)), is_box(P::is_box) {}

  int voxel_bytes;
  bool is_box;

  [[nodiscard]] bool is_float() const { return voxel_bytes == 4; }
};

struct Gpu {
  int multiprocessors = 1;
  int largest_block = 1024;
  int shared_bytes = 48 << 10;  ///< For a block. OpenCL has no more on NVIDIA's GPUs.
  /// False for a processor, which is slow to compile and so gets one tiling for all sizes.
  bool fits_each_size = true;
};

struct Tiling {
  int threads = 0;
  int blocks = 1;  ///< At once on a multiprocessor, which limits their registers.
  int piece = 0;   ///< How far along its axis a block marches.
  int run = 0;     ///< A thread's neighbouring voxels in x.
  int width = 0, height = 0;
  int step = 1;   ///< Along its axis: a box's slices, or a line's chunk.
  int turns = 1;  ///< The steps in the unrolled loop.
  int rows = 1;   ///< Of an ellipsoid's runs, for each thread.
  int ahead = 0;  ///< The slices by which the request to the cache leads the reading.
};

constexpr int over(int value, int step) { return (value + step - 1) / step; }

/// The quads in a row of shared memory, an odd number.
constexpr int shared_pitch(int width, int halo, int in_quad) {
  return over(width + (2 * halo), in_quad) | 1;
}

/// A box's sums in y have 16 bits for bytes.
inline int box_in_quad(const Task& task) { return task.voxel_bytes == 1 ? 8 : 4; }

/// The voxels that a box's tile reads on each side, in whole words.
inline int box_halo(const Task& task) {
  const int in_word = 4 / task.voxel_bytes;
  return over(task.radius.x, in_word) * in_word;
}

/// Nothing where the passes along lines are the better way.
std::optional<Tiling> box_tiling(const Task& task, const Gpu& gpu);
/// Nothing if the window outgrows the registers.
std::optional<Tiling> ellipsoid_tiling(const Task& task, const Gpu& gpu);

inline constexpr int most_ellipsoid_rows = 4;

/// For so many lines of that length.
Tiling lines_tiling(const Task& task, std::size_t lines, int length, int reach, int sum_bytes,
                    const Gpu& gpu);
/// For lines along y that are summed in x too. Nothing if a block cannot span the window.
std::optional<Tiling> rows_tiling(const Task& task, const Triple& slab, int sum_bytes,
                                  const Gpu& gpu);

/// Whether a line's window stays in registers.
constexpr bool holds_window(int reach, int sum_bytes) { return reach * sum_bytes <= 160; }

}  // namespace kerngauge::mean3d
