#include "analysis/gate/fleet.hpp"
#include "analysis/results/name_pattern.hpp"
#include "analysis/results/reader.hpp"
#include "cli/verdicts.hpp"
#include "support/files.hpp"

namespace kerngauge::cli {
namespace {

Comparison judge(const CompareOptions& options) {
  const bool is_automatic = options.base == automatic_base;
  if (options.gate.allow_no_baseline && !is_automatic)
    throw UsageError("--allow-no-baseline goes with the base 'auto'");
  if (!options.by.empty() && !options.gate.metrics.empty() && options.gate.metrics != Metrics(1))
    throw UsageError("--by host compares only the time, so it takes no other --metric");
  std::vector<RunResult> newer;
  if (is_automatic) newer = read_runs(options.newer);
  const auto path =
      find_base(options.base, options.gate, is_automatic ? newer.back() : RunResult{});
  const GateOptions gate = prepare_gate(options.gate, path);
  const Scope scope{name_pattern(options.filter)};
  StoredBase base = path.empty() ? StoredBase{} : read_base(path);
  if (!is_automatic) newer = read_runs(options.newer);
  if (path.empty()) return without_baseline(newer.back(), newer.back().source, gate, options.gate);
  if (!options.by.empty())
    return compare_fleets(by_host(std::move(base.runs)), by_host(std::move(newer)), gate, scope);
  // A run that is in its own history would always be within it.
  if (base.runs.size() > 1) {
    std::erase_if(base.runs,
                  [&](const RunResult& run) { return is_same_file(run.source, options.newer); });
  }
  return compare_runs(base.view(), newer, gate, scope);
}

}  // namespace

ExitStatus compare(const CompareOptions& options) {
  const bool output_is_taken = takes_standard_output(options.gate);
  const Comparison comparison = judge(options);
  write_verdict(comparison, options.gate);
  return print_verdict(comparison, options.gate, output_is_taken);
}

}  // namespace kerngauge::cli
