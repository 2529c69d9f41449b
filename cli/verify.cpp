#include "analysis/file_roles.hpp"
#include "analysis/files.hpp"
#include "analysis/summary.hpp"
#include "cli/progress.hpp"
#include "cli/terminal.hpp"
#include "cli/verbs.hpp"
#include "fixtures/device_lock.hpp"
#include "fixtures/process.hpp"
#include "fixtures/survey.hpp"
#include "fixtures/trial.hpp"
#include "fixtures/words.hpp"

namespace kerngauge::cli {

ExitStatus verify(const VerifyOptions& options) {
  const Schedule schedule{.timeout = options.workers.timeout,
                          .program = own_command(split_words(options.workers.launcher)),
                          .dump_folder = options.dump};
  const Survey survey = survey_cases(options.selection, probe_in_workers(schedule.program));
  if (!options.dump.empty()) {
    make_folder(options.dump);
    for (const Case& each : survey.cases) claim_output(dump_file(options.dump, each.id));
  }
  wait_for_hardware(hardware_under(survey.cases));
  const auto results = run_with_progress(survey.cases, options.selection.sources, schedule);
  const bool colour = takes_colour(stdout);
  print_result(verification_table(results, colour) + '\n' + absence_notes(survey) +
               closing_lines(results, colour));
  return status_of(results);
}

}  // namespace kerngauge::cli
