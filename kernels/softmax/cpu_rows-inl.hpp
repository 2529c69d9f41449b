// What the two files of the processor's loops share. Highway includes it for each instruction set.
#if defined(KERNGAUGE_SOFTMAX_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KERNGAUGE_SOFTMAX_ROWS_INL
#undef KERNGAUGE_SOFTMAX_ROWS_INL
#else
#define KERNGAUGE_SOFTMAX_ROWS_INL
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kerngauge::softmax::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::ScalableTag<float>;
using Vector = hn::Vec<Tag>;
inline constexpr Tag tag;
inline constexpr hn::RebindToSigned<Tag> integer_tag;
inline constexpr std::size_t lanes = hn::MaxLanes(tag);

/// Memory is then busy while the exponentials are computed. The address may be past the array.
HWY_INLINE void fetch_ahead(const void* from) {
  __builtin_prefetch(static_cast<const char*>(from) + 4096, 0, 2);
}

/// Lane i gets the reduction of vector i, for three operations a vector.
template <std::size_t count = lanes>
HWY_INLINE Vector reduce_each(const auto& vector_at, [[maybe_unused]] const auto& combine,
                              std::size_t first = 0) {
  if constexpr (count == 1) {
    return vector_at(first);
  } else {
#if HWY_TARGET != HWY_SCALAR
    const Vector low = reduce_each<count / 2>(vector_at, combine, first);
    const Vector high = reduce_each<count / 2>(vector_at, combine, first + (count / 2));
#if HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
    // Shuffles within a block are much the cheaper, so the blocks meet last.
    if constexpr (count == lanes)
      return combine(hn::ConcatLowerLower(tag, high, low), hn::ConcatUpperUpper(tag, high, low));
    return combine(Vector{_mm256_shuffle_ps(low.raw, high.raw, 0x88)},
                   Vector{_mm256_shuffle_ps(low.raw, high.raw, 0xDD)});
#else
    return combine(hn::ConcatEven(tag, high, low), hn::ConcatOdd(tag, high, low));
#endif
#endif
  }
}

}  // namespace kerngauge::softmax::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
