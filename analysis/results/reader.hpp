// Reads result files: ours, and those of any Google Benchmark program.
#pragma once

#include <filesystem>
#include <span>

#include "analysis/results/result.hpp"

namespace kerngauge {

/// A fault is a UsageError that names the source.
RunResult interpret_run(const Json& document, const std::string& source);
RunResult parse_run(std::string bytes, const std::string& source);

/// A folder's .json files except policy.json, sorted by name. None if the path is no folder; a
/// folder that cannot be read is a UsageError.
std::vector<std::filesystem::path> run_files_in(const std::filesystem::path& folder);

/// The path itself if it is a file, or else the folder's run files, of which there must be some.
std::vector<std::filesystem::path> run_files_at(const std::filesystem::path& path);

/// Reads a file, a data.js, or a folder with one run in each file. The oldest run comes first.
std::vector<RunResult> read_runs(const std::filesystem::path& path);

/// The runs of these files, and of each file of these folders, in their order.
std::vector<RunResult> read_all_runs(const std::vector<std::string>& paths);

/// The name without /manual_time, /iterations:5 and the like.
std::string without_suffixes(std::string_view full_name);

/// Gives each case its `name`, from its `full_name`. Cases that differ only in their suffixes keep
/// them, and those that share a name are numbered.
void name_uniquely(std::span<CaseResult> cases);

/// Whether the library that wrote this `context` divided the time of Threads(n) by n.
bool divides_by_threads(const RunContext& context);

}  // namespace kerngauge
