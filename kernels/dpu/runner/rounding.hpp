// Finds the integer operations that round a layer's sums as the DPU does.
#pragma once

#include "kernels/dpu/runner/simd.hpp"

namespace kerngauge::dpu {

struct Finish {
  Rounding rounding;
  std::vector<std::int32_t> starts;  ///< What each channel's sum must start from.
};

/// An output is `(sum + biases[channel]) / 2^shift`, through the layer's activation. No sum is
/// larger in size than `largest_sum`.
Finish plan_rounding(const models::Layer& layer, int shift, const std::vector<double>& biases,
                     double largest_sum);

/// The same for a window's sums of products with weights at that fix point.
Finish plan_sums(const models::Network& network, const models::Layer& layer, int weights_fix_point);

}  // namespace kerngauge::dpu
