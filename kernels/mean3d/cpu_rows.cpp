#include "kernels/mean3d/cpu_rows.hpp"

#include <array>

// Highway includes this file again for each instruction set. The compiler vectorises the loops.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/mean3d/cpu_rows.cpp"
#include <hwy/foreach_target.h>
// It must come second.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kerngauge::mean3d::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T, class Sum>
void add_voxels(const T* HWY_RESTRICT voxels, Sum weight, std::span<Sum> sums) {
  for (std::size_t x = 0; x < sums.size(); ++x) sums[x] += weight * as_term<Sum>(voxels[x]);
}

template <class Sum>
void add_sums(const Sum* HWY_RESTRICT terms, Sum weight, std::span<Sum> sums) {
  for (std::size_t x = 0; x < sums.size(); ++x) sums[x] += weight * terms[x];
}

template <class Sum, std::size_t length>
HWY_INLINE void correlate_block(const Sum* terms, std::span<const Sum> weights, Sum* sums) {
  std::array<Sum, length> block{};
  for (std::size_t tap = 0; tap < weights.size(); ++tap) {
    const Sum weight = weights[tap];
    if (weight == 0) continue;
    for (std::size_t x = 0; x < length; ++x) block[x] += weight * terms[tap + x];
  }
  for (std::size_t x = 0; x < length; ++x) sums[x] += block[x];
}

template <class Sum>
void correlate(const Sum* terms, std::span<const Sum> weights, std::span<Sum> sums) {
  constexpr std::size_t block = 32;
  std::size_t x = 0;
  for (; x + block <= sums.size(); x += block)
    correlate_block<Sum, block>(terms + x, weights, &sums[x]);
  for (; x < sums.size(); ++x) correlate_block<Sum, 1>(terms + x, weights, &sums[x]);
}

template <class T, class Sum>
void divide(const Sum* HWY_RESTRICT sums, Divider<T, Sum> divider, std::span<T> means) {
  for (std::size_t x = 0; x < means.size(); ++x) means[x] = divider(sums[x]);
}

template <class T, class Sum>
void slide(const Sum* entering, const Sum* leaving, Sum* HWY_RESTRICT sums, Divider<T, Sum> divider,
           std::span<T> means) {
  for (std::size_t x = 0; x < means.size(); ++x) {
    const Sum window = sums[x] + entering[x];
    sums[x] = window - leaving[x];
    means[x] = divider(window);
  }
}

template <class T, class Sum>
void deepen(const Sum* HWY_RESTRICT shallower, const T* HWY_RESTRICT before,
            const T* HWY_RESTRICT behind, std::span<Sum> sums) {
  Sum* HWY_RESTRICT const to = sums.data();
  for (std::size_t x = 0; x < sums.size(); ++x) {
    to[x] = shallower[x] + (as_term<Sum>(before[x]) + as_term<Sum>(behind[x]));
  }
}

template <class Sum>
void add_to_both(std::span<const Sum* const> rows, std::size_t length, Sum* one, Sum* other) {
  const hn::ScalableTag<Sum> tag;
  constexpr std::size_t lanes = hn::MaxLanes(tag), at_once = 4;
  for (std::size_t x = 0; x < length; x += at_once * lanes) {
    std::array<hn::Vec<decltype(tag)>, at_once> sums;
#pragma GCC unroll 4
    for (auto& sum : sums) sum = hn::Zero(tag);
    for (const Sum* const row : rows) {
#pragma GCC unroll 4
      for (std::size_t v = 0; v < at_once; ++v) sums[v] += hn::LoadU(tag, row + x + (v * lanes));
    }
#pragma GCC unroll 4
    for (std::size_t v = 0; v < at_once; ++v) {
      const std::size_t at = x + (v * lanes);
      hn::Store(hn::Load(tag, one + at) + sums[v], tag, one + at);
      hn::Store(hn::Load(tag, other + at) + sums[v], tag, other + at);
    }
  }
}

template <class T, class Sum>
RowLoops<T, Sum> loops() {
  RowLoops<T, Sum> all{add_voxels<T, Sum>, add_sums<Sum>, correlate<Sum>, divide<T, Sum>,
                       slide<T, Sum>};
  if constexpr (std::is_same_v<Sum, Narrow<T>>) {
    all.deepen = deepen<T, Sum>;
    all.add_to_both = add_to_both<Sum>;
  }
  return all;
}

auto all_loops() {
  return std::tuple(loops<U8, Narrow<U8>>(), loops<U16, Narrow<U16>>(), loops<float, float>(),
                    loops<U8, double>(), loops<U16, double>(), loops<float, double>());
}

}  // namespace
}  // namespace kerngauge::mean3d::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kerngauge::mean3d {

HWY_EXPORT(all_loops);

template <class T, class Sum>
RowLoops<T, Sum> RowLoops<T, Sum>::best() {
  return std::get<RowLoops>(HWY_DYNAMIC_DISPATCH(all_loops)());
}

template struct RowLoops<U8, Narrow<U8>>;
template struct RowLoops<U16, Narrow<U16>>;
template struct RowLoops<float, float>;
template struct RowLoops<U8, double>;
template struct RowLoops<U16, double>;
template struct RowLoops<float, double>;

}  // namespace kerngauge::mean3d
#endif
