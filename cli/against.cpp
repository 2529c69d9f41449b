#include "cli/against.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/baselines.hpp"
#include "analysis/table.hpp"
#include "cli/terminal.hpp"
#include "fixtures/expectation.hpp"
#include "fixtures/words.hpp"

namespace kerngauge::cli {
namespace {

constexpr unsigned further_stages = 3;
constexpr unsigned rounds_in_a_stage = 10;

/// Those that fail, and those that more rounds could settle.
std::set<std::string> suspects(const Comparison& comparison) {
  std::set<std::string> names;
  if (comparison.hardware_differs()) return names;
  for (const CaseVerdict& each : comparison.cases) {
    const Judgement& judged = each.judgement;
    const bool lacks_samples =
        judged.verdict == Verdict::inconclusive && judged.evidence >= Evidence::few_samples;
    const bool looks_slower = judged.ratio > 1 + comparison.options.threshold_for(each.name);
    if (each.timed() && (each.fails() || each.undetected || (lacks_samples && looks_slower)))
      names.insert(each.name);
  }
  return names;
}

/// Those that the comparison did not cover, such as a ceiling that was not selected.
void add_other_failures(Comparison& comparison, const Measurement& measurement) {
  for (const CaseResult& result : measurement.results()) {
    const std::string name = result.id.name();
    if (!result.failed() || std::ranges::count(comparison.cases, name, &CaseVerdict::name) > 0)
      continue;
    const StoredCase broken{.failure = result.message};
    comparison.add(untimed_verdict(name, nullptr, &broken));
  }
}

}  // namespace

BaselineGate::BaselineGate(const RunOptions& options, const Measurement& measurement)
    : options_(options) {
  std::filesystem::path base = options.against;
  if (options.against == "auto") {
    std::set<std::string> names;
    for (const Case& each : measurement.survey().cases) names.insert(each.id.name());
    base = find_testbed(options.baselines, measurement.context(), names);
    if (!base.empty()) print_note(fmt::format("The baseline is {}\n", printable(base.string())));
  }

  gate_ = prepare_gate(options.gate, base);
  if (!base.empty()) base_ = read_runs(base);
  require_not_overwritten(base_, options.gate, options.out);
}

Comparison BaselineGate::without_baseline(const Measurement& measurement) const {
  Comparison comparison(gate_, {});
  add_other_failures(comparison, measurement);
  const bool has_file = !options_.out.empty() && options_.out != "-";
  comparison.warnings.push_back(fmt::format(
      "{} has no baseline for this machine ({}). To make one, {}: kerngauge baseline save {}{}",
      std::filesystem::absolute(options_.baselines).string(),
      default_testbed(measurement.context()),
      has_file ? "run" : "add --out result.json, and then run",
      has_file ? shell_word(options_.out) : "result.json",
      options_.baselines == default_baselines ? ""
                                              : " --baselines " + shell_word(options_.baselines)));
  if (!options_.allow_no_baseline)
    comparison.no_verdict = "there is no baseline; --allow-no-baseline makes that a warning";
  return comparison;
}

Comparison BaselineGate::judge(Measurement& measurement) const {
  if (base_.empty()) return without_baseline(measurement);
  const auto is_selected =
      expectation(options_.selection, measurement.survey(), base_.back().context);
  const Scope scope{Pattern(options_.selection.pattern), [&](const StoredCase& each) {
                      return !measurement.is_in_another_shard(each.name) && is_selected(each);
                    }};
  for (unsigned stage = 0;; ++stage) {
    const StoredRun now = interpret_run(measurement.document(), "this run");
    Comparison comparison = compare_runs(base_, {&now, 1}, gate_, scope);
    add_other_failures(comparison, measurement);
    const std::set<std::string> names = suspects(comparison);
    if (names.empty() || stage == further_stages) return comparison;
    print_note(fmt::format("Measuring {} again\n", counted(names.size(), "case")));
    measurement.measure_again(names, rounds_in_a_stage);
  }
}

}  // namespace kerngauge::cli
