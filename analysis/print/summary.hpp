// Results as tables for people.
#pragma once

#include "analysis/results/soak.hpp"

namespace kerngauge {

/// A table for each workload, with its footnotes.
std::string timing_tables(std::span<const CaseResult> results, bool colour);

/// For each workload, the fastest variant on each device, and its share of the ceiling.
std::string answer_text(std::span<const CaseResult> results, bool colour);

/// The times of another program's cases.
std::string program_table(std::span<const CaseResult> results, bool colour);

/// Each case's instructions and allocations, or why it has none.
std::string count_table(std::span<const CaseResult> results, bool colour);

/// The share of the ceiling, such as "87%".
std::string share_cell(const CaseResult& result);
/// Half the range of the times over their median, such as "±1.2%".
std::string spread_cell(const std::vector<double>& times);

/// Each case's status, with its measured error beside the tolerance.
std::string verification_table(std::span<const CaseResult> results, bool colour);

/// The reason for each case that is not `ok`, and the counts of verified and failed cases.
std::string closing_lines(std::span<const CaseResult> results, bool colour);

/// Each device's speed and power in the second half of a soak of so many seconds.
std::string soak_text(std::span<const Soaked> loads, double seconds, bool colour);

/// What a device gains over the processor once its first call and its transfers are counted. It is
/// empty unless some of the workload's results have the phases `first` and `steady`, and on a
/// device other than the processor also `upload` and `download`.
std::string break_even_text(std::span<const CaseResult* const> results);

}  // namespace kerngauge
