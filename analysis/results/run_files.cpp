// Finding and reading the files of runs. reader.hpp declares these.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <thread>

#include "analysis/results/action_history.hpp"
#include "analysis/results/reader.hpp"
#include "support/files.hpp"

namespace kerngauge {

namespace fs = std::filesystem;

std::vector<fs::path> run_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory)
    throw UsageError(fmt::format("cannot read {}: {}", folder.string(), error.message()));
  for (const fs::path& file : entries) {
    const std::string name = file.filename();
    const bool is_json = name.ends_with(".json") || name.ends_with(".JSON");
    if (is_json && !name.starts_with('.') && name != "policy.json") files.push_back(file);
  }
  if (files.size() > most_runs)
    throw UsageError(
        fmt::format("{} has more runs than the limit of {}", folder.string(), most_runs));
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> run_files_at(const fs::path& path) {
  std::error_code unreadable;
  if (!fs::is_directory(path, unreadable)) return {path};
  std::vector<fs::path> files = run_files_in(path);
  if (!files.empty()) return files;
  std::string hint;
  for (const fs::path& inner : fs::directory_iterator(path, unreadable)) {
    if (access(inner.c_str(), R_OK) == 0 && !run_files_in(inner).empty())
      hint = fmt::format("; {} has some", inner.string());
  }
  throw UsageError(fmt::format("{} has no .json file that can be read{}", path.string(), hint));
}

std::vector<RunResult> read_all_runs(const std::vector<std::string>& paths) {
  std::vector<fs::path> files;
  for (const std::string& path : paths)
    std::ranges::copy(run_files_at(path), std::back_inserter(files));
  constexpr std::size_t most_readers = 4;  // Each holds a whole file in memory.
  const std::size_t readers =
      std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, most_readers);
  std::vector<std::vector<RunResult>> of_file(files.size());
  std::vector<std::future<void>> shares;
  for (std::size_t first = 0; first < std::min(readers, files.size()); ++first) {
    shares.push_back(
        std::async(first == 0 ? std::launch::deferred : std::launch::async, [&, first] {
          for (std::size_t i = first; i < files.size(); i += readers) {
            if (is_action_history(files[i])) {
              of_file[i] = read_action_history(files[i]);
            } else {
              of_file[i].push_back(parse_run(read_file(files[i]), files[i]));
            }
          }
        }));
  }
  for (std::future<void>& share : shares) share.get();
  std::vector<RunResult> runs;
  for (std::vector<RunResult>& each : of_file) std::ranges::move(each, std::back_inserter(runs));
  return runs;
}

std::vector<RunResult> read_runs(const fs::path& path) {
  std::vector<RunResult> runs = read_all_runs({path});
  std::ranges::stable_sort(runs, {}, &RunResult::moment);
  return runs;
}

}  // namespace kerngauge
