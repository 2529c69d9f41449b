// With no verb, kerngauge behaves as any Google Benchmark program.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/print/summary.hpp"
#include "analysis/results/writer.hpp"
#include "cli/verbs.hpp"
#include "fixtures/cases/case_list.hpp"
#include "fixtures/measure/google_benchmark.hpp"
#include "fixtures/run/context.hpp"
#include "support/file_roles.hpp"
#include "support/files.hpp"
#include "support/pattern.hpp"
#include "support/process/hardware_lock.hpp"
#include "support/process/memory_file.hpp"
#include "support/terminal.hpp"

namespace kerngauge::cli {
namespace {

/// The last one counts, as it does for the library.
std::string value_of(const Arguments& flags, const std::string& name) {
  const std::string start = name + '=';
  std::string value;
  for (const std::string& flag : flags) {
    if (flag.starts_with(start)) value = flag.substr(start.size());
  }
  return value;
}

/// If the filter names one case in full, as it does for counting, a pattern that spares loading the
/// other workloads' modules. Otherwise empty.
std::string pattern_of_one_case(const std::string& filter) {
  static const Pattern is_whole_name(R"(^\^\w+/\w+/[^|]*/manual_time\$$)");
  return is_whole_name(filter) ? filter.substr(0, filter.find('/', filter.find('/') + 1)) : "";
}

/// Gives the library's own file the fields that `run` writes.
std::string annotated(const std::string& text, const Json& our_context,
                      std::span<const CaseResult> results) {
  std::map<std::string, const CaseResult*> by_name;
  for (const CaseResult& result : results) by_name[result.full_name] = &result;
  const Json document = Json::parse(text);
  Json::Array rows;
  for (Json row : document["benchmarks"].elements()) {
    const CaseResult& result = *by_name.at(row["run_name"].text());
    if (result.status == Status::unavailable) continue;
    annotate_row(row, result);
    if (const auto marks = marks_in(row["label"].text());
        !marks.empty() && row["run_type"].text() == "iteration")
      row.set("disturbances", Json::Array(marks.begin(), marks.end()));
    rows.push_back(std::move(row));
  }
  Json context = document["context"];
  for (const char* key : {"labels", "kerngauge"}) context.set(key, our_context[key]);
  return Json(Json::Object{{"context", context}, {"benchmarks", rows}}).pretty();
}

}  // namespace

ExitStatus benchmark_program(const BenchmarkOptions& options) {
  const Labels labels = parse_labels(options.labels);
  const std::string out = value_of(options.flags, "--benchmark_out");
  Arguments flags = options.flags;
  const MemoryFile draft;  // The library would write the real file a row at a time.
  if (!out.empty()) {
    claim_output(out);
    flags.push_back("--benchmark_out=" + draft.path());
  }
  if (const Arguments unknown = take_benchmark_flags(flags); !unknown.empty()) {
    throw UsageError(
        fmt::format("this version of Google Benchmark does not take {}", unknown.front()));
  }
  if (std::ranges::any_of(flags, Pattern("^--benchmark_repetitions=(-|0+$)"))) {
    throw UsageError("--benchmark_repetitions must be 1 or more");
  }
  if (std::ranges::count(options.selection.phases, "first") > 0) {
    throw UsageError("the phase 'first' needs a new process each time: use 'run'");
  }
  Selection selection = options.selection;
  selection.filter = value_of(flags, "--benchmark_filter");
  selection.pattern = pattern_of_one_case(selection.filter);
  CaseList listing = list_cases(selection, list_backend);
  // There is only this process, and its drivers have started.
  std::erase_if(listing.cases,
                [](const Case& each) { return each.is_uncached() || each.starts_afresh; });
  if (options.flags.empty())
    print_note("No verb: running as a Google Benchmark program; see --help\n");

  CaseCache cache(options.selection.sources);
  const std::vector<CaseResult> results = run_as_benchmark_program(
      cache, listing.cases, out == "-", [&] { wait_for_hardware(hardware_under(listing.cases)); });
  if (results.empty()) return ExitStatus::done;  // The library only listed the cases.
  if (!out.empty()) {
    const std::string text = read_file(draft.path());
    const bool is_json = text.starts_with('{');
    write_file(out,
               is_json ? annotated(text, result_context(listing, results, labels), results) : text);
  }
  print_note(skip_notes(listing) + closing_lines(results, takes_colour(stderr)));
  return status_of(results);
}

}  // namespace kerngauge::cli
