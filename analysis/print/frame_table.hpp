// Where the time of a frame goes, for the cases that run a network.
#pragma once

#include <span>
#include <string>

#include "analysis/results/result.hpp"

namespace kerngauge {

/// With a blank line after it. Empty if no result has a latency.
std::string frame_table(std::span<const CaseResult* const> results, bool colour);

}  // namespace kerngauge
