// What `auto` leaves in the result, on the processor and on a board.
#pragma once

#include <fmt/format.h>

#include <cstdlib>

#include "devices/variant.hpp"
#include "kernels/softmax/int8.hpp"

namespace kerngauge::softmax {

inline Steps as_chosen(Steps steps, Way way) {
  const char* const value = std::getenv(forcing_variable);
  const std::string variant = way == Way::simd ? "tuned" : way_name(way);
  steps.notes["ran"] = variant;
  steps.notes[forcing_variable] = value != nullptr && *value != '\0' ? value : "unset";
  steps.notes["caveat"] =
      fmt::format("auto ran {}{}; {} is {}", variant, way == Way::simd ? " (SIMD)" : "",
                  forcing_variable, steps.notes[forcing_variable]);
  return steps;
}

}  // namespace kerngauge::softmax
