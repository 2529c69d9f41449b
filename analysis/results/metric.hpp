// What a gate can judge: a time, a count, or a counter of the program's.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace kerngauge {

struct Metric {
  std::string name = "time";
  bool more_is_better = false;

  [[nodiscard]] bool is_time() const { return name == "time"; }
  [[nodiscard]] bool is_in_seconds() const { return is_time() || name == "cpu_time"; }
  /// Whether it is counted with callgrind, and not timed.
  [[nodiscard]] bool is_count() const { return name == "instructions" || name == "allocations"; }
  [[nodiscard]] std::string format(double value) const;

  bool operator==(const Metric&) const = default;
};

using Metrics = std::vector<Metric>;

/// Parses a list such as "time,items_per_second:higher". A fault is a UsageError.
Metrics parse_metrics(const std::string& list);
/// The list that `parse_metrics` takes.
std::string metrics_text(const Metrics& metrics);

/// How many are no counts, and so share the risk of a false alarm.
std::size_t noisy_metrics(const Metrics& metrics);
bool has_counts(const Metrics& metrics);
bool has_only_counts(const Metrics& metrics);

}  // namespace kerngauge
