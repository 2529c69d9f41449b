// Lays a filter's weights out in the order in which the inner loops read them.
#pragma once

#include "kernels/dpu/runner/simd.hpp"

namespace kerngauge::dpu {

struct Weights {
  std::size_t first_channel, channels;
  std::size_t per_tap;  ///< Values of input that each tap reads.
  /// The `per_tap` weights of an output channel at one of the filter's taps.
  std::function<const std::int8_t*(std::size_t channel, std::size_t tap)> at;
};

/// Sets the run, the blocks and the words of a filter that has its taps. A channel's sum starts
/// from `starts`, less what `simd.zero` in each value will add to it.
void pack(Filter& filter, const Weights& weights, std::span<const std::int32_t> starts,
          std::size_t block_vectors, const Simd& simd);

}  // namespace kerngauge::dpu
