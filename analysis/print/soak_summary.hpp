// What `run --soak` found.
#pragma once

#include <span>

#include "analysis/results/result.hpp"
#include "support/json.hpp"

namespace kerngauge {

struct Soaked {
  CaseResult result;     ///< With a round for each slice of the time.
  double alone_seconds;  ///< Of one operation in the run's short rounds.
  std::string location;  ///< Devices with the same one have the same sensor.
};

std::string soak_text(std::span<const Soaked> loads, double seconds, bool colour);
Json soak_json(std::span<const Soaked> loads, double seconds);

}  // namespace kerngauge
