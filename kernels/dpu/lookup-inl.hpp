// Looks a vector of bytes up in a table of 256. Highway includes this file again for each
// instruction set.
#if defined(KERNGAUGE_LOOKUP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KERNGAUGE_LOOKUP_INL
#undef KERNGAUGE_LOOKUP_INL
#else
#define KERNGAUGE_LOOKUP_INL
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace kerngauge::dpu::HWY_NAMESPACE {

/// Each byte becomes `table[byte ^ flipped]`. `from` and `to` may be the same place.
HWY_INLINE void look_up_bytes(const std::uint8_t* table, std::uint8_t flipped,
                              const std::uint8_t* from, std::size_t count, std::uint8_t* to) {
  std::size_t i = 0;
#if HWY_TARGET < HWY_AVX3
  const auto quarter = [&](unsigned first)
                           HWY_ATTR { return _mm512_loadu_si512(table + (first ^ flipped)); };
  const __m512i a = quarter(0), b = quarter(64), c = quarter(128), d = quarter(192);
  for (; i < count; i += 64) {
    const __mmask64 used = count - i >= 64 ? ~__mmask64{0} : (__mmask64{1} << (count - i)) - 1;
    const __m512i bytes = _mm512_maskz_loadu_epi8(used, from + i);
    _mm512_mask_storeu_epi8(
        to + i, used,
        _mm512_mask_blend_epi8(_mm512_movepi8_mask(bytes), _mm512_permutex2var_epi8(a, bytes, b),
                               _mm512_permutex2var_epi8(c, bytes, d)));
  }
#elif HWY_TARGET != HWY_SCALAR
  // A shuffle looks sixteen entries up, and gives 0 where an index has its top bit set.
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<std::uint8_t> tag;
  for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
    auto bytes = hn::LoadU(tag, from + i), found = hn::Zero(tag);
#pragma GCC unroll 16
    for (unsigned row = 0; row < 256; row += 16, bytes -= hn::Set(tag, 16)) {
      found |=
          hn::TableLookupBytesOr0(hn::LoadDup128(tag, table + (row ^ flipped)),
                                  hn::SaturatedAdd(bytes, hn::Set(tag, 0x70)) & hn::Set(tag, 0x8F));
    }
    hn::StoreU(found, tag, to + i);
  }
#endif
  for (; i < count; ++i) to[i] = table[from[i] ^ flipped];
}

}  // namespace kerngauge::dpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
