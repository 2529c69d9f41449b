// What a comparison of runs with `--preset driver` adds, so that it reads as a decision.
#pragma once

#include "analysis/gate/comparison.hpp"
#include "analysis/gate/pairing.hpp"

namespace kerngauge {

/// In the order in which they are shown.
inline constexpr std::array areas{"launching", "memory",    "copies",
                                  "compiling", "libraries", "kernels"};

/// Gives each case its area, and the comparison its `rollout` if any case has one.
void add_rollout(Comparison& comparison, std::span<const Pairing> pairings, const RunContext& base,
                 const RunContext& newer);

/// The comparison of one area's cases alone.
Comparison within_area(Comparison comparison, const std::string& area);

}  // namespace kerngauge
