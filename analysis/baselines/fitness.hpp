// What of a run is fit to be kept as a baseline.
#pragma once

#include "analysis/gate/history.hpp"

namespace kerngauge {

/// Throws std::runtime_error for a failed case of ours, and UsageError for a debug build, a shard
/// or an unfinished run.
void require_fit(const RunResult& run);

/// Removes the disturbed rounds, which may leave the result with none.
void leave_out_disturbed_rounds(CaseResult& result);

/// The saved run that already has these times, or null. A copy would pass for a run that agrees.
const RunResult* twin_of(const CaseResult& result, const RunContext& context,
                         const History& history);

}  // namespace kerngauge
