#include "analysis/report/report.hpp"

#include <algorithm>

#include "analysis/results/reader.hpp"
#include "cli/gate.hpp"
#include "cli/inputs.hpp"
#include "cli/terminal.hpp"
#include "support/files.hpp"

namespace kerngauge::cli {

ExitStatus report(const ReportOptions& options) {
  const PageOptions page{options.title, !options.by.empty(),
                         prepare_gate(options.gate, options.files.front())};
  if (!is_utf8(options.title)) throw std::invalid_argument("--title is not UTF-8");
  const auto files = result_files(options.files, options.out, "html");
  std::vector<std::filesystem::path> all;
  for (const auto& some : files) all.insert(all.end(), some.begin(), some.end());
  std::vector<RunResult> runs = read_run_files(all);
  for (const RunResult& run : runs) print_warnings(run.warnings);

  std::vector<RunGroup> groups;
  auto next = std::make_move_iterator(runs.begin());
  for (std::size_t i = 0; i < files.size(); next += std::ssize(files[i++])) {
    groups.push_back(
        {options.files[i], {next, next + std::ssize(files[i])}, read_ledger(options.files[i])});
    std::ranges::stable_sort(groups.back().runs, {}, &RunResult::moment);
  }
  write_file(options.out, report_page(std::move(groups), page));
  return ExitStatus::done;
}

}  // namespace kerngauge::cli
