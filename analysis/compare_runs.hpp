// Judges stored runs against stored runs.
#pragma once

#include <functional>

#include "analysis/comparison.hpp"

namespace kerngauge {

struct Scope {
  Pattern selected;
  /// Whether the new side must have a selected case of the base.
  std::function<bool(const StoredCase&)> expected = [](const StoredCase&) { return true; };
  /// Of a fleet, which share the risk of an alarm. A slower machine is then no excuse.
  std::size_t nodes = 0;
};

/// Each side's runs come oldest first. The newest of the base says which cases and hardware are
/// expected.
Comparison compare_runs(std::span<const StoredRun> base, std::span<const StoredRun> fresh,
                        const GateOptions& options, const Scope& scope = {});

}  // namespace kerngauge
