#include "analysis/results/merge.hpp"

#include "cli/inputs.hpp"
#include "cli/terminal.hpp"
#include "support/files.hpp"
#include "support/json_file.hpp"
#include "support/table.hpp"

namespace kerngauge::cli {

ExitStatus merge(const MergeOptions& options) {
  std::vector<ShardFile> shards;
  for (const auto& files : result_files(options.files, options.out, "json")) {
    for (const auto& file : files)
      shards.push_back({file, parse_json_file(read_file(file), file, true).value});
  }
  const Merged merged = merge_shards(std::move(shards));
  write_file(options.out, merged.document.pretty());
  print_warnings(merged.warnings);
  for (const std::string& failure : merged.failures) print_note(printable(failure) + '\n');
  return merged.failures.empty() ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace kerngauge::cli
