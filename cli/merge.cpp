#include "analysis/results/merge.hpp"

#include "analysis/results/reader.hpp"
#include "analysis/results/writer.hpp"
#include "cli/verbs.hpp"
#include "support/file_roles.hpp"
#include "support/files.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace kerngauge::cli {

ExitStatus merge(const MergeOptions& options) {
  const std::vector<RunResult> shards = read_all_runs(options.files);
  claim_output(options.out, "json");
  const Merged merged = merge_shards(shards);
  write_file(options.out, result_file_text(merged.run));
  print_warnings(merged.run.warnings);
  for (const std::string& failure : merged.failures) print_note(printable(failure) + '\n');
  return merged.failures.empty() ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace kerngauge::cli
