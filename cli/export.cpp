#include "analysis/results/export.hpp"

#include <algorithm>

#include "analysis/results/reader.hpp"
#include "cli/inputs.hpp"
#include "cli/terminal.hpp"
#include "support/files.hpp"

namespace kerngauge::cli {

ExitStatus export_results(const ExportOptions& options) {
  std::vector<std::filesystem::path> all;
  for (const auto& files :
       result_files(options.files, options.out, options.format == "csv" ? "csv" : "json"))
    all.insert(all.end(), files.begin(), files.end());
  const std::vector<RunResult> runs = read_run_files(all);
  std::vector<std::string> warnings;
  for (const RunResult& run : runs) std::ranges::copy(run.warnings, std::back_inserter(warnings));
  write_file(options.out,
             options.format == "csv" ? export_csv(runs) : export_bencher(runs, warnings));
  print_warnings(warnings);
  return ExitStatus::done;
}

}  // namespace kerngauge::cli
