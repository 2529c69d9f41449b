// What a device gains over the processor once its first call and its transfers are counted, in
// words.
#pragma once

#include <span>
#include <string>

#include "analysis/results/result.hpp"

namespace kerngauge {

/// For one workload's results. Empty unless some have the phases `first` and `steady`, and on a
/// device other than the processor also `upload` and `download`.
std::string break_even_text(std::span<const CaseResult* const> results);

}  // namespace kerngauge
