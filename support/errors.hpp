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

/// A fault in the arguments or in a file that was given. Its message names the cause. Status 2.
struct UsageError : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

/// An output cannot be written, as on a full disk. Status 2.
struct OutputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Thrown with the reason why a back end or a variant cannot run here. That is no failure.
struct Unavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace kerngauge
