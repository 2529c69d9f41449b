#include "kernels/mean3d/cpu_pyramid_loops.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/mean3d/cpu_pyramid_loops.cpp"
#include <hwy/foreach_target.h>
// It must come second.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kerngauge::mean3d::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Sum>
using Tag = hn::ScalableTag<Sum>;
template <class Sum>
constexpr std::size_t lanes = hn::MaxLanes(Tag<Sum>());
template <class Sum>
using Vector = hn::Vec<Tag<Sum>>;

/// So many vectors share the loop over a list of rows, and its pointers.
template <class Sum>
constexpr std::size_t at_once = std::min<std::size_t>(4, pyramid_group / lanes<Sum>);
template <class Sum>
using Vectors = std::array<Vector<Sum>, at_once<Sum>>;

template <class Sum, class From>
HWY_INLINE Vector<Sum> widened(const From* from) {
  const auto loaded = hn::LoadU(hn::Rebind<From, Tag<Sum>>(), from);
  if constexpr (std::is_same_v<From, Sum>) {
    return loaded;
  } else if constexpr (std::is_integral_v<From>) {
    return hn::PromoteTo(Tag<Sum>(), hn::PromoteTo(hn::Rebind<std::int32_t, Tag<Sum>>(), loaded));
  } else {
    return hn::PromoteTo(Tag<Sum>(), loaded);
  }
}

/// Calls the function with the place of each vector of a group.
template <class Sum>
HWY_INLINE void for_vectors(const auto& function) {
#pragma GCC unroll 4
  for (std::size_t v = 0; v < at_once<Sum>; ++v) function(v, v * lanes<Sum>);
}

template <class Sum>
HWY_INLINE Vectors<Sum> sum_of(std::span<const Sum* const> rows, std::size_t at) {
  Vectors<Sum> sums;
  for_vectors<Sum>([&](std::size_t v, std::size_t) HWY_ATTR { sums[v] = hn::Zero(Tag<Sum>()); });
  for (const Sum* const row : rows)
    for_vectors<Sum>([&](std::size_t v, std::size_t place)
                         HWY_ATTR { sums[v] += widened<Sum>(row + at + place); });
  return sums;
}

template <class From, class Sum>
void add_parts(const Parts<From, Sum>& parts, Sum scale, Columns columns) {
  const auto by = hn::Set(Tag<Sum>(), scale);
  const auto rows = parts.rows;
  Sum* const to = parts.to;
  for (std::size_t at = columns.first; at < columns.first + columns.count;
       at += at_once<Sum> * lanes<Sum>) {
    for_vectors<Sum>([&](std::size_t, std::size_t place) HWY_ATTR {
      const auto pair = [&](std::size_t first) HWY_ATTR {
        return hn::MulAdd(widened<Sum>(rows[first] + at + place), by,
                          widened<Sum>(rows[first + 1] + at + place) * by);
      };
      hn::StoreU(pair(0) + pair(2), Tag<Sum>(), to + at + place);
    });
  }
}

template <class From, class Sum>
void add_windows(const Windows<From, Sum>& windows, Sum scale, Columns columns, Sum* to,
                 std::size_t pitch) {
  const auto by = hn::Set(Tag<Sum>(), scale);
  const auto ends = windows.ends;
  const std::span<const From* const> singles = windows.singles;
  const std::span<const Sum* const> blocks = windows.blocks;
  constexpr std::size_t step = at_once<Sum> * lanes<Sum>;
  for (std::size_t at = columns.first; at < columns.first + columns.count; at += step, to += step) {
    Vectors<Sum> middles = sum_of(blocks, at);
    for (const From* const row : singles) {
      for_vectors<Sum>([&](std::size_t v, std::size_t place) HWY_ATTR {
        middles[v] = hn::MulAdd(widened<Sum>(row + at + place), by, middles[v]);
      });
    }
    for_vectors<Sum>([&](std::size_t v, std::size_t place) HWY_ATTR {
      const auto end = [&](std::size_t index)
                           HWY_ATTR { return widened<Sum>(ends[index] + at + place); };
      const auto from_third = hn::MulAdd(end(2), by, middles[v]),
                 from_second = hn::MulAdd(end(1), by, from_third);
      const auto one_on = end(3) * by, two_on = hn::MulAdd(end(4), by, one_on);
      hn::StoreU(hn::MulAdd(end(0), by, from_second), Tag<Sum>(), to + place);
      hn::StoreU(from_second + one_on, Tag<Sum>(), to + pitch + place);
      hn::StoreU(from_third + two_on, Tag<Sum>(), to + (2 * pitch) + place);
      hn::StoreU(hn::MulAdd(end(5), by, middles[v] + two_on), Tag<Sum>(), to + (3 * pitch) + place);
    });
  }
}

/// The windows from `at` on. The first `longer` combs have a tooth more.
template <std::size_t longer, class Sum>
HWY_INLINE Vectors<Sum> windows_in_x(const Sum* start, std::size_t last,
                                     std::span<const Sum* const> teeth, std::size_t at) {
  Vectors<Sum> sums = sum_of(teeth, at);
  const auto term = [&](std::size_t place) HWY_ATTR { return widened<Sum>(start + at + place); };
#if HWY_TARGET != HWY_SCALAR
  if constexpr (sizeof(Sum) == 4) {
    for_vectors<Sum>([&](std::size_t v, std::size_t place) HWY_ATTR {
      const auto final_tooth = term(place + last);
      const auto comb = last > 0 ? sums[v] + term(place) : sums[v],
                 next = last > 0 ? sums[v] + final_tooth : sums[v];
      const auto long_comb = comb + final_tooth;
      const auto low = longer == 3 ? long_comb : comb,
                 high = longer == 3 ? next + term(place + last + 4) : next;
      sums[v] = (long_comb + hn::CombineShiftRightLanes<3>(Tag<Sum>(), next, comb)) +
                (hn::CombineShiftRightLanes<1>(Tag<Sum>(), high, low) +
                 hn::CombineShiftRightLanes<2>(Tag<Sum>(), high, low));
    });
    return sums;
  }
#endif
  for (std::size_t comb = 0; comb < 4; ++comb) {
    const Vectors<Sum> inner = sum_of(teeth, at + comb);
    for_vectors<Sum>([&](std::size_t v, std::size_t place) HWY_ATTR {
      if (comb > 0) sums[v] += inner[v];
      if (last > 0) sums[v] += term(place + comb);
      if (comb < longer) sums[v] += term(place + comb + last);
    });
  }
  return sums;
}

template <std::size_t longer, class Sum>
void finish_with(const WindowInX<Sum>& window, Sum divisor, Columns columns, Sum* to,
                 const void* coming) {
  const auto by = hn::Set(Tag<Sum>(), divisor);
  const Sum* const start = window.start;
  const std::span<const Sum* const> teeth = window.teeth;
  const std::size_t last = window.length - longer, step = at_once<Sum> * lanes<Sum>;
  for (std::size_t at = columns.first; at < columns.first + columns.count; at += step, to += step) {
    const Vectors<Sum> sums = windows_in_x<longer>(start, last, teeth, at);
    for_vectors<Sum>([&](std::size_t v, std::size_t place) HWY_ATTR {
      if (place * sizeof(Sum) % 64 == 0)
        __builtin_prefetch(static_cast<const Sum*>(coming) + (at - columns.first) + place, 0, 2);
      hn::StoreU(sums[v] / by, Tag<Sum>(), to + place);
    });
  }
}

template <class Sum>
void finish(const WindowInX<Sum>& window, Sum divisor, Columns columns, Sum* to,
            const void* coming) {
  (window.length % 4 == 1 ? finish_with<1, Sum> : finish_with<3, Sum>)(window, divisor, columns, to,
                                                                       coming);
}

template <class From, class Sum>
constexpr PyramidLoops<From, Sum> loops{add_parts<From, Sum>, add_windows<From, Sum>, finish<Sum>};

auto pyramid_loops() {
  return std::tuple(loops<float, float>, loops<U8, double>, loops<U16, double>,
                    loops<float, double>, loops<double, double>);
}

}  // namespace
}  // namespace kerngauge::mean3d::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kerngauge::mean3d {

HWY_EXPORT(pyramid_loops);

template <class From, class Sum>
PyramidLoops<From, Sum> PyramidLoops<From, Sum>::best() {
  return std::get<PyramidLoops>(HWY_DYNAMIC_DISPATCH(pyramid_loops)());
}

template struct PyramidLoops<float, float>;
template struct PyramidLoops<U8, double>;
template struct PyramidLoops<U16, double>;
template struct PyramidLoops<float, double>;
template struct PyramidLoops<double, double>;

}  // namespace kerngauge::mean3d
#endif
