// The inner loops of `pyramid_box`. They take a pointer for each row of terms, and work on whole
// pairs of vectors.
#pragma once

#include <array>

#include "kernels/mean3d/sums.hpp"

namespace kerngauge::mean3d {

/// The windows that are made at a time in z and in y, and the terms in a block of the next level.
inline constexpr int pyramid_step = 4;

/// The rows of a sum: single ones, which are scaled, and those that are sums already.
template <class From, class Sum>
struct Terms {
  std::vector<const From*> singles;
  std::vector<const Sum*> blocks;
  Sum scale = 1;
};

/// Windows that follow each other share their middle. Each has three of these rows too.
template <class From>
using WindowEnds = std::array<const From*, 2 * (pyramid_step - 1)>;

template <class From, class Sum>
struct PyramidLoops {
  std::size_t at_once;
  void (*add_up)(const Terms<From, Sum>& terms, std::size_t count, Sum* to);
  /// Of the terms from `first` on. The four windows' sums are `pitch` apart.
  void (*four_windows)(const WindowEnds<From>& ends, const Terms<From, Sum>& middle,
                       std::size_t first, std::size_t count, Sum* to, std::size_t pitch);
  /// Of the blocks alone, each from `first` on.
  void (*add_and_divide)(const Terms<From, Sum>& terms, std::size_t first, std::size_t count,
                         Sum divisor, Sum* to);

  /// In the instruction set that Highway chooses.
  static PyramidLoops best();
};

}  // namespace kerngauge::mean3d
