// The inner loops of `running_box`. A 32-bit lane holds a word of 2 or 4 voxels, and a row of sums
// is kept as that many phases: phase p has the sums of the voxels at p, p + phases, and so on. No
// shuffle is then needed but in the running sum in x, and there once for a whole vector of words.
#pragma once

#include <array>

#include "kernels/mean3d/sums.hpp"

namespace kerngauge::mean3d {

template <class T>
struct RunningRow {
  static constexpr std::size_t phases = 4 / sizeof(T);

  std::size_t words;  ///< Of the row, in whole vectors.
  std::size_t
      margin;         ///< The words before and after each phase of the sums in y, in whole vectors.
  std::size_t pitch;  ///< From one such phase to the next.
  int width, reach, radius;
  /// Where the terms are that enter and leave the window of each of a word's voxels.
  std::array<std::ptrdiff_t, phases> entering, leaving;
  std::uint32_t count;
  Divider<T> divider;
  /// 0 if a window's sum fits 31 bits. Otherwise the low bits without which it does.
  int dropped;

  [[nodiscard]] std::ptrdiff_t place_of(int x) const {
    const auto shifted = static_cast<std::size_t>(x + static_cast<std::ptrdiff_t>(margin * phases));
    return static_cast<std::ptrdiff_t>((shifted % phases * pitch) + (shifted / phases) - margin);
  }
};

/// Sums in z have a vector of each phase in turn. Sums in y are given by that of their first voxel.
template <class T>
struct RunningLoops {
  using Row = RunningRow<T>;
  using Sum = std::uint32_t;

  std::size_t lanes;
  /// in_z += times * voxels
  void (*start_in_z)(const Row& row, const T* voxels, Sum times, Sum* in_z);
  /// Moves the sums in z on by a slice, and adds them so many times to the sums in y.
  void (*start_in_y)(const Row& row, const T* entering, const T* leaving, Sum* in_z, Sum times,
                     Sum* in_y);
  /// The same for the row that enters the window in y. `next` gets the sums in y, and their
  /// margins.
  void (*move_on)(const Row& row, const T* entering, const T* leaving, Sum* in_z,
                  const Sum* leaving_in_z, const Sum* in_y, Sum* next);
  /// Sums in x and divides. It writes whole vectors.
  void (*finish)(const Row& row, const Sum* in_y, T* means);

  /// In the instruction set that Highway chooses.
  static RunningLoops best();
};

}  // namespace kerngauge::mean3d
