// Decides about one case from the evidence that there is. docs/gating.md gives the rules.
#pragma once

#include <cstdint>

#include "analysis/stored_run.hpp"

namespace kerngauge {

enum class Verdict : std::uint8_t { error, missing, slower, inconclusive, faster, same, added };
std::string verdict_name(Verdict verdict);

enum class Evidence : std::uint8_t {
  none,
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
  Interval interval{};  ///< Of the ratio.
  double visible = 0;   ///< The smallest slowdown that this much noise would have let it call one.
};

struct Criteria {
  double threshold = 0.05;
  double single_threshold = 4;
  std::size_t cases = 1;   ///< How many are judged together, and so share the risk of an alarm.
  double usual_drift = 0;  ///< Of `drift`, over those cases.
};

/// From logarithms of the ratio. A change counts if its interval clears `bar`, and it is itself
/// beyond the threshold.
Judgement decide(Evidence evidence, double shift, Interval interval, double bar,
                 const Criteria& criteria);

/// One case in each run of a side, none of them failed. The base's newest run comes first.
using Sightings = std::span<const StoredCase* const>;

/// How far, in logarithms, a slow run of a history lies above its median.
double drift(Sightings history);

Judgement judge_stored(Sightings base, Sightings fresh, const Criteria& criteria);

}  // namespace kerngauge
