// Decides about one case from the evidence that there is. docs/gating.md gives the rules.
#pragma once

#include <cstdint>

#include "analysis/gate/reference.hpp"
#include "support/statistics.hpp"

namespace kerngauge {

/// The verdicts on a case, the worst first.
enum class Verdict : std::uint8_t {
  error,
  missing,
  slower,
  inconclusive,
  faster,
  same,
  added,
  skipped
};
std::string verdict_name(Verdict verdict);

enum class Evidence : std::uint8_t {
  none,
  counts,
  pairs,
  nodes,
  peers,
  history,
  ranks,
  aggregates,
  few_samples,
  one_sample
};
std::string evidence_name(Evidence evidence);

struct Judgement {
  Verdict verdict = Verdict::inconclusive;
  Evidence evidence = Evidence::none;
  double ratio = 0;     ///< New time over base time. 0 unless both sides were timed.
  Interval interval{};  ///< The interval of the ratio.
  double visible = 0;   ///< The smallest slowdown that this much noise would have let the gate see.
};

inline constexpr double default_single_threshold = 4;

/// The ratio from which a slowdown that cannot be proved is a suspect.
inline constexpr double suspect_ratio = 1.5;

struct Criteria {
  double threshold = 0.05;
  double single_threshold = default_single_threshold;
  std::size_t cases = 1;  ///< How many are judged together, and so share the risk of an alarm.
  MachineNoise noise;
};

/// Judges a shift and its interval, both logarithms of the ratio. A change counts if its interval
/// clears `bar`, and the change itself is beyond the threshold.
Judgement decide(Evidence evidence, double shift, Interval interval, double bar,
                 const Criteria& criteria);

/// One case in each of the new side's runs, the oldest first, all of them timed.
using NewRuns = std::span<const CaseResult* const>;

/// The logarithm of the new side's time.
double level_of(NewRuns newer);

Judgement judge_stored(const Reference& base, NewRuns newer, const Criteria& criteria);

/// The logarithms of both sides' times.
struct Levels {
  double base, newer;
};

/// The times by which the new side measured `suspect_ratio` times the base, and clearly more than
/// the base has shown; or nothing. One disturbed sample or run, on either side, changes neither.
std::optional<Levels> far_beyond(const Reference& base, NewRuns newer, const Criteria& criteria);

}  // namespace kerngauge
