#include "analysis/print/summary.hpp"
#include "cli/verbs.hpp"
#include "fixtures/cases/case_list.hpp"
#include "fixtures/measure/prepared_case.hpp"
#include "fixtures/run/runner.hpp"
#include "fixtures/worker/client.hpp"
#include "support/file_roles.hpp"
#include "support/files.hpp"
#include "support/process/hardware_lock.hpp"
#include "support/process/shell_words.hpp"
#include "support/terminal.hpp"

namespace kerngauge::cli {

ExitStatus verify(const VerifyOptions& options) {
  const Schedule schedule{.timeout = options.workers.timeout,
                          .program = own_command(split_words(options.workers.launcher)),
                          .dump_folder = options.dump};
  const bool dumps_one_case = is_tiff_dump(options.dump);
  Selection selection = options.selection;
  selection.with_awkward_sizes = selection.sources.input.empty() && !dumps_one_case;
  const CaseList listing = list_cases(selection, listing_in_workers(schedule.program));
  if (dumps_one_case) require_one_case(listing, "--dump FILE.tif");
  if (!options.dump.empty()) {
    if (!dumps_one_case) make_folder(options.dump);
    for (const Case& each : listing.cases) claim_output(dump_file(options.dump, each.id));
  }
  wait_for_hardware(hardware_under(listing.cases));
  const auto results = run_cases(listing.cases, options.selection.sources, schedule);
  const bool colour = takes_colour(stdout);
  print_result(verification_table(results, colour) + '\n' + skip_notes(listing) +
               closing_lines(results, colour));
  return status_of(results);
}

}  // namespace kerngauge::cli
