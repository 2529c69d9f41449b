// A shield against libraries that abort on an error, as VART and XIR do.
#pragma once

#include <functional>
#include <string>

#include "support/errors.hpp"

namespace kerngauge {

/// The isolated work aborted. The message is what the library logged as fatal, or else the signal.
struct Aborted : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Runs the work in a forked copy of this process, and gives the text that it returns. What it
/// throws is thrown here, and what it prints on standard error is dropped. Throws Aborted.
std::string run_isolated(const std::function<std::string()>& work);

/// Whether this process is a copy that `run_isolated` forked.
bool is_isolated();

}  // namespace kerngauge
