#include "analysis/files.hpp"
#include "analysis/fleet.hpp"
#include "cli/gate.hpp"

namespace kerngauge::cli {

ExitStatus compare(const CompareOptions& options) {
  const bool output_is_taken = takes_standard_output(options.gate);
  const GateOptions gate = prepare_gate(options.gate, options.base);
  const Scope scope{Pattern(options.filter)};
  std::vector<StoredRun> base = read_runs(options.base);
  std::vector<StoredRun> fresh = read_runs(options.fresh);
  require_not_overwritten(base, options.gate);
  require_not_overwritten(fresh, options.gate);
  if (!options.by.empty()) {
    return announce(
        compare_fleets(by_host(std::move(base)), by_host(std::move(fresh)), gate, scope),
        options.gate, output_is_taken);
  }
  // A run that is in its own history would always be within it.
  if (base.size() > 1) {
    std::erase_if(base,
                  [&](const StoredRun& run) { return is_same_file(run.source, options.fresh); });
  }
  return announce(compare_runs(base, fresh, gate, scope), options.gate, output_is_taken);
}

}  // namespace kerngauge::cli
