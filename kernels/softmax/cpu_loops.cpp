#include "kernels/softmax/cpu_loops.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/softmax/cpu_loops.cpp"
#include <hwy/foreach_target.h>
// It must come second.
#include "kernels/softmax/cpu_rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kerngauge::softmax::HWY_NAMESPACE {
namespace {

constexpr float lowest = std::numeric_limits<float>::lowest();

/// For x up to 0, within 3e-7. Unlike Highway's, it keeps a NaN.
HWY_INLINE Vector exp_of(Vector x) {
  // Adding it rounds to a whole number, and leaves that in the lowest bits as a float's exponent.
  const Vector shifter = hn::Set(tag, 0x1.8p23F + 127);
  const Vector shifted = hn::MulAdd(x, hn::Set(tag, std::numbers::log2e_v<float>), shifter);
  const Vector twos = shifted - shifter;
  // The first part of ln 2 is short enough for an exact product.
  constexpr float coarse = 2839.0F / 4096;
  Vector rest = hn::NegMulAdd(twos, hn::Set(tag, coarse), x);
  rest = hn::NegMulAdd(twos, hn::Set(tag, static_cast<float>(std::numbers::ln2 - coarse)), rest);
  // A least-squares fit of the relative error, for |rest| up to ln 2 / 2.
  Vector power = hn::Set(tag, 0.008261531F);
#pragma GCC unroll 5
  for (const float coefficient : {0.041898732F, 0.166681143F, 0.49999141F, 0.999999532F, 1.0F}) {
    power = hn::MulAdd(power, rest, hn::Set(tag, coefficient));
  }
  const Vector scale = hn::BitCast(tag, hn::ShiftLeft<23>(hn::BitCast(integer_tag, shifted)));
  constexpr float least_normal = -87.3365F;
  return hn::IfThenZeroElse(x < hn::Set(tag, least_normal), power * scale);
}

/// Each vector has one class of as many rows.
template <std::size_t classes>
void interleaved_rows(const float* logits, std::size_t rows, float* probabilities) {
  for (std::size_t at = 0; at < rows * classes; at += lanes * classes) {
    std::array<Vector, classes> v;
    if constexpr (classes == 2) hn::LoadInterleaved2(tag, logits + at, v[0], v[1]);
    if constexpr (classes == 3) hn::LoadInterleaved3(tag, logits + at, v[0], v[1], v[2]);
    if constexpr (classes == 4) hn::LoadInterleaved4(tag, logits + at, v[0], v[1], v[2], v[3]);
    Vector largest = v[0], sum = hn::Zero(tag);
    for (const Vector& each : v) largest = hn::Max(largest, each);
#pragma GCC unroll 4
    for (std::size_t c = 0; c < classes; ++c) {
      fetch_ahead(logits + at + (c * lanes));
      fetch_ahead(probabilities + at + (c * lanes));
      v[c] = exp_of(v[c] - largest);
      sum += v[c];
    }
    const Vector factor = hn::Set(tag, 1) / sum;
    for (Vector& each : v) each *= factor;
    if constexpr (classes == 2) hn::StoreInterleaved2(v[0], v[1], tag, probabilities + at);
    if constexpr (classes == 3) hn::StoreInterleaved3(v[0], v[1], v[2], tag, probabilities + at);
    if constexpr (classes == 4)
      hn::StoreInterleaved4(v[0], v[1], v[2], v[3], tag, probabilities + at);
  }
}

/// A vector's length of rows, which share their reductions and their division. `fixed` is the
/// vectors in a row, or 0 if that is known only at run time.
template <std::size_t fixed>
HWY_INLINE void grouped_rows(const float* logits, std::size_t classes, float* probabilities) {
  const std::size_t last = fixed > 0 ? fixed - 1 : (classes - 1) / lanes;
  const auto in_row = hn::FirstN(tag, classes - (last * lanes));
  std::array<Vector, lanes> of_rows;
  const auto of_row = [&](std::size_t row) HWY_ATTR { return of_rows[row]; };
  std::array<Vector, most_narrow_classes> weights;
  HWY_ALIGN std::array<float, lanes> scalars;
  for (std::size_t row = 0; row < lanes; ++row) {
    const float* const from = logits + (row * classes);
    Vector largest =
        hn::IfThenElse(in_row, hn::LoadU(tag, from + (last * lanes)), hn::Set(tag, lowest));
    for (std::size_t v = 0; v < last; ++v)
      largest = hn::Max(largest, hn::LoadU(tag, from + (v * lanes)));
    of_rows[row] = largest;
  }
  hn::Store(reduce_each(of_row, [](Vector a, Vector b) HWY_ATTR { return hn::Max(a, b); }), tag,
            scalars.data());
  for (std::size_t row = 0; row < lanes; ++row) {
    Vector sum = hn::Zero(tag);
    for (std::size_t v = 0; v <= last; ++v) {
      const std::size_t at = (row * classes) + (v * lanes);
      fetch_ahead(logits + at);
      fetch_ahead(probabilities + at);
      const Vector weight = exp_of(hn::LoadU(tag, logits + at) - hn::Set(tag, scalars[row]));
      sum += weights[(row * (last + 1)) + v] =
          v == last ? hn::IfThenElseZero(in_row, weight) : weight;
    }
    of_rows[row] = sum;
  }
  const Vector sums = reduce_each(of_row, [](Vector a, Vector b) HWY_ATTR { return a + b; });
  hn::Store(hn::Set(tag, 1) / sums, tag, scalars.data());
  // Each row's last vector spills into the next row, which then overwrites that.
  for (std::size_t row = 0; row < lanes; ++row) {
    for (std::size_t v = 0; v <= last; ++v) {
      hn::StoreU(weights[(row * (last + 1)) + v] * hn::Set(tag, scalars[row]), tag,
                 probabilities + (row * classes) + (v * lanes));
    }
  }
}

void narrow_rows(const float* logits, std::size_t rows, std::size_t classes, float* probabilities) {
  if (classes >= 2 && classes <= 4) {
    constexpr std::array kernels{interleaved_rows<2>, interleaved_rows<3>, interleaved_rows<4>};
    kernels.at(classes - 2)(logits, rows, probabilities);
    return;
  }
  const bool two_vectors = HWY_TARGET <= HWY_AVX3 && classes > lanes && classes <= 2 * lanes;
  for (std::size_t at = 0; at < rows * classes; at += lanes * classes) {
    if (two_vectors) {
      grouped_rows<2>(logits + at, classes, probabilities + at);
    } else {
      grouped_rows<0>(logits + at, classes, probabilities + at);
    }
  }
}

/// `weigh_at` gives the vector at an offset. The last one overlaps the one before.
HWY_INLINE float store_weights(std::span<float> weights, const auto& weigh_at) {
  const std::size_t last = weights.size() - lanes,
                    overlap = (lanes - (weights.size() % lanes)) % lanes;
  const Vector tail = weigh_at(last);
  Vector sum = hn::IfThenZeroElse(hn::FirstN(tag, overlap), tail);
  // Short runs of additions keep the rounding small, however few lanes there are.
  for (std::size_t at = 0; at < last;) {
    Vector of_run = hn::Zero(tag);
    for (const std::size_t end = std::min(at + (32 * lanes), last); at < end; at += lanes) {
      fetch_ahead(&weights[at]);
      const Vector weight = weigh_at(at);
      hn::StoreU(weight, tag, &weights[at]);
      of_run += weight;
    }
    sum += of_run;
  }
  hn::StoreU(tail, tag, &weights[last]);
  return hn::GetLane(hn::SumOfLanes(tag, sum));
}

Partial weigh(const float* logits, std::span<float> weights) {
  const std::size_t last = weights.size() - lanes;
  Vector even = hn::Set(tag, lowest), odd = hn::LoadU(tag, logits + last);
  for (std::size_t at = 0; at < last; at += 2 * lanes) {
    even = hn::Max(even, hn::LoadU(tag, logits + at));
    odd = hn::Max(odd, hn::LoadU(tag, logits + std::min(at + lanes, last)));
  }
  const Vector largest = hn::MaxOfLanes(tag, hn::Max(even, odd));
  return {hn::GetLane(largest), store_weights(weights, [&](std::size_t at) HWY_ATTR {
            fetch_ahead(logits + at);
            return exp_of(hn::LoadU(tag, logits + at) - largest);
          })};
}

/// A gather is slow on most processors. So the distance from the maximum is cut into digits, each
/// of which picks a factor out of one vector of the table.
Partial weigh_bytes(const I8* logits, const WeightTable& table, std::span<float> weights) {
  I8 largest = std::numeric_limits<I8>::min();
  for (std::size_t i = 0; i < weights.size(); ++i) largest = std::max(largest, logits[i]);
#if HWY_TARGET == HWY_SCALAR
  const auto weigh_at = [&](std::size_t at) {
    return hn::Set(tag, table[static_cast<std::size_t>(largest - logits[at])]);
  };
#else
  constexpr int bits = std::countr_zero(lanes);
  std::array<Vector, (8 + bits - 1) / bits> factors;
  for (std::size_t digit = 0; digit < factors.size(); ++digit) {
    HWY_ALIGN std::array<float, lanes> entries;
    for (std::size_t i = 0; i < lanes; ++i)
      entries[i] = table[(i << (digit * bits)) % table.size()];
    factors[digit] = hn::Load(tag, entries.data());
  }
  const auto weigh_at = [&](std::size_t at) HWY_ATTR {
    fetch_ahead(logits + at);
    auto distance = hn::Set(integer_tag, largest) -
                    hn::PromoteTo(integer_tag, hn::LoadU(hn::Rebind<I8, Tag>(), logits + at));
    Vector weight = hn::Set(tag, 1);
#pragma GCC unroll 4
    for (const Vector& factor : factors) {
      weight *= hn::TableLookupLanes(
          factor, hn::IndicesFromVec(tag, distance & hn::Set(integer_tag, lanes - 1)));
      distance = hn::ShiftRight<bits>(distance);
    }
    return weight;
  };
#endif
  return {static_cast<double>(largest), store_weights(weights, weigh_at)};
}

void scale(float factor, std::span<float> weights) {
  const std::size_t last = weights.size() - lanes;
  const Vector by = hn::Set(tag, factor), tail = hn::LoadU(tag, &weights[last]);
#pragma GCC unroll 4
  for (std::size_t at = 0; at < last; at += lanes)
    hn::StoreU(hn::LoadU(tag, &weights[at]) * by, tag, &weights[at]);
  hn::StoreU(tail * by, tag, &weights[last]);
}

void widen_bytes(const I8* HWY_RESTRICT from, float unit, std::span<float> to) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] = static_cast<float>(from[i]) * unit;
}

/// Elsewhere Highway's conversions of halves drop infinities and do not round.
template <class T>
constexpr bool has_conversion =
    std::is_same_v<T, Half> && (HWY_TARGET <= HWY_AVX2 || HWY_TARGET == HWY_NEON);
constexpr hn::Rebind<hwy::float16_t, Tag> half_tag;

constexpr hn::Rebind<std::uint16_t, Tag> short_tag;

template <class T>
void widen(const T* from, std::span<float> to) {
  constexpr bool has_vectors = has_conversion<T> || std::is_same_v<T, BFloat16>;
  std::size_t i = 0;
  // The last vector overlaps the one before.
  for (; has_vectors && to.size() >= lanes && i < to.size(); i += lanes) {
    const std::size_t at = std::min(i, to.size() - lanes);
    fetch_ahead(from + at);
    const auto bits = hn::LoadU(short_tag, &from[at].bits);
    hn::StoreU(has_conversion<T>
                   ? hn::PromoteTo(tag, hn::BitCast(half_tag, bits))
                   : hn::BitCast(tag, hn::ShiftLeft<16>(hn::PromoteTo(integer_tag, bits))),
               tag, &to[at]);
  }
  for (; i < to.size(); ++i) to[i] = from[i];
}

void round_to_halves(std::span<const float> from, float factor, Half* to) {
  std::size_t i = 0;
  for (; has_conversion<Half> && from.size() >= lanes && i < from.size(); i += lanes) {
    const std::size_t at = std::min(i, from.size() - lanes);
    fetch_ahead(to + at);
    const Vector values = hn::LoadU(tag, &from[at]) * hn::Set(tag, factor);
    hn::StoreU(hn::BitCast(short_tag, hn::DemoteTo(half_tag, values)), short_tag, &to[at].bits);
  }
  for (; i < from.size(); ++i) to[i].bits = Half(from[i] * factor).bits;
}

/// To the nearest, and a tie upwards. A NaN stays one: it came from a bfloat or is the processor's
/// own, so its low half is zero.
void round_to_bfloats(std::span<const float> from, float factor, BFloat16* to) {
  constexpr std::uint32_t half_a_unit = 0x8000;
  std::size_t i = 0;
#if HWY_TARGET != HWY_SCALAR
  constexpr hn::Repartition<std::uint16_t, Tag> pair_tag;
  const auto rounded = [&](std::size_t at) HWY_ATTR {
    const Vector values = hn::LoadU(tag, &from[at]) * hn::Set(tag, factor);
    return hn::BitCast(pair_tag,
                       hn::BitCast(integer_tag, values) + hn::Set(integer_tag, half_a_unit));
  };
  // The last pair of vectors overlaps the one before.
  for (; from.size() >= 2 * lanes && i < from.size(); i += 2 * lanes) {
    const std::size_t at = std::min(i, from.size() - (2 * lanes));
    fetch_ahead(to + at);
    hn::StoreU(hn::ConcatOdd(pair_tag, rounded(at + lanes), rounded(at)), pair_tag, &to[at].bits);
  }
#endif
  for (; i < from.size(); ++i) {
    to[i].bits = static_cast<std::uint16_t>(
        (std::bit_cast<std::uint32_t>(from[i] * factor) + half_a_unit) >> 16U);
  }
}

Loops loops() {
  return {narrow_rows, weigh,           weigh_bytes,     scale,           widen_bytes,
          widen<Half>, widen<BFloat16>, round_to_halves, round_to_bfloats};
}

}  // namespace
}  // namespace kerngauge::softmax::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kerngauge::softmax {

HWY_EXPORT(loops);

Loops Loops::best() { return HWY_DYNAMIC_DISPATCH(loops)(); }

}  // namespace kerngauge::softmax
#endif
