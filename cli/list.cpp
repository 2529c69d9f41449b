#include "cli/terminal.hpp"
#include "cli/verbs.hpp"
#include "fixtures/process.hpp"
#include "fixtures/shard.hpp"
#include "fixtures/survey.hpp"

namespace kerngauge::cli {

ExitStatus list(const ListOptions& options) {
  Survey survey = survey_cases(options.selection, probe_in_workers(own_command()));
  if (options.shard) const Shard narrowed(*options.shard, survey);
  std::string names;
  for (const Case& each : survey.cases) names += each.id.name() + '\n';
  print_result(names);
  print_note(absence_notes(survey));
  return ExitStatus::done;
}

}  // namespace kerngauge::cli
