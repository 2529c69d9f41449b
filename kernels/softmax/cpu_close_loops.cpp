#include "kernels/softmax/cpu_close_loops.hpp"

#include <numbers>

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/softmax/cpu_close_loops.cpp"
#include <hwy/foreach_target.h>
// It must come second.
#include "kernels/softmax/cpu_rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kerngauge::softmax::HWY_NAMESPACE {
namespace {

constexpr float to_base_two = std::numbers::log2e_v<float>;

/// Gives 2^(x log2 e - twos), within 3e-7, if that exponent is from -64 to 63.
class Powers {
 public:
  /// Adding `shifter_` rounds to a whole number, and leaves that plus 64 in the lowest bits.
  HWY_INLINE explicit Powers(float twos)
      : shifter_(hn::Set(tag, 0x1p23F + 64 - twos)),
        any_(hn::Set(integer_tag, in_range)),
        all_(any_) {}

  /// Several vectors go step by step together, since each step waits for the one before.
  template <std::size_t count>
  HWY_INLINE std::array<Vector, count> of(const float* logits) {
    std::array<Vector, count> rests, powers;
    std::array<hn::Vec<decltype(integer_tag)>, count> exponents;
#pragma GCC unroll 4
    for (std::size_t v = 0; v < count; ++v) {
      const Vector x = hn::LoadU(tag, logits + (v * lanes)),
                   shifted = hn::MulAdd(x, hn::Set(tag, to_base_two), shifter_);
      rests[v] = hn::MulAdd(x, hn::Set(tag, to_base_two), shifter_ - shifted);
      exponents[v] = hn::BitCast(integer_tag, shifted);
      any_ = any_ | exponents[v];
      all_ = all_ & exponents[v];
      powers[v] = hn::Set(tag, 0.0013264727F * 0x1p-64F);
    }
    // A minimax fit of the relative error, for a rest of up to a half.
#pragma GCC unroll 5
    // NOLINTNEXTLINE(modernize-use-std-numbers): a fit, which only comes near to ln 2.
    for (const float coefficient : {0.009671513F, 0.055507336F, 0.24022242F, 0.693147F, 1.0F}) {
#pragma GCC unroll 4
      for (std::size_t v = 0; v < count; ++v)
        powers[v] = hn::MulAdd(powers[v], rests[v], hn::Set(tag, coefficient * 0x1p-64F));
    }
#pragma GCC unroll 4
    for (std::size_t v = 0; v < count; ++v)
      powers[v] =
          hn::BitCast(tag, hn::BitCast(integer_tag, powers[v]) + hn::ShiftLeft<23>(exponents[v]));
    return powers;
  }

  [[nodiscard]] HWY_INLINE bool were_in_range() const {
    return hn::AllTrue(integer_tag,
                       hn::ShiftRight<7>(hn::Xor(any_, all_)) == hn::Zero(integer_tag));
  }

 private:
  static constexpr int in_range = std::bit_cast<int>(0x1p23F);

  Vector shifter_;
  hn::Vec<decltype(integer_tag)> any_, all_;  // Of the bits of the shifted logits.
};

std::optional<Partial> weigh_close(const float* logits, std::span<float> weights,
                                   const Streams& streams) {
  const float twos = std::rint(*logits * to_base_two);
  // Without a fused multiply-add, a large logit's product would lose the digits that matter.
  if (!(std::abs(twos) <= (HWY_NATIVE_FMA ? 0x1p20F : 32))) return std::nullopt;
  Powers powers(twos);
  float* const to = weights.data();
  const std::size_t last = weights.size() - lanes;
  std::size_t at = 0;
  auto [input, output, logit_bytes, probability_bytes] = streams;
  Vector sum = hn::Zero(tag);
  while (at + (3 * lanes) <= last) {
    // Short runs of additions keep the rounding small, however few lanes there are.
    Vector of_run = hn::Zero(tag);
    for (const std::size_t end = std::min(at + (64 * lanes), last + 1 - (3 * lanes)); at < end;
         at += 4 * lanes) {
      const auto four = powers.of<4>(logits + at);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < 4; ++v) {
        if (v * lanes % widest_vector == 0) {
          fetch_ahead(input + (v * lanes * logit_bytes));
          fetch_ahead(output + (v * lanes * probability_bytes));
        }
        hn::StoreU(four[v], tag, to + at + (v * lanes));
      }
      input += 4 * lanes * logit_bytes;
      output += 4 * lanes * probability_bytes;
      of_run += (four[0] + four[1]) + (four[2] + four[3]);
    }
    sum += of_run;
    if (!powers.were_in_range()) return std::nullopt;
  }
  // The last vector overlaps the one before.
  for (; at < weights.size(); at += lanes) {
    const std::size_t from = std::min(at, last);
    const Vector weight = powers.of<1>(logits + from)[0];
    hn::StoreU(weight, tag, to + from);
    sum += hn::IfThenZeroElse(hn::FirstN(tag, at - from), weight);
  }
  if (!powers.were_in_range()) return std::nullopt;
  return Partial{static_cast<double>(twos) / to_base_two, hn::GetLane(hn::SumOfLanes(tag, sum))};
}

/// `fixed` is the vectors in a row, or 0 if that is known only at run time.
template <std::size_t fixed>
void normalise_with(const float* weights, std::size_t rows, std::size_t classes,
                    float* probabilities) {
  const std::size_t last = fixed > 0 ? fixed - 1 : (classes - 1) / lanes;
  const auto in_row = hn::FirstN(tag, classes - (last * lanes));
  HWY_ALIGN std::array<float, widest_vector> factors;
  for (std::size_t start = 0; start < rows * classes; start += widest_vector * classes) {
    const auto sum_of_row = [&](std::size_t row) HWY_ATTR {
      const float* const from = weights + start + (row * classes);
      Vector sum = hn::IfThenElseZero(in_row, hn::LoadU(tag, from + (last * lanes)));
      for (std::size_t v = 0; v < last; ++v) sum += hn::LoadU(tag, from + (v * lanes));
      return sum;
    };
    for (std::size_t row = 0; row < widest_vector; row += lanes) {
      const Vector sums =
          reduce_each(sum_of_row, [](Vector a, Vector b) HWY_ATTR { return a + b; }, row);
      hn::Store(hn::Set(tag, 1) / sums, tag, &factors[row]);
    }
    // Each row's last vector spills into the next row, which then overwrites that.
#pragma GCC unroll 4
    for (std::size_t row = 0; row < widest_vector; ++row) {
      const Vector factor = hn::Set(tag, factors[row]);
      for (std::size_t v = 0, at = start + (row * classes); v <= last; ++v, at += lanes)
        hn::StoreU(hn::LoadU(tag, weights + at) * factor, tag, probabilities + at);
    }
  }
}

void normalise(const float* weights, std::size_t rows, std::size_t classes, float* probabilities) {
  constexpr std::array by_vectors{normalise_with<0>, normalise_with<1>, normalise_with<2>,
                                  normalise_with<3>, normalise_with<4>};
  const std::size_t vectors = divide_up(classes, lanes);
  by_vectors.at(vectors < by_vectors.size() ? vectors : 0)(weights, rows, classes, probabilities);
}

CloseLoops close_loops() { return {weigh_close, normalise}; }

}  // namespace
}  // namespace kerngauge::softmax::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kerngauge::softmax {

HWY_EXPORT(close_loops);

CloseLoops CloseLoops::best() { return HWY_DYNAMIC_DISPATCH(close_loops)(); }

}  // namespace kerngauge::softmax
#endif
