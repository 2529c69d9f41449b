// The one path from times to a verdict. `compare`, `ab`, `run --against` and `baseline save` all
// hand their runs to it.
#pragma once

#include <functional>

#include "analysis/gate/comparison.hpp"

namespace kerngauge {

struct Scope {
  Pattern selected;
  /// Whether the new side must have a selected case that the base expects, given its newest run.
  std::function<bool(const CaseInRun&)> expected = [](const CaseInRun&) { return true; };
  /// The fleet's size. Its nodes share the risk of an alarm, and a slow machine is no excuse.
  std::size_t nodes = 0;
  /// Whether a case that failed counts although it is not selected, as a run's ceilings are not.
  bool keeps_failures = false;
};

/// The new side's runs come oldest first. A base with no runs has nothing to judge by.
Comparison compare_runs(const Base& base, std::span<const RunResult> newer,
                        const GateOptions& options, const Scope& scope = {});

}  // namespace kerngauge
