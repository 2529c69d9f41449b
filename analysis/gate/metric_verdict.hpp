// Judges a case by something other than its time. docs/counting.md gives the rules.
#pragma once

#include <deque>

#include "analysis/gate/comparison.hpp"
#include "analysis/gate/pairing.hpp"

namespace kerngauge {

/// The verdict by instructions or allocations, on a case that both sides ran.
CaseVerdict count_verdict(const Pairing& pairing, const Metric& metric, double threshold);

/// The counts that a case is held against: the accepted ones, or else those of its newest run that
/// has any. Null if it has none.
const Counts* counts_of(const History& history);

/// For a verdict by `cpu_time`, in which work that has moved to another thread would look like a
/// gain.
void allow_for_other_threads(CaseVerdict& verdict, const Pairing& pairing);

/// The case with a metric's values in place of its times, so that more is worse, and the rules for
/// times can judge them. Nothing if a round lacks the value, or has one that is not positive.
std::optional<CaseResult> with_metric_as_time(const CaseResult& result, const Metric& metric);

/// The verdict on a case whose counter or CPU time the rules for times cannot judge: one that is
/// absent, is not positive, or is the same in every round. Nothing for any other case.
std::optional<CaseVerdict> exact_verdict(const Pairing& pairing, const Metric& metric,
                                         double threshold);

/// Makes and owns pairings in which a metric's values stand for the times.
class MetricView {
 public:
  explicit MetricView(Metric metric) : metric_(std::move(metric)) {}
  /// The pairing must have no `exact_verdict`.
  const Pairing& of(const Pairing& pairing);

 private:
  std::vector<CaseInRun> of(const std::vector<CaseInRun>& runs);

  Metric metric_;
  std::deque<CaseResult> results_;
  std::deque<History> histories_;
  std::deque<Pairing> pairings_;
};

}  // namespace kerngauge
