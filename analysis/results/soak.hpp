// What `run --soak` found.
#pragma once

#include "analysis/results/result.hpp"

namespace kerngauge {

struct Soaked {
  CaseResult result;     ///< With a round for each slice of the time.
  double alone_seconds;  ///< The time of one operation in the run's short rounds.
  std::string location;  ///< Devices with the same location have the same sensor.
};

/// The second half of a soak's slices as one round, when the device has warmed up.
Round settled(const CaseResult& result);

struct TotalPower {
  double watts = 0;
  std::vector<std::string> unmeasured, sharing;  ///< Devices, and pairs of them on one sensor.
};
TotalPower total_power(std::span<const Soaked> loads);

Json soak_json(std::span<const Soaked> loads, double seconds);

}  // namespace kerngauge
