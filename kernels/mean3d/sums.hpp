// The types that voxels are summed in, and how a sum becomes a mean. CUDA kernels use it too.
#pragma once

#include <cmath>
#include <limits>

#include "kernels/mean3d/mean3d.hpp"

namespace kerngauge::mean3d {

/// The 32-bit sum. Windows that outgrow it are summed in doubles.
template <class T>
using Narrow = std::conditional_t<std::is_integral_v<T>, std::uint32_t, float>;

/// A float is scaled down before it is summed, so that a window of the largest ones stays finite.
inline constexpr float float_headroom = 32768;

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
struct alignas(16) Divider<T, std::uint32_t> {
  std::uint32_t multiplier, shift, bias;

  static constexpr Divider by(double count, bool rounds) {
    const auto whole = static_cast<std::uint32_t>(count);
    std::uint32_t shift = 0;
    while (whole >> shift > 1) ++shift;
    return {static_cast<std::uint32_t>(((std::uint64_t{1} << (32 + shift)) - 1) / whole), shift,
            1 + (rounds ? whole / 2 : 0)};
  }
  constexpr T operator()(std::uint32_t sum) const {
#ifdef __CUDA_ARCH__
    const std::uint32_t high = __umulhi(sum + bias, multiplier);
#else
    const auto high = static_cast<std::uint32_t>((std::uint64_t{sum + bias} * multiplier) >> 32U);
#endif
    return static_cast<T>(high >> shift);
  }
};

template <>
struct alignas(16) Divider<float, float> {
  float count, inverse;

  static constexpr Divider by(double count, bool /*rounds*/) {
    return {static_cast<float>(count), static_cast<float>(1 / count)};
  }
  constexpr float operator()(float sum) const {
#ifdef __CUDA_ARCH__
    // The remainder makes the quotient as good as a division's, so that a constant region stays
    // constant. It is NaN for an infinite sum, and fminf drops that.
    const float estimate = sum * inverse;
    const float remainder = fminf(fmaf(-estimate, count, sum), 0x1p127F);
    return fmaf(remainder, inverse, estimate) * float_headroom;
#else
    return sum / count * float_headroom;
#endif
  }
};

template <class T, class Sum = Narrow<T>>
Divider<T, Sum> box_divider(const Filter& filter) {
  return Divider<T, Sum>::by(voxels_in_box(filter.radius), false);
}

}  // namespace kerngauge::mean3d
