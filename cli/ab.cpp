#include "cli/ab.hpp"

#include "analysis/results/writer.hpp"
#include "cli/verdicts.hpp"
#include "support/file_roles.hpp"
#include "support/files.hpp"
#include "support/process/shell_words.hpp"

namespace kerngauge::cli {

AbPlan prepare_ab(const TwoSidedOptions& options) {
  if (const std::filesystem::path folder = options.out; !folder.empty()) {
    make_folder(folder);
    for (const char* name : {"base.json", "new.json"}) claim_output(folder / name);
  }
  AbPlan plan = options.plan;
  plan.power = !options.out.empty() && !options.no_power;
  return plan;
}

void write_samples(const AbOutcome& outcome, const TwoSidedOptions& options) {
  if (const std::filesystem::path folder = options.out; !folder.empty()) {
    write_file(folder / "base.json", result_file_text(outcome.base));
    write_file(folder / "new.json", result_file_text(outcome.newer));
  }
}

ExitStatus ab(const AbOptions& options) {
  const bool output_is_taken = takes_standard_output(options.gate);
  const AbPlan plan = prepare_ab(options);
  const GateOptions gate = prepare_gate(options.gate);
  const AbOutcome outcome =
      judge_programs({split_words(options.base)}, {split_words(options.newer)}, plan, gate);
  write_samples(outcome, options);
  write_verdict(outcome.comparison, options.gate);
  return print_verdict(outcome.comparison, options.gate, output_is_taken);
}

}  // namespace kerngauge::cli
