// Runs a tool to its end, and keeps what it printed.
#pragma once

#include "support/process/subprocess.hpp"

namespace kerngauge {

struct Captured {
  bool clean = false;  ///< Whether it exited with status 0.
  std::string out, errors;
};

/// `input` is the tool's standard input. Throws UsageError if the tool cannot be started.
Captured capture(const Command& command, std::string_view input = "");

bool is_on_path(const std::string& program);

}  // namespace kerngauge
