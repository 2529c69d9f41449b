// Tells a changed machine from changed code. Each run of kerngauge times the ceilings in the same
// rounds as its cases, so they serve as control loops.
#pragma once

#include "analysis/gate/history.hpp"

namespace kerngauge {

/// The note of a case whose ceiling was interrupted in every round, and so is no control.
inline constexpr const char* disturbed_ceiling_note = "disturbed_ceiling";

/// How many times as long the case's control took on the new side. 1 where that says nothing: on a
/// GPU, with no control, or where a compiler, flag, library or driver changed too, since that may
/// be what slowed both. Each side has one case in its runs, the oldest first.
double machine_ratio(std::span<const CaseInRun> base, std::span<const CaseInRun> newer);

}  // namespace kerngauge
