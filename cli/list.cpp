#include "cli/verbs.hpp"
#include "fixtures/cases/case_list.hpp"
#include "fixtures/cases/shard.hpp"
#include "fixtures/worker/client.hpp"
#include "support/terminal.hpp"

namespace kerngauge::cli {

ExitStatus list(const ListOptions& options) {
  CaseList listing = list_cases(options.selection, listing_in_workers());
  if (options.shard) const Shard narrowed(*options.shard, listing);
  std::string names;
  for (const Case& each : listing.cases) names += each.id.name() + '\n';
  write_file("-", names);  // A name stays on one line, whatever the terminal.
  print_remark(skip_notes(listing));
  return ExitStatus::done;
}

}  // namespace kerngauge::cli
