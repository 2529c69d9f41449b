// Results for other stores. docs/report.md describes both formats.
#pragma once

#include <span>

#include "analysis/results/result.hpp"

namespace kerngauge {

std::string export_csv(std::span<const RunResult> runs);

/// Bencher Metric Format. It cannot hold a failed case, which gets a warning, or a name twice,
/// which is a UsageError.
std::string export_bencher(std::span<const RunResult> runs, std::vector<std::string>& warnings);

}  // namespace kerngauge
