#include "cli/against.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/gate/compare_runs.hpp"
#include "cli/terminal.hpp"
#include "fixtures/run/required_cases.hpp"
#include "support/table.hpp"

namespace kerngauge::cli {
namespace {

constexpr unsigned further_stages = 3;
constexpr unsigned rounds_in_a_stage = 10;

/// Those that do not pass, and those that look slower and that more rounds could settle.
std::set<std::string> cases_to_measure_again(const Comparison& comparison) {
  std::set<std::string> names;
  if (comparison.hardware_differs()) return names;
  for (const CaseVerdict& each : comparison.cases) {
    const Judgement& judged = each.judgement;
    const bool lacks_samples = judged.verdict == Verdict::inconclusive &&
                               (judged.evidence >= Evidence::few_samples || each.samples == 1);
    const bool looks_slower = judged.ratio > 1 + comparison.options.threshold_for(each.name);
    if (each.timed() && (each.fails() || each.withholds_pass() || (lacks_samples && looks_slower)))
      names.insert(each.name);
  }
  return names;
}

}  // namespace

BaselineGate::BaselineGate(const RunOptions& options, const Measurement& measurement)
    : options_(options) {
  RunResult planned{.context = measurement.context()};
  for (const Case& each : measurement.listing().cases) planned.cases.push_back(each.blank_result());
  const std::filesystem::path base = find_base(options.against, options.gate, planned);
  gate_ = prepare_gate(options.gate, base);
  if (options.against != automatic_base) gate_.allow_no_baseline = false;
  if (!base.empty()) base_ = read_base(base);
}

Comparison BaselineGate::judge(Measurement& measurement) const {
  if (base_.runs.empty())
    return without_baseline(measurement.run(), options_.out == "-" ? "" : options_.out, gate_,
                            options_.gate);
  const RequiredCases is_selected(options_.selection, measurement.listing());
  const Scope scope{.selected = Pattern(options_.selection.pattern),
                    .expected =
                        [&](const CaseInRun& each) {
                          return !measurement.is_in_another_shard(each.result->name) &&
                                 is_selected(*each.result, each.run->context);
                        },
                    .keeps_failures = true};
  for (unsigned stage = 0;; ++stage) {
    const RunResult now = measurement.run();
    Comparison comparison = compare_runs(base_.view(), {&now, 1}, gate_, scope);
    const std::set<std::string> names = cases_to_measure_again(comparison);
    if (names.empty() || stage == further_stages) return comparison;
    print_note(fmt::format("Measuring {} again\n", counted(names.size(), "case")));
    measurement.measure_again(names, rounds_in_a_stage);
  }
}

}  // namespace kerngauge::cli
