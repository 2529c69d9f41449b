// The types that voxels are summed in, and how a sum becomes a mean. CUDA kernels use it too.
#pragma once

#include <bit>
#include <cmath>
#include <limits>
#include <optional>

#include "kernels/mean3d/mean3d.hpp"

namespace kerngauge::mean3d {

/// The 32-bit sum. Windows that outgrow it are summed in doubles.
template <class T>
using Narrow = std::conditional_t<std::is_integral_v<T>, std::uint32_t, float>;

/// A float is scaled down before it is summed, so that a window of the largest ones stays finite.
inline constexpr float float_headroom = 32768;
/// `tuned` scales by the window's own size up to this. More would cost the smallest floats
/// precision.
inline constexpr double most_float_headroom = 0x1p22;

template <class T>
constexpr bool fits_narrow(const Triple& radius) {
  if constexpr (std::is_integral_v<T>) {
    return voxels_in_box(radius) * (std::numeric_limits<T>::max() + 1.0) <= 0x1p31;
  }
  // Within the headroom, and with no chain of additions long enough to round by 1e-5.
  return radius.largest() <= 15;
}

/// A box counts the repeats of its edge, but an ellipsoid has only what the volume holds.
template <class P>
bool has_narrow_sums(const P& problem) {
  return fits_narrow<typename P::Output>(P::is_box ? problem.radius : problem.reach());
}

/// Calls the function with a zero of the type that the problem's sums need.
template <class P>
auto with_sum_type(const P& problem, const auto& function) {
  return has_narrow_sums(problem) ? function(Narrow<typename P::Output>{}) : function(double{});
}

template <class Sum, class From>
constexpr Sum as_term(From value) {
  if constexpr (std::is_same_v<Sum, float>) return value * (1 / float_headroom);
  return static_cast<Sum>(value);
}

/// Divides by a count of voxels. With `rounds`, an integer's half goes up; without, it truncates.
template <class T, class Sum = Narrow<T>>
struct Divider {
  double count, half;

  static constexpr Divider by(double count, bool rounds) {
    return {count, std::is_integral_v<T> && rounds ? count / 2 : 0};
  }
  constexpr T operator()(double sum) const { return static_cast<T>((sum + half) / count); }
};

/// The multiplier is rounded down and the sum is raised by one, which is exact below 2^31.
template <class T>
struct Divider<T, std::uint32_t> {
  std::uint32_t multiplier, shift, bias;

  static constexpr Divider by(double count, bool rounds) {
    const auto whole = static_cast<std::uint32_t>(count);
    std::uint32_t shift = 0;
    while (whole >> shift > 1) ++shift;
    return {static_cast<std::uint32_t>(((std::uint64_t{1} << (32 + shift)) - 1) / whole), shift,
            1 + (rounds ? whole / 2 : 0)};
  }
  constexpr T operator()(std::uint32_t sum) const {
    const auto high = static_cast<std::uint32_t>((std::uint64_t{sum + bias} * multiplier) >> 32U);
    return static_cast<T>(high >> shift);
  }
};

template <>
struct Divider<float, float> {
  float count;

  static constexpr Divider by(double count, bool /*rounds*/) { return {static_cast<float>(count)}; }
  constexpr float operator()(float sum) const { return sum / count * float_headroom; }
};

/// Divides as a product and a shift do, with the factor 2^shift over the count, rounded up.
struct Multiplier {
  std::uint32_t factor;
  int shift;

  static constexpr Multiplier with_shift(std::uint64_t count, int shift) {
    return {static_cast<std::uint32_t>(divide_up(std::uint64_t{1} << shift, count)), shift};
  }
  /// With the least shift from 32 up that is exact. The count is above 1, and the sums below 2^31.
  static constexpr Multiplier truncating(std::uint64_t count, std::uint64_t largest_sum) {
    for (int shift = 32;; ++shift) {
      const Multiplier tried = with_shift(count, shift);
      const std::uint64_t power = std::uint64_t{1} << shift;
      if (((tried.factor * count) - power) * largest_sum < power) return tried;
    }
  }
  /// One for all counts from `least` to `most`, if there is any. With half of 2^shift added to the
  /// product, a mean's half then rounds up.
  static constexpr std::optional<int> shift_for_rounding(std::uint64_t least, std::uint64_t most,
                                                         std::uint64_t largest_voxel) {
    const auto needed = static_cast<int>(std::bit_width(2 * most * most * largest_voxel));
    const int shift = std::max(needed, least > 1 ? 32 : 31);
    if (divide_up(std::uint64_t{1} << shift, least) >> 32U != 0) return std::nullopt;
    return shift;
  }
};

/// 1 / count, rounded up, if the whole part of its exact product with each sum is their quotient.
inline std::optional<float> truncating_inverse(std::uint64_t count, std::uint64_t largest_sum) {
  if (largest_sum >= 1U << 23U) return std::nullopt;
  const float nearest = 1 / static_cast<float>(count);
  return static_cast<double>(nearest) * static_cast<double>(count) < 1
             ? std::nextafter(nearest, 2.0F)
             : nearest;
}

template <class T, class Sum = Narrow<T>>
Divider<T, Sum> box_divider(const Filter& filter) {
  return Divider<T, Sum>::by(voxels_in_box(filter.radius), false);
}

}  // namespace kerngauge::mean3d
