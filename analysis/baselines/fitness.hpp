// What of a run is fit to be kept as a baseline.
#pragma once

#include "analysis/gate/history.hpp"

namespace kerngauge {

/// A failed case of ours is a std::runtime_error. A debug build, a shard or an unfinished run is a
/// UsageError.
void require_fit(const RunResult& run);

/// That may leave it none.
void leave_out_disturbed_rounds(CaseResult& result);

/// The saved run that already has these times, or null. It would pass for a second run that agrees.
const RunResult* twin_of(const CaseResult& result, const RunContext& context,
                         const History& history);

}  // namespace kerngauge
