// What can go wrong, and the exit status that each kind gives.
#pragma once

#include <cstdint>
#include <stdexcept>

namespace kerngauge {

enum class ExitStatus : std::uint8_t {
  done = 0,
  regression = 1,
  bad_input = 2,
  failed = 3,
  no_verdict = 4,
};

/// Thrown with the reason why a back end or a variant cannot run here. That is no failure.
struct Unavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace kerngauge
