// Reads data.js, in which github-action-benchmark keeps a run for each commit.
#pragma once

#include <filesystem>

#include "analysis/results/result.hpp"

namespace kerngauge {

/// Whether the path names such a file: NAME.js, or NAME.js#SUITE for one of its suites.
bool is_action_history(const std::filesystem::path& path);

/// The suite's runs, the oldest first. A fault is a UsageError that names the file.
std::vector<RunResult> read_action_history(const std::filesystem::path& path);

}  // namespace kerngauge
