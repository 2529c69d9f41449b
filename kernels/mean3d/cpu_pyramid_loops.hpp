// The inner loops of `pyramid_box`. They take a pointer for each row of terms, and work on whole
// groups of vectors.
#pragma once

#include <array>

#include "kernels/mean3d/sums.hpp"

namespace kerngauge::mean3d {

/// The windows that are made at a time in z and in y, and the parts of a block.
inline constexpr int pyramid_step = 4;
/// The terms in a group of vectors.
inline constexpr std::size_t pyramid_group = 32;

/// Of each row, so many terms from `first` on.
struct Columns {
  std::size_t first, count;
};

/// A sum of four rows.
template <class From, class Sum>
struct Parts {
  std::array<const From*, pyramid_step> rows;
  Sum* to;
};

/// Four windows that follow each other share their middle, and each has three of the six ends.
template <class From, class Sum>
struct Windows {
  std::array<const From*, 2 * std::size_t{pyramid_step - 1}> ends;
  std::vector<const From*> singles;
  std::vector<const Sum*> blocks;
};

/// A load that is not aligned costs two. So every fourth term is summed first, and four such combs
/// side by side make a window. The shifts among those are within a block of a vector.
template <class Sum>
struct WindowInX {
  const Sum* start;
  std::size_t length;  ///< Odd.
  std::vector<const Sum*>
      teeth;  ///< They sum to every fourth term from 4 to before the last whole four.
};

/// Terms of the type `From` are multiplied by `scale`.
template <class From, class Sum>
struct PyramidLoops {
  void (*add_parts)(const Parts<From, Sum>& parts, Sum scale, Columns columns);
  /// Their sums are `pitch` apart.
  void (*add_windows)(const Windows<From, Sum>& windows, Sum scale, Columns columns, Sum* to,
                      std::size_t pitch);
  /// Memory would idle meanwhile, so the cache is asked for as much of the output that is `coming`.
  void (*finish)(const WindowInX<Sum>& window, Sum divisor, Columns columns, Sum* to,
                 const void* coming);

  /// In the instruction set that Highway chooses.
  static PyramidLoops best();
};

}  // namespace kerngauge::mean3d
