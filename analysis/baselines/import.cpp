// Starts a testbed from another tool's history. changes.hpp declares it.
#include <fmt/format.h>

#include "analysis/baselines/changes.hpp"
#include "analysis/gate/reference.hpp"
#include "analysis/results/reader.hpp"
#include "analysis/results/writer.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace kerngauge {
namespace {

/// Nobody reviewed these runs one by one, so a case's level is that of its runs since it last
/// stepped, as it is when the history itself is the base.
LedgerEntry imported_entry(const History& history) {
  LedgerEntry entry{.name = history.name, .dropped = !history.expected};
  if (history.timed.empty()) return entry;
  const Reference reference = reference_of(history);
  entry.since = reference.points.front().seen.number;
  for (const Reference::Point& each : reference.points)
    entry.accepted.push_back(each.seen.result->centre());
  if (entry.accepted.size() >= runs_of_a_level) entry.settled = history.timed.back().number;
  return entry;
}

}  // namespace

TestbedChange import_history(std::vector<RunResult> runs, const SaveRequest& request) {
  require_testbed_name(request.testbed);
  if (request.reset || request.noise)
    throw UsageError("a history starts a testbed, so --reset and --noise do not apply to it");
  const std::size_t total = runs.size();
  runs.erase(runs.begin(), runs.end() - static_cast<std::ptrdiff_t>(std::min(total, request.keep)));
  const std::filesystem::path testbed =
      request.root /
      (request.testbed.empty() ? default_testbed(runs.back().context) : request.testbed);
  make_folder(request.root);
  const FolderLock lock(request.root);
  if (!run_files_in(testbed).empty()) {
    throw UsageError(
        fmt::format("{} has runs already, and a history can only start a testbed; "
                    "name a new one with --testbed",
                    testbed.string()));
  }
  RunNumber number = 0;
  for (RunResult& run : runs) run.source = testbed / saved_file_name(++number, run.context);
  TestbedChange change;
  Ledger ledger;
  for (const History& history : histories_of({runs}, {}, change.warnings))
    ledger.push_back(imported_entry(history));
  make_folder(testbed);
  for (const RunResult& run : runs) write_file(run.source, baseline_file_text(run));
  write_ledger(testbed, ledger);
  change.lines.push_back(fmt::format("Saved the newest {} of {} in {}{}", runs.size(),
                                     counted(total, "run"), testbed.string(),
                                     runs.size() < total ? "; --keep takes more" : ""));
  return change;
}

}  // namespace kerngauge
