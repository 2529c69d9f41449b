// Which variant wins over a sweep of the axis `classes`, and where `auto` picks a slower one.
#pragma once

#include <span>
#include <string>

#include "analysis/results/result.hpp"

namespace kerngauge {

/// For one workload's results. Empty unless several variants were timed at several values.
std::string crossover_text(std::span<const CaseResult* const> results);

}  // namespace kerngauge
