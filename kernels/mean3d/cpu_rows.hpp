// Loops over one row, which most variants on the processor are made of.
#pragma once

#include "kernels/mean3d/window.hpp"

namespace kerngauge::mean3d {

/// It is four vectors of the widest kind.
inline constexpr std::size_t row_block = 64;

/// Vectorised for the instruction set that Highway chooses.
template <class T, class Sum>
struct RowLoops {
  /// sums += weight * voxels
  void (*add_voxels)(const T* voxels, Sum weight, std::span<Sum> sums);
  /// sums += weight * terms
  void (*add_sums)(const Sum* terms, Sum weight, std::span<Sum> sums);
  /// sums[x] += the weights times the terms from x on. A term whose weight is 0 may be NaN.
  void (*correlate)(const Sum* terms, std::span<const Sum> weights, std::span<Sum> sums);
  void (*divide)(const Sum* sums, Divider<T, Sum> divider, std::span<T> means);
  /// One step of a running sum: it adds, divides and takes away.
  void (*slide)(const Sum* entering, const Sum* leaving, Sum* sums, Divider<T, Sum> divider,
                std::span<T> means);

  // These two are for narrow sums alone.
  /// sums = shallower + before + behind
  void (*deepen)(const Sum* shallower, const T* before, const T* behind, std::span<Sum> sums);
  /// Adds all the rows to each of two others, which are aligned. `row_block` divides the length.
  void (*add_to_both)(std::span<const Sum* const> rows, std::size_t length, Sum* one, Sum* other);

  static RowLoops best();
};

/// Turns the sums of an ellipsoid's rows into means.
template <class T, class Sum>
class EllipsoidMeans {
 public:
  EllipsoidMeans(const Filter& filter, const HalfDepths& depths)
      : filter_(filter), depths_(depths) {}

  void write(const Sum* sums, int y, int z, T* means) {
    const auto& [size, radius, source] = filter_;
    const std::pair row_class(class_of(y, size.y, radius.y), class_of(z, size.z, radius.z));
    if (dividers_.empty() || row_class != class_) {
      class_ = row_class;
      dividers_.clear();
      for (const double count : ellipsoid_counts(filter_, depths_, y, z)) {
        dividers_.push_back(Divider<T, Sum>::by(count, true));
      }
    }
    const std::size_t middle = dividers_.size() / 2, alike = filter_.width() - dividers_.size();
    for (std::size_t x = 0; x < middle; ++x) means[x] = dividers_[x](sums[x]);
    loops_.divide(sums + middle, dividers_[middle], {means + middle, alike + 1});
    for (std::size_t x = middle + 1; x < dividers_.size(); ++x) {
      means[x + alike] = dividers_[x](sums[x + alike]);
    }
  }

 private:
  const Filter& filter_;
  const HalfDepths& depths_;
  RowLoops<T, Sum> loops_ = RowLoops<T, Sum>::best();
  std::pair<int, int> class_;
  std::vector<Divider<T, Sum>> dividers_;
};

/// The part `index` of `parts` about equal ones.
inline std::pair<int, int> part_of(int count, std::size_t index, std::size_t parts) {
  const auto bound = [&](std::size_t i) {
    return static_cast<int>(static_cast<std::size_t>(count) * i / parts);
  };
  return {bound(index), bound(index + 1)};
}

}  // namespace kerngauge::mean3d
