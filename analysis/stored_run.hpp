// A result file as the gate sees it: ours, or that of any Google Benchmark program.
#pragma once

#include <array>
#include <ctime>
#include <filesystem>
#include <set>

#include "analysis/json.hpp"
#include "analysis/result.hpp"
#include "analysis/statistics.hpp"

namespace kerngauge {

/// The rates that a row may have. The medians of a case's are kept, in this order.
inline constexpr std::array rate_names{"items_per_second", "operations_per_second",
                                       "bytes_per_second", "ceiling_share"};

/// What kerngauge's own files tell beside the times.
struct Circumstances {
  std::map<std::string, std::string> notes;
  Kernels kernels;
  double watts = 0, joules = 0;  ///< The joules are for one operation. 0 where not measured.
  std::set<std::string> disturbances;
  std::size_t disturbed_rounds = 0;
};

struct StoredCase {
  std::string full_name;  ///< As the file spells it.
  std::string name;       ///< Without Google Benchmark's suffixes, and unique within the run.
  std::vector<double> seconds, cpu_seconds;  ///< For each repetition.
  Moments aggregates;                        ///< What there is where the repetitions are not.
  std::string failure;  ///< Why it has no time: an error, a skip, or a time that is none.
  bool skipped = false;
  std::string device, ceiling, input_digest;      ///< Only kerngauge's own files have these.
  std::array<double, rate_names.size()> rates{};  ///< 0 where it has none.
  Circumstances circumstances;

  /// The median in seconds. Only where there is no failure.
  [[nodiscard]] double centre() const {
    return seconds.empty() ? aggregates.centre : median(seconds);
  }
};

struct StoredRun {
  std::string source;
  Json context;
  std::vector<StoredCase> cases;
  std::vector<std::string> warnings;
  std::time_t moment = 0;  ///< 0 if its date cannot be read.
};

/// Faults are std::invalid_argument, and name the source.
StoredRun interpret_run(const Json& document, const std::string& source);
StoredRun parse_run(std::string bytes, const std::string& source);

/// A folder's .json files but policy.json, by name. None if it is no folder.
std::vector<std::filesystem::path> run_files_in(const std::filesystem::path& folder);

/// The file itself, or those of a folder, of which there must be one.
std::vector<std::filesystem::path> run_files_at(const std::filesystem::path& path);

/// A file, or a folder with one run in each file. The oldest run comes first.
std::vector<StoredRun> read_runs(const std::filesystem::path& path);

/// One run from each file, in their order.
std::vector<StoredRun> read_run_files(std::span<const std::filesystem::path> files);

/// Takes off /manual_time, /iterations:5 and the like.
std::string without_suffixes(std::string_view full_name);

}  // namespace kerngauge
