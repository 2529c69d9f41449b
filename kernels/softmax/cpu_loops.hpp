// The inner loops of `tuned` on the processor. They work on floats; other types are converted in
// pieces that stay in the first-level cache.
#pragma once

#include <array>

#include "kernels/softmax/softmax.hpp"

namespace kerngauge::softmax {

/// Every vector's length divides it.
inline constexpr std::size_t widest_vector = 16;
inline constexpr std::size_t most_narrow_classes = 160;

/// Of a piece of a row: the logit whose weight would be 1, which is finite, and its weights' sum.
struct Partial {
  double reference;
  float sum;
};

/// Entry d is the weight of an int8 logit that is d below the maximum.
using WeightTable = std::array<float, 256>;

struct Loops {
  /// Whole rows, a vector's length of them at a time, so `widest_vector` must divide their count.
  /// It reads and writes up to a vector beyond them.
  void (*narrow_rows)(const float* logits, std::size_t rows, std::size_t classes,
                      float* probabilities);
  // These take at least `widest_vector` values.
  Partial (*weigh)(const float* logits, std::span<float> weights);
  Partial (*weigh_bytes)(const I8* logits, const WeightTable& table, std::span<float> weights);
  void (*scale)(float factor, std::span<float> weights);

  void (*widen_bytes)(const I8* from, float scale, std::span<float> to);
  void (*widen_halves)(const Half* from, std::span<float> to);
  void (*widen_bfloats)(const BFloat16* from, std::span<float> to);
  void (*round_to_halves)(std::span<const float> from, float factor, Half* to);
  void (*round_to_bfloats)(std::span<const float> from, float factor, BFloat16* to);

  /// In the instruction set that Highway chooses.
  static Loops best();
};

}  // namespace kerngauge::softmax
