// A network on the host: whether it can run there, seeded numbers for it, and its plainest
// evaluation.
#pragma once

#include "models/network.hpp"

namespace kerngauge::models {

/// Up to this many products of two bytes, a sum stays within 32 bits.
inline constexpr std::size_t most_terms = (std::size_t{1} << 17U) - 1;
inline constexpr std::size_t most_addends = 64;
/// In size. Its step is still a float, and untrained weights can take activations that far.
inline constexpr int largest_fix_point = 120;

/// The values of every layer, to which all other code is held bit for bit. The network must have
/// passed `why_not_runnable`.
std::vector<Values> run_reference(const Network& network, const std::vector<Values>& inputs);

/// The first layer whose op, sizes or fix points the host cannot run, and why; otherwise nothing.
/// The host's code trusts a network that has passed here.
std::string why_not_runnable(const Network& network);

/// Draws weights and biases, and chooses fix points so that activations neither die nor saturate
/// on inputs between -64 and 63. The result is the same on every platform.
void seed_weights(Network& network);

}  // namespace kerngauge::models
