// Finds the integer operations that round a layer's sums as the DPU does.
#pragma once

#include <functional>

#include "models/network.hpp"

namespace kerngauge::dpu {

/// How sums become bytes. The first two kinds give what `exactly` would, for the layers that they
/// can be set up for.
struct Rounding {
  enum class Kind : std::uint8_t { shift, leaky, exactly };
  Kind kind = Kind::exactly;
  /// `shift`: the sum, which starts from the bias and half a step, is shifted and clamped.
  int shift = 0;
  std::int32_t low = -128, high = 127;
  /// `leaky`: a sum below zero is held above `lowest`, times `slope`, and shifted by `slope_shift`.
  std::int32_t slope = 0, lowest = 0;
  int slope_shift = 0;
  std::function<std::int8_t(std::int32_t sum, std::size_t channel)> exactly;
};

struct Finish {
  Rounding rounding;
  std::vector<std::int32_t> starts;  ///< What each channel's sum must start from.
  std::vector<double> biases;        ///< What `exactly` adds to it.
};

/// An output is `(sum + biases[channel]) / 2^shift`, through the layer's activation. No sum is
/// larger in size than `largest_sum`.
Finish plan_rounding(const models::Layer& layer, int shift, const std::vector<double>& biases,
                     double largest_sum);

/// The same for a window's sums of products with weights at that fix point.
Finish plan_sums(const models::Network& network, const models::Layer& layer, int weights_fix_point);

/// For a bilinear upsampling, whose weights along each axis add up to twice its factor.
Finish plan_blends(const models::Network& network, const models::Layer& layer);

/// Of a layer that takes each value of its one operand to another: a hard sigmoid or a hard swish.
std::function<std::int8_t(std::int8_t)> value_function(const models::Network& network,
                                                       const models::Layer& layer);

}  // namespace kerngauge::dpu
