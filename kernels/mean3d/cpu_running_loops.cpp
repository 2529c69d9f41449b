#include "kernels/mean3d/cpu_running_loops.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/mean3d/cpu_running_loops.cpp"
#include <hwy/foreach_target.h>
// It must come second.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kerngauge::mean3d::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Sum = std::uint32_t;
constexpr hn::ScalableTag<Sum> tag;
constexpr hn::RebindToSigned<decltype(tag)> signed_tag;
constexpr hn::RebindToFloat<decltype(tag)> float_tag;
using Vector = hn::Vec<decltype(tag)>;
constexpr std::size_t lanes = hn::MaxLanes(tag);
template <class T>
constexpr std::size_t phases = RunningRow<T>::phases;
template <class T>
using Phases = std::array<Vector, phases<T>>;

/// Memory is then busy while the other loop runs. The address may be past the array.
HWY_INLINE void fetch_ahead(const void* from) {
  __builtin_prefetch(static_cast<const char*>(from) + 2048, 0, 3);
}

template <class T>
HWY_INLINE Phases<T> load_voxels(const T* from) {
  fetch_ahead(from);
  // Highway's loads take any alignment.
  Vector words = hn::LoadU(tag, reinterpret_cast<const Sum*>(from));
  Phases<T> voxels;
#pragma GCC unroll 4
  for (std::size_t p = 0; p < phases<T>; ++p, words = hn::ShiftRight<8 * sizeof(T)>(words))
    voxels[p] = p + 1 < phases<T> ? words & hn::Set(tag, std::numeric_limits<T>::max()) : words;
  return voxels;
}

template <class T>
void start_in_z(const RunningRow<T>& row, const T* voxels, Sum times, Sum* in_z) {
  for (std::size_t at = 0, end = row.words * phases<T>; at < end; at += lanes * phases<T>) {
    const Phases<T> terms = load_voxels(voxels + at);
#pragma GCC unroll 4
    for (std::size_t p = 0; p < phases<T>; ++p) {
      Sum* const sums = in_z + at + (p * lanes);
      hn::Store(hn::Load(tag, sums) + (terms[p] * hn::Set(tag, times)), tag, sums);
    }
  }
}

/// `use` gets each new vector of sums in z, with its places there and in the sums in y.
template <class T>
HWY_INLINE void move_in_z(const RunningRow<T>& row, const T* entering, const T* leaving, Sum* in_z,
                          const auto& use) {
  const std::size_t words = row.words, pitch = row.pitch;
  for (std::size_t word = 0, at = 0; word < words; word += lanes, at += lanes * phases<T>) {
    const Phases<T> added = load_voxels(entering + at), taken = load_voxels(leaving + at);
#pragma GCC unroll 4
    for (std::size_t p = 0; p < phases<T>; ++p) {
      const std::size_t place = at + (p * lanes);
      const Vector sums = hn::Load(tag, in_z + place) + (added[p] - taken[p]);
      hn::Store(sums, tag, in_z + place);
      use(sums, place, word + (p * pitch));
    }
  }
}

template <class T>
void start_in_y(const RunningRow<T>& row, const T* entering, const T* leaving, Sum* in_z, Sum times,
                Sum* in_y) {
  move_in_z(row, entering, leaving, in_z, [=](Vector sums, std::size_t, std::size_t at) HWY_ATTR {
    hn::Store(hn::Load(tag, in_y + at) + (sums * hn::Set(tag, times)), tag, in_y + at);
  });
}

template <class T>
void move_on(const RunningRow<T>& row, const T* entering, const T* leaving, Sum* in_z,
             const Sum* leaving_in_z, const Sum* in_y, Sum* next) {
  move_in_z(row, entering, leaving, in_z,
            [=](Vector sums, std::size_t place, std::size_t at) HWY_ATTR {
              hn::Store(hn::Load(tag, in_y + at) + (sums - hn::Load(tag, leaving_in_z + place)),
                        tag, next + at);
            });
  const Vector first = hn::Set(tag, *next), last = hn::Set(tag, next[row.place_of(row.width - 1)]);
#pragma GCC unroll 4
  for (std::size_t p = 0; p < phases<T>; ++p) {
    Sum* const before = next + (p * row.pitch) - row.margin;
    Sum* const after = next + row.place_of(row.width + static_cast<int>(p));
    for (std::size_t at = 0, end = row.margin; at < end; at += lanes) {
      hn::Store(first, tag, before + at);
      hn::StoreU(last, tag, after + at);
    }
  }
}

/// Lane i gets the sum of the lanes up to i, and `total` that of all, in every lane.
HWY_INLINE Vector prefix_sums(Vector terms, Vector& total) {
#if HWY_TARGET == HWY_SCALAR
  total = terms;
#else
  terms += hn::ShiftLeftLanes<1>(tag, terms);
  terms += hn::ShiftLeftLanes<2>(tag, terms);
  total = hn::Broadcast<3>(terms);  // So far within each block of four.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  const auto moved_up = []<int by>(Vector blocks) HWY_ATTR {
    return Vector{
        _mm512_maskz_alignr_epi32(0xFFFFU << by & 0xFFFFU, blocks.raw, blocks.raw, 16 - by)};
  };
  const Vector pairs = total + moved_up.operator()<4>(total);
  terms += (pairs - total) + moved_up.operator()<8>(pairs);
  total = hn::TableLookupLanes(terms, hn::IndicesFromVec(tag, hn::Set(tag, 15)));
#elif HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
  const Vector other = hn::SwapAdjacentBlocks(total);
  terms += hn::ConcatUpperLower(tag, other, hn::Zero(tag));
  total += other;
#endif
#endif
  return terms;
}

/// The sums in x, of terms without their `dropped` lowest bits, modulo 2^32.
template <class T, bool drops>
class RunningInX {
 public:
  HWY_INLINE RunningInX(const RunningRow<T>& row, const Sum* in_y, Sum bias)
      : dropped_(row.dropped) {
    Vector sums = hn::Zero(tag);
#pragma GCC unroll 4
    for (std::size_t p = 0; p < phases<T>; ++p) {
      entering_[p] = in_y + row.entering[p];
      leaving_[p] = in_y + row.leaving[p];
      for (std::size_t back = row.margin; back > 0; back -= lanes)
        sums += load(entering_[p] - back);
    }
    // Those terms end where the window before the first does, but are not as many.
    const int shift = drops ? dropped_ : 0;
    const Sum first = *in_y >> shift, last = in_y[row.place_of(row.width - 1)] >> shift;
    const auto missing =
        static_cast<Sum>(row.reach + row.radius + 1) - static_cast<Sum>(row.margin * phases<T>);
    prefix_sums(sums, before_);  // On AVX-512, SumOfLanes adds as signed, and may not wrap.
    before_ +=
        hn::Set(tag, bias + (missing * first) + (static_cast<Sum>(row.radius - row.reach) * last));
  }

  HWY_INLINE Phases<T> next(std::size_t word) {
    Phases<T> sums;
#pragma GCC unroll 4
    for (std::size_t p = 0; p < phases<T>; ++p) {
      sums[p] = load(entering_[p] + word) - load(leaving_[p] + word);
      if (p > 0) sums[p] += sums[p - 1];
    }
    Vector total;
    const Vector up_to_word = before_ + prefix_sums(sums.back(), total),
                 before_word = up_to_word - sums.back();
    before_ += total;
#pragma GCC unroll 4
    for (std::size_t p = 0; p < phases<T>; ++p)
      sums[p] = p + 1 < phases<T> ? sums[p] + before_word : up_to_word;
    return sums;
  }

 private:
  [[nodiscard]] HWY_INLINE Vector load(const Sum* from) const {
    return drops ? hn::ShiftRightSame(hn::LoadU(tag, from), dropped_) : hn::LoadU(tag, from);
  }

  int dropped_;
  std::array<const Sum*, phases<T>> entering_, leaving_;
  Vector before_;
};

/// `means_at` gives those of a vector of words, each plus `excess`.
template <class T>
HWY_INLINE void store_means(std::size_t words, T* means, Sum excess, auto&& means_at) {
  const Vector packed_excess = hn::Set(tag, excess * (sizeof(T) == 1 ? 0x01010101U : 0x00010001U));
  for (std::size_t word = 0; word < words; word += lanes, means += lanes * phases<T>) {
    const Phases<T> each = means_at(word);
    Vector packed = each.back();
#pragma GCC unroll 4
    for (std::size_t p = phases<T> - 1; p > 0; --p)
      packed = hn::ShiftLeft<8 * sizeof(T)>(packed) + each[p - 1];
    fetch_ahead(means);
    hn::StoreU(packed - packed_excess, tag, reinterpret_cast<Sum*>(means));
  }
}

HWY_INLINE Vector upper_words_of_products(Vector values, Vector factor) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(
      tag, static_cast<Sum>((std::uint64_t{hn::GetLane(values)} * hn::GetLane(factor)) >> 32U));
#else
  const auto even = hn::BitCast(tag, hn::MulEven(values, factor));
  const auto odd = hn::BitCast(tag, hn::MulEven(hn::Shuffle2301(values), factor));
  return hn::OddEven(odd, hn::Shuffle2301(even));
#endif
}

template <class T>
void finish(const RunningRow<T>& row, const Sum* in_y, T* means) {
  if (row.count * (std::numeric_limits<T>::max() + 1.0) <= 0x1p22) {
    // A float from 2^23 on has a whole number in its lowest bits, and a sum that lands there is
    // rounded to one. Less half the count, a sum rounds to its truncated quotient.
    constexpr float whole = 0x1p23F, landing = 0x1.8p23F;
    RunningInX<T, false> exact(row, in_y, std::bit_cast<Sum>(whole));
    const auto half_count = row.count / 2;
    const auto offset = hn::Set(float_tag, whole + static_cast<float>(half_count));
    const auto inverse = hn::Set(float_tag, 1 / static_cast<float>(row.count));
    store_means(row.words, means, std::bit_cast<Sum>(landing), [&](std::size_t word) HWY_ATTR {
      Phases<T> sums = exact.next(word);
#pragma GCC unroll 4
      for (Vector& sum : sums)
        sum = hn::BitCast(tag, hn::MulAdd(hn::BitCast(float_tag, sum) - offset, inverse,
                                          hn::Set(float_tag, landing)));
      return sums;
    });
    return;
  }
  if (row.dropped == 0) {
    RunningInX<T, false> exact(row, in_y, row.divider.bias);
    const Vector factor = hn::Set(tag, row.divider.multiplier),
                 shift = hn::Set(tag, row.divider.shift);
    store_means(row.words, means, 0, [&](std::size_t word) HWY_ATTR {
      Phases<T> sums = exact.next(word);
#pragma GCC unroll 4
      for (Vector& sum : sums) sum = upper_words_of_products(sum, factor) >> shift;
      return sums;
    });
    return;
  }
  // The coarse sum gives the quotient or one less, and the exact one's lower bits tell which.
  RunningInX<T, false> exact(row, in_y, 0);
  RunningInX<T, true> coarse(row, in_y, 0);
  const auto factor =
      hn::Set(float_tag, static_cast<float>((1 - 0x1p-21) * (1U << row.dropped) / row.count));
  const auto count = hn::Set(signed_tag, static_cast<int>(row.count));
  store_means(row.words, means, 0, [&](std::size_t word) HWY_ATTR {
    Phases<T> sums = exact.next(word);
    const Phases<T> estimates = coarse.next(word);
#pragma GCC unroll 4
    for (std::size_t p = 0; p < phases<T>; ++p) {
      const auto estimate =
          hn::ConvertTo(float_tag, hn::BitCast(signed_tag, estimates[p])) * factor;
      const Vector more = hn::BitCast(tag, hn::ConvertTo(signed_tag, estimate)) + hn::Set(tag, 1);
      const auto is_too_much =
          hn::ShiftRight<31>(hn::BitCast(signed_tag, sums[p] - (more * hn::BitCast(tag, count))));
      sums[p] = more + hn::BitCast(tag, is_too_much);
    }
    return sums;
  });
}

template <class T>
constexpr RunningLoops<T> loops{lanes, start_in_z<T>, start_in_y<T>, move_on<T>, finish<T>};

auto running_loops() { return std::tuple(loops<U8>, loops<U16>); }

}  // namespace
}  // namespace kerngauge::mean3d::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kerngauge::mean3d {

HWY_EXPORT(running_loops);

template <class T>
RunningLoops<T> RunningLoops<T>::best() {
  return std::get<RunningLoops>(HWY_DYNAMIC_DISPATCH(running_loops)());
}

template struct RunningLoops<U8>;
template struct RunningLoops<U16>;

}  // namespace kerngauge::mean3d
#endif
