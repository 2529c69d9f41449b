// Results as tables for people.
#pragma once

#include <span>
#include <string>

#include "analysis/results/result.hpp"
#include "support/errors.hpp"

namespace kerngauge {

/// A table for each workload, with its footnotes.
std::string timing_tables(std::span<const CaseResult> results, bool colour);

/// Each case's status, with its measured error beside the tolerance.
std::string verification_table(std::span<const CaseResult> results, bool colour);

/// Why each case that is not `ok` is not, and how many are.
std::string closing_lines(std::span<const CaseResult> results, bool colour);

/// A run that verified nothing has not succeeded either.
ExitStatus status_of(std::span<const CaseResult> results);

}  // namespace kerngauge
