#include "analysis/results/export.hpp"

#include <algorithm>

#include "analysis/results/reader.hpp"
#include "cli/verbs.hpp"
#include "support/file_roles.hpp"
#include "support/files.hpp"
#include "support/terminal.hpp"

namespace kerngauge::cli {

ExitStatus export_results(const ExportOptions& options) {
  const std::vector<RunResult> runs = read_all_runs(options.files);
  claim_output(options.out, options.format == "csv" ? "csv" : "json");
  std::vector<std::string> warnings;
  for (const RunResult& run : runs) std::ranges::copy(run.warnings, std::back_inserter(warnings));
  write_file(options.out,
             options.format == "csv" ? export_csv(runs) : export_bencher(runs, warnings));
  print_warnings(warnings);
  return ExitStatus::done;
}

}  // namespace kerngauge::cli
