// Why a case's time may have changed, from what both sides recorded.
#pragma once

#include "analysis/gate/comparison.hpp"
#include "analysis/gate/history.hpp"

namespace kerngauge {

/// The notes in which `ab` says that it measured a case the program's own way, and that the base
/// failed in some samples.
inline constexpr const char* sampling_note = "sampling";
inline constexpr const char* failures_note = "failures";

/// Adds those notes to a timed case's detail, and the likely causes unless its verdict is `same`.
void add_likely_causes(CaseVerdict& verdict, const CaseResult& base, const CaseResult& newer);

/// Tells a changed machine from changed code. The `peak` cases run in the same rounds as the
/// others, so a case's ceiling is its control. This gives how many times as long the control took
/// on the new side. It is 1 where that says nothing: on a GPU, with no control, or where a
/// compiler, flag, library or driver changed too, since that may be what slowed both. Each side has
/// one case in its runs, the oldest first.
double machine_ratio(std::span<const CaseInRun> base, std::span<const CaseInRun> newer);

}  // namespace kerngauge
