// The inner loops of the box on the processor. Each of z, y and x is the same step: a few windows
// that overlap share their middle. Nothing is subtracted and nothing is carried over, so it suits
// floats and any radius.
//
// A 32-bit lane holds a word of 1, 2 or 4 voxels, and a row of sums is kept as that many phases:
// phase p has the sums of the voxels at p, p + phases, and so on. No shuffle is then needed.
#pragma once

#include "kernels/mean3d/sums.hpp"

namespace kerngauge::mean3d {

/// The windows that are made at a time in z and in y.
inline constexpr std::size_t box_slices = 4, box_rows = 4;

/// Each takes a pointer for every term of its windows, and works on whole vectors of words.
template <class T>
struct BoxLoops {
  using Sum = Narrow<T>;

  std::size_t lanes;
  /// `to` gets `words` sums for each phase of each slice.
  void (*sum_in_z)(std::span<const T* const> slices, std::size_t words, Sum* to);
  /// Of one phase, which starts at `first` in each row. The rows of `to` are `pitch` apart.
  void (*sum_in_y)(std::span<const Sum* const> rows, std::size_t first, std::size_t words, Sum* to,
                   std::size_t pitch);
  /// The windows of a word's voxels are made at a time. It divides them too.
  void (*finish_in_x)(std::span<const Sum* const> columns, std::size_t first, std::size_t words,
                      Divider<T> divider, T* means);

  /// In the instruction set that Highway chooses.
  static BoxLoops best();
};

}  // namespace kerngauge::mean3d
