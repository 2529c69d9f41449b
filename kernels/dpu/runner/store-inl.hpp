// From vectors of sums to stored bytes. Highway includes this file again for each instruction set.
#if defined(KERNGAUGE_STORE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KERNGAUGE_STORE_INL
#undef KERNGAUGE_STORE_INL
#else
#define KERNGAUGE_STORE_INL
#endif

#include <hwy/highway.h>

#include <cstring>

#include "devices/cpu/dot_product-inl.hpp"
#include "kernels/dpu/runner/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace kerngauge::dpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using cpu::HWY_NAMESPACE::add_products;
using cpu::HWY_NAMESPACE::Sums;
using cpu::HWY_NAMESPACE::value_bytes;

inline constexpr hn::ScalableTag<std::int32_t> tag;
inline constexpr hn::Rebind<Byte, decltype(tag)> byte_tag;
inline constexpr std::size_t lanes = hn::MaxLanes(tag);

/// Multiplies stored values, whatever they are.
struct AnyValues {
  static constexpr std::size_t bytes = value_bytes;
  static constexpr Byte zero = stored_zero;
  static HWY_INLINE Sums add(Sums sums, Sums values, Sums weights) {
    return add_products(sums, values, weights);
  }
};

#if HWY_TARGET >= HWY_AVX3 && HWY_TARGET <= HWY_SSSE3
/// Without VNNI, x86 multiplies bytes into 16-bit sums of two, which saturate. They cannot for the
/// values 0 to 127, which follow a ReLU. That takes three instructions in place of four.
struct NonNegativeValues {
  static constexpr std::size_t bytes = 1;
  static constexpr Byte zero = 0;
  static HWY_INLINE Sums add(Sums sums, Sums values, Sums weights) {
#if HWY_TARGET == HWY_AVX3
    const Sums pairs{_mm512_maddubs_epi16(values.raw, weights.raw)};
#elif HWY_TARGET == HWY_AVX2
    const Sums pairs{_mm256_maddubs_epi16(values.raw, weights.raw)};
#else
    const Sums pairs{_mm_maddubs_epi16(values.raw, weights.raw)};
#endif
    return add_products(sums, pairs, hn::Set(tag, 0x10001));
  }
};
#else
using NonNegativeValues = AnyValues;
#endif

HWY_INLINE Sums load_bytes(const Byte* bytes) {
  return hn::PromoteTo(tag, hn::LoadU(byte_tag, bytes));
}

/// Rounds one vector at a time, in any way, and stores any number of its lanes.
class AnyRounding {
 public:
  HWY_INLINE explicit AnyRounding(const Rounding& rounding)
      : low_(hn::Set(tag, rounding.low)),
        high_(hn::Set(tag, rounding.high)),
        lowest_(hn::Set(tag, rounding.lowest)),
        slope_(hn::Set(tag, rounding.slope)),
        exactly_(rounding.exactly),
        kind_(rounding.kind),
        shift_(rounding.shift),
        slope_shift_(rounding.slope_shift) {}

  HWY_INLINE void store(const std::int32_t* sums, std::size_t channel, std::size_t count,
                        Byte* out) const {
    if (HWY_UNLIKELY(kind_ == Rounding::Kind::exactly)) {
      for (std::size_t i = 0; i < count; ++i)
        out[i] = static_cast<Byte>(exactly_(sums[i], channel + i) + stored_zero);
      return;
    }
    const Sums given = hn::LoadU(tag, sums);
    const Sums rounded =
        kind_ == Rounding::Kind::leaky ? leaky(given) : hn::ShiftRightSame(given, shift_);
    const Sums clamped = hn::Min(hn::Max(rounded, low_), high_);
#if HWY_TARGET <= HWY_AVX3
    _mm_mask_storeu_epi8(out, static_cast<__mmask16>((1U << count) - 1),
                         _mm512_cvtepi32_epi8(clamped.raw));
#else
    std::array<Byte, lanes> bytes{};
    hn::StoreU(hn::DemoteTo(byte_tag, clamped), byte_tag, count == lanes ? out : bytes.data());
    if (count < lanes) std::memcpy(out, bytes.data(), count);
#endif
  }

 private:
  [[nodiscard]] HWY_INLINE Sums leaky(Sums sums) const {
    const auto rounded = [](Sums values, int shift) HWY_ATTR {
      return hn::ShiftRightSame(values + hn::Set(tag, (1 << shift) / 2), shift);
    };
    return hn::IfThenElse(sums < hn::Zero(tag),
                          rounded(hn::Max(sums, lowest_) * slope_, slope_shift_),
                          rounded(sums, shift_)) +
           hn::Set(tag, stored_zero);
  }

  Sums low_, high_, lowest_, slope_;
  const decltype(Rounding::exactly)& exactly_;
  Rounding::Kind kind_;
  int shift_, slope_shift_;
};

/// The kind `shift` of rounding, for four vectors at once, which is how they fill one of bytes.
class Narrowing {
 public:
  static constexpr std::size_t bytes = 4 * lanes;

#if HWY_TARGET == HWY_SCALAR
  using Bytes = std::array<Byte, bytes>;
  explicit Narrowing(const Rounding& rounding) : rounding_(rounding) {}
  [[nodiscard]] Bytes in_order(Sums a, Sums b, Sums c, Sums d) const {
    const auto one = [&](Sums sum) {
      return static_cast<Byte>(
          std::clamp(hn::GetLane(sum) >> rounding_.shift, rounding_.low, rounding_.high));
    };
    return {one(a), one(b), one(c), one(d)};
  }

 private:
  const Rounding& rounding_;
#else
  static constexpr hn::Repartition<Byte, decltype(tag)> full{};
  using Bytes = hn::Vec<decltype(full)>;
  HWY_INLINE explicit Narrowing(const Rounding& rounding)
      : shifts_(hn::Set(tag, rounding.shift)),
        low_(hn::Set(full, static_cast<Byte>(rounding.low))),
        high_(hn::Set(full, static_cast<Byte>(rounding.high))),
        shift_(rounding.shift) {}

  /// Each 16 bytes have four values of `a`, four of `b`, and so on.
  [[nodiscard]] HWY_INLINE Bytes by_blocks(Sums a, Sums b, Sums c, Sums d) const {
    // Highway 1.0 narrows one vector at a time, which takes twice the instructions.
#if HWY_TARGET <= HWY_AVX3
    const Bytes packed{
        _mm512_packus_epi16(_mm512_packs_epi32((a >> shifts_).raw, (b >> shifts_).raw),
                            _mm512_packs_epi32((c >> shifts_).raw, (d >> shifts_).raw))};
#elif HWY_TARGET == HWY_AVX2
    const auto shifted = [&](Sums sums)
                             HWY_ATTR { return _mm256_srav_epi32(sums.raw, shifts_.raw); };
    const Bytes packed{_mm256_packus_epi16(_mm256_packs_epi32(shifted(a), shifted(b)),
                                           _mm256_packs_epi32(shifted(c), shifted(d)))};
#else
    const hn::Half<decltype(full)> half;
    const auto narrow = [&](Sums sums) HWY_ATTR {
      return hn::DemoteTo(byte_tag, hn::ShiftRightSame(sums, shift_));
    };
    const Bytes packed = hn::Combine(full, hn::Combine(half, narrow(d), narrow(c)),
                                     hn::Combine(half, narrow(b), narrow(a)));
#endif
    return hn::Min(hn::Max(packed, low_), high_);
  }

  /// All of `a`, then all of `b`, and so on.
  [[nodiscard]] HWY_INLINE Bytes in_order(Sums a, Sums b, Sums c, Sums d) const {
    if constexpr (lanes == 4) return by_blocks(a, b, c, d);
    HWY_ALIGN static constexpr std::array<std::int32_t, lanes> order = [] {
      std::array<std::int32_t, lanes> words{};
      for (std::size_t i = 0; i < lanes; ++i)
        words[i] = static_cast<std::int32_t>((i % (lanes / 4) * 4) + (i / (lanes / 4)));
      return words;
    }();
    return hn::BitCast(full, hn::TableLookupLanes(hn::BitCast(tag, by_blocks(a, b, c, d)),
                                                  hn::SetTableIndices(tag, order.data())));
  }

 private:
  Sums shifts_;
  Bytes low_, high_;
  [[maybe_unused]] int shift_;
#endif
};

/// Stores `Count` quarters of the bytes, from the quarter `First` on. It is a multiple of `Count`.
template <std::size_t First, std::size_t Count>
HWY_INLINE void store_quarters(Narrowing::Bytes bytes, Byte* out) {
#if HWY_TARGET == HWY_SCALAR
  std::memcpy(out, &bytes[First], Count);
#else
  const hn::Half<decltype(Narrowing::full)> half;
  const auto side = First < 2 ? hn::LowerHalf(half, bytes) : hn::UpperHalf(half, bytes);
  if constexpr (Count == 4) {
    hn::StoreU(bytes, Narrowing::full, out);
  } else if constexpr (Count == 3) {
    hn::BlendedStore(bytes, hn::FirstN(Narrowing::full, 3 * lanes), Narrowing::full, out);
  } else if constexpr (Count == 2) {
    hn::StoreU(side, half, out);
  } else {
    const hn::Half<decltype(half)> quarter;
    hn::StoreU(First % 2 == 0 ? hn::LowerHalf(quarter, side) : hn::UpperHalf(quarter, side),
               quarter, out);
  }
#endif
}

}  // namespace kerngauge::dpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
