#include <fmt/format.h>

#include "analysis/table.hpp"
#include "cli/terminal.hpp"
#include "cli/verbs.hpp"
#include "fixtures/device_lock.hpp"
#include "fixtures/process.hpp"
#include "fixtures/survey.hpp"
#include "fixtures/workbench.hpp"

namespace kerngauge::cli {

ExitStatus profile(const ProfileOptions& options) {
  const Survey survey = survey_cases(options.selection, probe_in_workers(own_command()));
  const std::vector<Case>& cases = survey.cases;
  if (cases.size() > 1) {
    throw std::invalid_argument(fmt::format(
        "profile takes one case, but {} are selected, such as {} and {}; 'list' shows them all",
        cases.size(), cases[0].id.name(), cases[1].id.name()));
  }
  wait_for_hardware(hardware_under(cases));
  Workbench workbench(options.selection.sources);
  workbench.trial(cases.front()).profile(options.iterations);
  print_result(fmt::format("{}: {}, not verified or timed\n", cases.front().id.name(),
                           counted(options.iterations, "iteration")));
  return ExitStatus::done;
}

}  // namespace kerngauge::cli
