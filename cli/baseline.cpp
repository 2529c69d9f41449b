#include <fmt/format.h>

#include <algorithm>

#include "analysis/baselines/changes.hpp"
#include "analysis/gate/metric_verdict.hpp"
#include "analysis/gate/reference.hpp"
#include "analysis/print/summary.hpp"
#include "analysis/results/action_history.hpp"
#include "analysis/results/context.hpp"
#include "analysis/results/name_pattern.hpp"
#include "analysis/results/reader.hpp"
#include "cli/verbs.hpp"
#include "fixtures/cases/case_list.hpp"
#include "fixtures/run/context.hpp"
#include "fixtures/worker/client.hpp"
#include "support/files.hpp"
#include "support/statistics.hpp"
#include "support/table.hpp"
#include "support/terminal.hpp"

namespace kerngauge::cli {
namespace {

namespace fs = std::filesystem;

/// The testbed that --testbed names, or else the only one, or else this machine's.
fs::path choose_testbed(const BaselineOptions& options) {
  const std::vector<fs::path> all = testbeds_in(options.baselines);
  if (options.testbed.empty() && all.size() == 1) return all.front();
  std::string name = options.testbed;
  if (name.empty()) {
    const CaseList listing = list_devices({}, listing_in_workers());
    const RunResult here{.context = result_context(listing, {}, {})};
    const fs::path own = find_testbed(options.baselines, here).folder;
    name = own.empty() ? default_testbed(here.context) : own.filename().string();
  }
  const auto found = std::ranges::find(all, fs::path(name), &fs::path::filename);
  if (found == all.end()) {
    throw UsageError(
        fmt::format("{} has no testbed '{}'; 'kerngauge baseline list' shows what it has, and "
                    "--testbed chooses",
                    options.baselines, name));
  }
  return *found;
}

std::vector<History> expected_cases(const StoredBase& base, const fs::path& testbed) {
  const fs::path file = policy_of(testbed, testbed.parent_path());
  std::vector<std::string> left_out;
  std::vector<History> histories =
      histories_of(base.view(), file.empty() ? Policy() : Policy::read(file), left_out);
  std::erase_if(histories, [](const History& each) { return !each.expected; });
  return histories;
}

/// Prints what a change did, and gives its status. A refusal goes to standard error.
ExitStatus tell(const TestbedChange& change) {
  print_warnings(change.warnings);
  std::string text;
  for (const std::string& line : change.lines) text += printable(line) + '\n';
  (change.status == ExitStatus::done ? print_result : print_note)(text);
  return change.status;
}

}  // namespace

ExitStatus baseline_save(const BaselineOptions& options) {
  SaveRequest request{.root = options.baselines,
                      .testbed = options.testbed,
                      .keep = options.keep,
                      .noise = options.noise,
                      .allow_errors = options.allow_errors,
                      .allow_debug_library = options.allow_debug_library};
  if (options.reset) request.reset = Pattern(*options.reset);
  if (is_action_history(options.file))
    return tell(import_history(read_action_history(options.file), request));
  return tell(save_baseline(parse_run(read_file(options.file), options.file), request));
}

ExitStatus baseline_drop(const BaselineOptions& options) {
  const Pattern pattern = name_pattern(options.pattern);
  return tell(drop_cases(choose_testbed(options), pattern));
}

ExitStatus baseline_list(const BaselineOptions& options) {
  const std::vector<fs::path> testbeds = testbeds_in(options.baselines);
  if (testbeds.empty()) {
    print_note(fmt::format("{} has no testbed; 'kerngauge baseline save FILE' makes one\n",
                           options.baselines));
    return ExitStatus::done;
  }
  Table table(
      {{"testbed"}, {"runs", Align::right}, {"cases", Align::right}, {"newest"}, {"commit"}});
  for (const fs::path& testbed : testbeds) {
    try {
      const StoredBase base = read_base(testbed);
      const RunContext& newest = base.runs.back().context;
      table.add({testbed.filename(), std::to_string(base.runs.size()),
                 std::to_string(expected_cases(base, testbed).size()), newest.date,
                 newest.commit.substr(0, 12)});
    } catch (const UsageError& fault) {
      table.add({testbed.filename(), "-", "-", fault.what()}, Tone::bad);
    }
  }
  print_result(table.render(takes_colour(stdout)));
  return ExitStatus::done;
}

ExitStatus baseline_show(const BaselineOptions& options) {
  const fs::path testbed = choose_testbed(options);
  const StoredBase base = read_base(testbed);
  Table table({{testbed.filename()},
               {"runs", Align::right},
               {"median", Align::right},
               {"fastest", Align::right},
               {"slowest", Align::right},
               {"accepted", Align::right}});
  std::vector<CaseResult> accepted_counts;
  for (const History& history : expected_cases(base, testbed)) {
    if (const Counts* counts = counts_of(history); counts != nullptr && counts->iterations > 0)
      accepted_counts.push_back({.name = history.name.name, .counts = *counts});
    if (history.timed.empty()) {
      const CaseResult* const newest = history.newest.result;
      table.add({history.name.name, "0", newest != nullptr ? newest->failure() : "no file has it"});
      continue;
    }
    std::vector<double> times;
    for (const auto* runs : {&history.timed, &history.noise}) {
      for (const CaseInRun& each : *runs) times.push_back(each.result->centre());
    }
    table.add({history.name.name, std::to_string(times.size()), format_seconds(median(times)),
               format_seconds(std::ranges::min(times)), format_seconds(std::ranges::max(times)),
               format_seconds(level_seconds(history))});
  }
  const bool colour = takes_colour(stdout), has_times = !base.runs.back().context.only_counts;
  if (has_times) print_result(table.render(colour));
  if (!accepted_counts.empty())
    print_result((has_times ? "\n" : "") + count_table(accepted_counts, colour));
  return ExitStatus::done;
}

}  // namespace kerngauge::cli
