// Writes a run as Google Benchmark's JSON. docs/results.md describes the format.
#pragma once

#include "analysis/results/result.hpp"

namespace kerngauge {

inline constexpr int result_format_version = 1;

/// For each case, a row for each round and then the aggregates; or one row that says why not.
std::string result_file_text(const RunResult& run);

/// Like `result_file_text` with only the rounds, one a line, so that a diff shows whole rounds.
std::string baseline_file_text(const RunResult& run);
/// Whether the text has the layout that `baseline_file_text` gives, which no other program writes.
bool is_baseline_file_text(const std::string& text);

/// Adds our fields to a row that Google Benchmark wrote for one of our cases.
void annotate_row(Json& row, const CaseResult& result);

/// Rounds to the six digits that a baseline keeps.
double rounded_for_baseline(double value);

}  // namespace kerngauge
