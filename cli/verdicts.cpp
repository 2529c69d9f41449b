#include "cli/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/baselines/testbeds.hpp"
#include "analysis/print/verdict_output.hpp"
#include "analysis/print/verdict_wording.hpp"
#include "support/file_roles.hpp"
#include "support/files.hpp"
#include "support/process/shell_words.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace kerngauge::cli {
namespace {

/// Writes either the outputs that go to standard output, or those that go to files.
void write_outputs(const Comparison& comparison, const GateArguments& arguments,
                   bool to_standard_output, const Json::Object& further) {
  const auto is_due = [&](const std::string& file) {
    return !file.empty() && (file == "-") == to_standard_output;
  };
  if (is_due(arguments.json)) {
    Json document = verdict_document(comparison);
    for (const auto& [key, value] : further) document.set(key, value);
    write_file(arguments.json, document.pretty());
  }
  if (is_due(arguments.markdown)) write_file(arguments.markdown, verdict_markdown(comparison));
  if (is_due(arguments.junit)) write_file(arguments.junit, verdict_junit(comparison));
}

}  // namespace

std::filesystem::path find_base(const std::string& base, const GateArguments& arguments,
                                const RunResult& run) {
  if (base != automatic_base) return base;
  const auto [folder, namesake, doubt] = find_testbed(arguments.baselines, run);
  if (!doubt.empty()) throw UsageError(doubt);
  const std::filesystem::path& found = folder.empty() ? namesake : folder;
  if (!found.empty()) print_note(fmt::format("The baseline is {}\n", printable(found.string())));
  return found;
}

GateOptions prepare_gate(const GateArguments& arguments, const std::filesystem::path& base) {
  GateOptions options{
      .metrics = arguments.metrics,
      .single_threshold = parse_percent("--single-threshold", arguments.single_threshold),
      .across = arguments.across,
      .allow_no_baseline = arguments.allow_no_baseline,
      .base_commit = arguments.base_commit};
  if (arguments.threshold)
    options.threshold = options.count_threshold =
        parse_percent("--threshold", *arguments.threshold);
  if (arguments.detect) options.detect = parse_percent("--detect", *arguments.detect);
  const std::string policy = arguments.policy.empty() && !base.empty()
                                 ? policy_of(base, arguments.baselines).string()
                                 : arguments.policy;
  if (!policy.empty()) options.policy = Policy::read(policy);
  claim_output(arguments.json, "json");
  claim_output(arguments.markdown, "md");
  claim_output(arguments.junit, "xml");
  return options;
}

Comparison without_baseline(const RunResult& run, const std::string& file, const GateOptions& gate,
                            const GateArguments& arguments) {
  Comparison comparison(gate, {});
  for (const CaseResult& each : run.cases) {
    if (each.failed() && each.status != Status::skipped)
      comparison.add(failed_verdict(each.name, each));
    if (!each.counts.fault.empty())
      comparison.add({.name = each.name,
                      .judgement = {.verdict = Verdict::error},
                      .detail = each.counts.fault});
  }
  comparison.warnings.push_back(fmt::format(
      "{} has no baseline for this machine ({}). To make one, {}: kerngauge baseline save {}{}",
      std::filesystem::absolute(arguments.baselines).string(), default_testbed(run.context),
      file.empty() ? "add --out result.json, and then run" : "run",
      file.empty() ? "result.json" : shell_word(file),
      arguments.baselines == default_baselines
          ? ""
          : " --baselines " + shell_word(arguments.baselines)));
  if (!gate.allow_no_baseline)
    comparison.unfinished = "there is no baseline; --allow-no-baseline makes that a warning";
  return comparison;
}

bool takes_standard_output(const GateArguments& arguments, const std::string& further_file) {
  const auto count = std::ranges::count(
      Arguments{arguments.json, arguments.markdown, arguments.junit, further_file}, "-");
  if (count > 1) throw UsageError("two outputs go to '-'");
  return count > 0;
}

void write_verdict(const Comparison& comparison, const GateArguments& arguments,
                   const Json::Object& further) {
  write_outputs(comparison, arguments, false, further);
}

ExitStatus print_verdict(const Comparison& comparison, const GateArguments& arguments,
                         bool output_is_taken, const Json::Object& further) {
  print_warnings(comparison.warnings);
  write_outputs(comparison, arguments, true, further);
  if (output_is_taken) {
    for (const std::string& line : findings(comparison)) print_note(line + '\n');
    print_note("Verdict: " + headline(comparison) + '\n');
  } else {
    print_result(verdict_text(comparison, takes_colour(stdout)));
  }
  return comparison.status();
}

}  // namespace kerngauge::cli
