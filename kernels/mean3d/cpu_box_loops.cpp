#include "kernels/mean3d/cpu_box_loops.hpp"

#include <array>
#include <cstring>

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/mean3d/cpu_box_loops.cpp"
#include <hwy/foreach_target.h>
// It must come second.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kerngauge::mean3d::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// `count` sums, of the `length` terms from 0 on, from 1 on, and so forth.
template <std::size_t count, class Term>
HWY_INLINE auto window_sums(std::size_t length, const Term& term) {
  std::array<decltype(term(0)), count> sums;
  if (length < count) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
      sums[i] = term(i);
      for (std::size_t k = 1; k < length; ++k) sums[i] = sums[i] + term(i + k);
    }
    return sums;
  }
  auto middle = term(count - 1);
#pragma GCC unroll 7
  for (std::size_t k = count; k < length; ++k) middle = middle + term(k);
  sums[count - 1] = middle;
#pragma GCC unroll 4
  for (std::size_t i = count - 1; i > 0; --i) sums[i - 1] = sums[i] + term(i - 1);
  if constexpr (count > 1) {
    auto after = term(length);
    sums[1] = sums[1] + after;
#pragma GCC unroll 4
    for (std::size_t i = 2; i < count; ++i) {
      after = after + term(length + i - 1);
      sums[i] = sums[i] + after;
    }
  }
  return sums;
}

template <class T>
using Tag = hn::ScalableTag<Narrow<T>>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
constexpr std::size_t phases = 4 / sizeof(T);
constexpr std::size_t lanes = hn::MaxLanes(Tag<float>());

/// Memory is then busy while the other two axes are summed. The address may be past the array.
HWY_INLINE void fetch_ahead(const void* from, std::size_t bytes) {
  __builtin_prefetch(static_cast<const char*>(from) + bytes, 0, 2);
}

/// The terms of `count` windows, as pointers. Those of the usual length stay in registers.
template <std::size_t count, class Entry>
HWY_INLINE void with_terms(std::span<const Entry* const> terms, const auto& function) {
  constexpr std::size_t usual = 7;
  if (HWY_TARGET <= HWY_AVX2 && terms.size() == usual + count - 1) {
    std::array<const Entry*, usual + count - 1> held{};
    std::copy_n(terms.begin(), held.size(), held.begin());
    function(held, std::integral_constant<std::size_t, usual>());
  } else {
    function(terms, terms.size() + 1 - count);
  }
}

/// Words shifted down to each of their voxels. The higher voxels are taken out after summing.
template <class T>
struct Shifted {
  static constexpr int bits = 8 * sizeof(T);
  std::array<Vector<T>, phases<T>> by;

  HWY_INLINE static Shifted load(const T* from) {
    Shifted words;
    std::memcpy(static_cast<void*>(words.by.data()), from, sizeof(Vector<T>));
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    // Or else it is loaded again for the shift, when other slices may have pushed it from the
    // cache.
    asm("" : "+v"(words.by[0].raw));
#endif
    if constexpr (std::is_floating_point_v<T>) {
      words.by[0] *= hn::Set(Tag<T>(), 1 / float_headroom);
    } else {
#pragma GCC unroll 4
      for (std::size_t p = 1; p < phases<T>; ++p)
        words.by[p] = hn::ShiftRight<bits>(words.by[p - 1]);
    }
    return words;
  }

  HWY_INLINE Shifted operator+(Shifted other) const {
#pragma GCC unroll 4
    for (std::size_t p = 0; p < phases<T>; ++p) other.by[p] += by[p];
    return other;
  }

  [[nodiscard]] HWY_INLINE Vector<T> phase(std::size_t p) const {
    if constexpr (std::is_integral_v<T>) {
      if (p + 1 < phases<T>) return by[p] - hn::ShiftLeft<bits>(by[p + 1]);
    }
    return by[p];
  }
};

template <class T>
HWY_NOINLINE void sum_in_z(std::span<const T* const> slices, std::size_t words, Narrow<T>* to) {
  const std::size_t ahead = box_rows * words * 4;
  with_terms<box_slices>(slices, [=](const auto rows, const auto length) HWY_ATTR {
    for (std::size_t at = 0; at < words; at += lanes) {
#pragma GCC unroll 4
      for (std::size_t k = 1; k <= box_slices; ++k) {
        fetch_ahead(rows[rows.size() - k] + (at * phases<T>), ahead);
      }
      const auto sums = window_sums<box_slices>(length, [&](std::size_t k) HWY_ATTR {
        return Shifted<T>::load(rows[k] + (at * phases<T>));
      });
#pragma GCC unroll 16
      for (std::size_t i = 0; i < box_slices * phases<T>; ++i) {
        hn::Store(sums[i / phases<T>].phase(i % phases<T>), Tag<T>(), to + (i * words) + at);
      }
    }
  });
}

/// Of the `count` sums from `first` on in each row. The results are `pitch` apart.
template <class Sum>
HWY_NOINLINE void sum_in_y(std::span<const Sum* const> terms, std::size_t first, std::size_t count,
                           Sum* to, std::size_t pitch) {
  const hn::ScalableTag<Sum> tag;
  with_terms<box_rows>(terms, [=](const auto rows, const auto length) HWY_ATTR {
    Sum* out = to;
    for (std::size_t at = first; at < first + count; at += lanes, out += lanes) {
      const auto sums = window_sums<box_rows>(
          length, [&](std::size_t k) HWY_ATTR { return hn::Load(tag, rows[k] + at); });
#pragma GCC unroll 4
      for (std::size_t row = 0; row < box_rows; ++row)
        hn::Store(sums[row], tag, out + (row * pitch));
    }
  });
}

template <class T>
HWY_INLINE Vector<T> divided(Vector<T> sums, const Divider<T>& divider) {
  const Tag<T> tag;
  if constexpr (std::is_floating_point_v<T>) {
    return sums / hn::Set(tag, divider.count / float_headroom);
  } else {
#if HWY_TARGET == HWY_SCALAR
    return hn::Set(tag, divider(hn::GetLane(sums)));
#else
    const auto raised = sums + hn::Set(tag, divider.bias), by = hn::Set(tag, divider.multiplier);
    const auto even = hn::BitCast(tag, hn::MulEven(raised, by));
    const auto odd = hn::BitCast(tag, hn::MulEven(hn::Shuffle2301(raised), by));
    return hn::OddEven(odd, hn::Shuffle2301(even)) >> hn::Set(tag, divider.shift);
#endif
  }
}

/// It writes whole vectors.
template <class T>
HWY_NOINLINE void finish_in_x(std::span<const Narrow<T>* const> terms, std::size_t first,
                              std::size_t words, Divider<T> divider, T* means) {
  const std::size_t ahead = box_rows * words * 4;
  with_terms<phases<T>>(terms, [=](const auto columns, const auto length) HWY_ATTR {
    T* out = means;
    for (std::size_t at = first; at < first + words; at += lanes, out += lanes * phases<T>) {
      const auto sums = window_sums<phases<T>>(
          length, [&](std::size_t k) HWY_ATTR { return hn::LoadU(Tag<T>(), columns[k] + at); });
      Vector<T> packed = divided(sums.back(), divider);
      if constexpr (std::is_integral_v<T>) {
#pragma GCC unroll 4
        for (std::size_t p = phases<T> - 1; p > 0; --p) {
          packed = hn::ShiftLeft<8 * sizeof(T)>(packed) | divided(sums[p - 1], divider);
        }
      }
      fetch_ahead(out, ahead);
      std::memcpy(out, &packed, sizeof packed);
    }
  });
}

template <class T>
constexpr BoxLoops<T> loops{lanes, sum_in_z<T>, sum_in_y<Narrow<T>>, finish_in_x<T>};

auto all_loops() { return std::tuple(loops<U8>, loops<U16>, loops<float>); }

}  // namespace
}  // namespace kerngauge::mean3d::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kerngauge::mean3d {

HWY_EXPORT(all_loops);

template <class T>
BoxLoops<T> BoxLoops<T>::best() {
  return std::get<BoxLoops>(HWY_DYNAMIC_DISPATCH(all_loops)());
}

template struct BoxLoops<U8>;
template struct BoxLoops<U16>;
template struct BoxLoops<float>;

}  // namespace kerngauge::mean3d
#endif
