// Changes to a testbed. None loosens the gate unless it was asked to.
#pragma once

#include "analysis/baselines/testbeds.hpp"
#include "support/errors.hpp"
#include "support/pattern.hpp"

namespace kerngauge {

struct SaveRequest {
  std::filesystem::path root;
  std::string testbed;  ///< If empty, it is found from the hardware.
  std::optional<Pattern> reset;
  std::size_t keep = 10;  ///< How many runs of each case to keep.
  bool noise = false, allow_errors = false, allow_debug_library = false;
};

/// What was done, or why nothing was.
struct TestbedChange {
  ExitStatus status = ExitStatus::done;
  std::vector<std::string> lines, warnings;
};

/// A run with a failed case is a std::runtime_error, and any other fault a UsageError.
TestbedChange save_baseline(const RunResult& run, const SaveRequest& request);

/// Starts a testbed from the newest runs of a history that another tool kept, the oldest first.
TestbedChange import_history(std::vector<RunResult> runs, const SaveRequest& request);

/// Makes the testbed no longer expect the matching cases.
TestbedChange drop_cases(const std::filesystem::path& testbed, const Pattern& pattern);

}  // namespace kerngauge
