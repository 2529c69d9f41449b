#include <fmt/format.h>

#include "cli/verbs.hpp"
#include "fixtures/cases/case_list.hpp"
#include "fixtures/measure/case_cache.hpp"
#include "fixtures/worker/client.hpp"
#include "support/process/hardware_lock.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace kerngauge::cli {

ExitStatus profile(const ProfileOptions& options) {
  const CaseList listing = list_cases(options.selection, listing_in_workers());
  const std::vector<Case>& cases = listing.cases;
  require_one_case(listing, "profile");
  wait_for_hardware(hardware_under(cases));
  CaseCache cache(options.selection.sources);
  cache.prepared(cases.front()).profile(options.iterations);
  print_result(fmt::format("{}: {}, not verified or timed\n", cases.front().id.name(),
                           counted(options.iterations, "iteration")));
  return ExitStatus::done;
}

}  // namespace kerngauge::cli
