// The data of the page's views. page/data.d.ts gives their shapes.
#pragma once

#include "analysis/gate/fleet.hpp"
#include "analysis/report/report.hpp"

namespace kerngauge {

/// A run that the view "One run" offers.
struct OfferedRun {
  const RunResult* run;
  std::string label;
  std::string node;  ///< Set if this is the run by which a fleet's node was judged.
};

Json run_view(std::span<const OfferedRun> offered);
/// The first group is the base.
Json compare_view(std::span<const RunGroup> environments, const GateOptions& gate);
/// The runs must come oldest first.
Json history_view(std::span<const RunResult* const> runs, const GateOptions& gate);
/// Each node against its peers or, with a `base`, against itself.
Json fleet_view(const Fleet* base, const Fleet& fleet, const GateOptions& gate);

/// Rounds to five significant digits, which keeps the page small.
double rounded(double value);
/// At most 100 of the repetitions, evenly spaced.
Json sample_list(Samples seconds);

}  // namespace kerngauge
