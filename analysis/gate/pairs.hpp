// Judges a case whose rounds were taken on both sides back to back, and says when there are enough.
#pragma once

#include <array>

#include "analysis/gate/judge.hpp"

namespace kerngauge {

/// The counts of pairs at which a case is judged. Looking only there keeps the risk of an alarm.
inline constexpr std::array<std::size_t, 7> pairs_at_looks{12, 20, 40, 80, 160, 320, 640};
/// The count of pairs at which an undecided case is given up, unless a budget has time left.
inline constexpr std::size_t usual_pair_limit = 80;

struct PairedJudgement {
  Judgement judgement;
  bool by_cpu_time = false;
  double base_value = 0, new_value = 0;  ///< The median pair's times, on the clock judged.
  /// Whether the case is far slower on average, but not in the median. The times are then means.
  bool is_slow_at_times = false;
};

/// Both results must have the same number of rounds, and at least one.
PairedJudgement judge_pairs(const CaseResult& base, const CaseResult& newer,
                            const Criteria& criteria);

/// Whether this is a look at which the case is slower, or at which a slowdown of `to_exclude` and
/// of the threshold is excluded.
bool pairs_suffice(const CaseResult& base, const CaseResult& newer, const Criteria& criteria,
                   double to_exclude);

}  // namespace kerngauge
