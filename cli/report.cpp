#include "analysis/report/report.hpp"

#include "analysis/results/reader.hpp"
#include "cli/verbs.hpp"
#include "cli/verdicts.hpp"
#include "support/file_roles.hpp"
#include "support/files.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace kerngauge::cli {

ExitStatus report(const ReportOptions& options) {
  const PageOptions page{options.title, !options.by.empty(),
                         prepare_gate(options.gate, options.files.front())};
  if (!is_utf8(options.title)) throw UsageError("--title is not UTF-8");
  std::vector<RunGroup> groups;
  for (const std::string& path : options.files) {
    groups.push_back({path, read_runs(path), read_ledger(path)});
    for (const RunResult& run : groups.back().runs) print_warnings(run.warnings);
  }
  claim_output(options.out, "html");
  write_file(options.out, report_page(std::move(groups), page));
  return ExitStatus::done;
}

}  // namespace kerngauge::cli
