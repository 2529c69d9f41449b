// Finds where a history of times stepped to another level. docs/report.md gives the method.
#pragma once

#include <vector>

#include "support/statistics.hpp"

namespace kerngauge {

struct ChangePoint {
  std::size_t run;        ///< The first at the new level.
  double ratio;           ///< Of the new level to the old.
  bool is_sharp = false;  ///< Whether the runs around it leave no doubt of its place.
};

/// Takes a time for each run, or 0 where there is none. Steps under `threshold` are not given.
std::vector<ChangePoint> change_points(Samples times, double threshold);

/// Change points of several cases that go the same way, and lie so close that they may have one
/// cause.
struct Event {
  std::size_t run;
  std::vector<std::pair<std::size_t, double>> ratios;  ///< With each case's index.
};

/// Takes each case's change points. The events come in the order of their runs.
std::vector<Event> group_into_events(const std::vector<std::vector<ChangePoint>>& cases);

}  // namespace kerngauge
