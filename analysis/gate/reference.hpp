// What a case's history shows: its level, and how far runs of unchanged code stray from that.
// Times are logarithms here, so that a difference is a ratio.
#pragma once

#include "analysis/gate/history.hpp"

namespace kerngauge {

using Logs = std::vector<double>;

/// From so many runs on, the most extreme one is set aside, and no allowance is made for luck.
inline constexpr std::size_t long_history = 20;

struct Reference {
  struct Point {
    CaseInRun seen;
    double deviation;  ///< The run's distance from the level, as far as it counts as noise.
  };

  double level = 0;
  std::vector<Point> points;  ///< The oldest first. There is at least one.
  Logs spread;                ///< Their deviations in order, without those of disturbed runs.
  double kept_noise = 0;      ///< The largest deviation of a run that was kept with --noise.

  [[nodiscard]] bool is_long() const { return points.size() >= long_history; }
  /// How far the spread reaches from the level. Neither is negative.
  [[nodiscard]] double above() const;
  [[nodiscard]] double below() const;
};

/// The history must have a timed run.
Reference reference_of(const History& history);
/// The reference of runs that have no order, such as those of a node's peers.
Reference reference_of(std::span<const CaseInRun> runs);

/// A case's level: the median of its accepted times or, with no ledger, of runs since a step.
double level_seconds(const History& history);

/// What the cases of a base show together. One case's runs can agree by luck, but not all.
struct MachineNoise {
  double reach = 0;      ///< The typical case's `Reference::above`.
  double deviation = 0;  ///< The typical case's standard deviation.
  double fluke = 0;      ///< How far single samples often jump, where they do.
  double run_shift = 0;  ///< How much slower the whole new run is, if whole runs have varied so.
  std::size_t cases = 1;

  /// Flukes have a long tail: the next may be far larger than those that were seen.
  [[nodiscard]] double reach_of_flukes() const { return 4 * fluke; }
};

/// `shifts` has, for each reference, how far the new side lies above its level.
MachineNoise machine_noise(std::span<const Reference> references, const Logs& shifts);

/// How far above its level one further sample may lie, in a history that reaches so far.
double reach_of_one_sample(double spread, std::size_t runs);

}  // namespace kerngauge
