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

/// A pointer is then loaded half as often.
template <class Sum>
struct Pair {
  Vector<Sum> low, high;

  template <class From>
  HWY_INLINE static Vector<Sum> widened(const From* from) {
    const auto loaded = hn::LoadU(hn::Rebind<From, Tag<Sum>>(), from);
    if constexpr (std::is_same_v<From, Sum>) {
      return loaded;
    } else if constexpr (std::is_integral_v<From>) {
      return hn::PromoteTo(Tag<Sum>(), hn::PromoteTo(hn::Rebind<std::int32_t, Tag<Sum>>(), loaded));
    } else {
      return hn::PromoteTo(Tag<Sum>(), loaded);
    }
  }
  HWY_INLINE static Pair zero() { return {hn::Zero(Tag<Sum>()), hn::Zero(Tag<Sum>())}; }

  HWY_INLINE Pair operator+(const Pair& other) const {
    return {low + other.low, high + other.high};
  }
  [[nodiscard]] HWY_INLINE Pair plus(const Sum* from) const {
    return *this + Pair{widened(from), widened(from + lanes<Sum>)};
  }
  template <class From>
  [[nodiscard]] HWY_INLINE Pair plus(const From* from, Vector<Sum> scale) const {
    return {hn::MulAdd(widened(from), scale, low),
            hn::MulAdd(widened(from + lanes<Sum>), scale, high)};
  }
  HWY_INLINE void store(Sum* to) const {
    hn::StoreU(low, Tag<Sum>(), to);
    hn::StoreU(high, Tag<Sum>(), to + lanes<Sum>);
  }
};

/// What of `Terms` the loops keep in registers.
template <class From, class Sum>
struct Rows {
  std::span<const From* const> singles;
  std::span<const Sum* const> blocks;
  Vector<Sum> scale;

  HWY_INLINE explicit Rows(const Terms<From, Sum>& terms)
      : singles(terms.singles), blocks(terms.blocks), scale(hn::Set(Tag<Sum>(), terms.scale)) {}

  [[nodiscard]] HWY_INLINE Pair<Sum> sum_at(std::size_t at) const {
    Pair<Sum> sum = Pair<Sum>::zero();
    for (const From* const row : singles) sum = sum.plus(row + at, scale);
    for (const Sum* const row : blocks) sum = sum.plus(row + at);
    return sum;
  }
};

template <class From, class Sum>
void add_up(const Terms<From, Sum>& terms, std::size_t count, Sum* to) {
  const Rows rows(terms);
  for (std::size_t at = 0; at < count; at += 2 * lanes<Sum>) rows.sum_at(at).store(to + at);
}

template <class From, class Sum>
void four_windows(const WindowEnds<From>& ends, const Terms<From, Sum>& middle, std::size_t first,
                  std::size_t count, Sum* to, std::size_t pitch) {
  const Rows rows(middle);
  const auto [a, b, c, d, e, f] = ends;
  for (std::size_t at = first; at < first + count; at += 2 * lanes<Sum>, to += 2 * lanes<Sum>) {
    const Pair<Sum> shared = rows.sum_at(at), with_c = shared.plus(c + at, rows.scale);
    const Pair<Sum> with_b = with_c.plus(b + at, rows.scale);
    const Pair<Sum> up_to_d = Pair<Sum>::zero().plus(d + at, rows.scale),
                    up_to_e = up_to_d.plus(e + at, rows.scale);
    with_b.plus(a + at, rows.scale).store(to);
    (with_b + up_to_d).store(to + pitch);
    (with_c + up_to_e).store(to + (2 * pitch));
    (shared + up_to_e).plus(f + at, rows.scale).store(to + (3 * pitch));
  }
}

template <class From, class Sum>
void add_and_divide(const Terms<From, Sum>& terms, std::size_t first, std::size_t count,
                    Sum divisor, Sum* to) {
  const Rows rows(terms);
  const auto by = hn::Set(Tag<Sum>(), divisor);
  for (std::size_t at = first; at < first + count; at += 2 * lanes<Sum>, to += 2 * lanes<Sum>) {
    const Pair<Sum> sum = rows.sum_at(at);
    Pair<Sum>{sum.low / by, sum.high / by}.store(to);
  }
}

template <class From, class Sum>
constexpr PyramidLoops<From, Sum> loops{2 * lanes<Sum>, add_up<From, Sum>, four_windows<From, Sum>,
                                        add_and_divide<From, Sum>};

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
