// Why a case's time may have changed, from what both sides recorded.
#pragma once

#include "analysis/gate/comparison.hpp"

namespace kerngauge {

/// The notes in which `ab` says that it measured a case the program's own way, and that the base
/// failed in some samples.
inline constexpr const char* sampling_note = "sampling";
inline constexpr const char* failures_note = "failures";

/// Adds those notes to the detail of a timed case, and the likely causes unless it is the same.
void add_likely_causes(CaseVerdict& verdict, const CaseResult& base, const CaseResult& newer);

}  // namespace kerngauge
