// Finds where a history of times stepped to another level. docs/report.md gives the method.
#pragma once

#include <vector>

#include "support/statistics.hpp"

namespace kerngauge {

struct ChangePoint {
  std::size_t run;        ///< The first run at the new level.
  double ratio;           ///< The new level over the old.
  bool is_sharp = false;  ///< Whether the runs around it leave no doubt of its place.
};

/// The steps beyond `threshold` in `times`, which has a time for each run, or 0 for none.
std::vector<ChangePoint> change_points(Samples times, double threshold);

/// Change points of several cases that go the same way, and lie so close that they may have one
/// cause.
struct Event {
  std::size_t run;
  std::vector<std::pair<std::size_t, double>> ratios;  ///< Each case's index and ratio.
};

/// Groups the change points, given case by case, into events in the order of their runs.
std::vector<Event> group_into_events(const std::vector<std::vector<ChangePoint>>& cases);

}  // namespace kerngauge
