#include <fmt/format.h>

#include "analysis/gate/history.hpp"
#include "analysis/print/summary.hpp"
#include "cli/gate.hpp"
#include "support/file_roles.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace kerngauge::cli {
namespace {

std::string device_lines(const CaseList& listing) {
  std::string text;
  for (const Device& device : listing.devices) {
    const auto simd = device.facts.find("simd");
    text += printable(fmt::format("{}: {}{}{}", device.name, device.model,
                                  device.hardware.empty() ? "" : ", " + device.hardware,
                                  simd == device.facts.end() ? "" : ", " + simd->second));
    text += '\n';
  }
  return text + '\n';
}

void show(const Measurement& measurement, const RunOptions& options, bool output_is_taken) {
  const std::vector<CaseResult> results = measurement.results();
  const bool colour = takes_colour(output_is_taken ? stderr : stdout);
  const std::string soak =
      measurement.soaked().empty() ? "" : soak_text(measurement.soaked(), options.soak, colour);
  const std::string closing =
      soak + skip_notes(measurement.listing()) + closing_lines(results, colour);
  if (output_is_taken) {
    print_note(closing);
  } else {
    print_result(device_lines(measurement.listing()) + timing_tables(results, colour) + closing);
  }
}

struct Baseline {
  StoredBase stored;
  GateOptions gate;
};

/// Finds and reads the base of --against, so that a fault there shows before anything is measured.
Baseline read_baseline(const RunOptions& options, const Measurement& measurement) {
  RunResult planned{.context = measurement.context()};
  for (const Case& each : measurement.listing().cases) planned.cases.push_back(each.blank_result());
  const std::filesystem::path path = find_base(options.against, options.gate, planned);
  GateOptions gate = prepare_gate(options.gate, path);
  if (options.against != automatic_base) gate.allow_no_baseline = false;
  return {path.empty() ? StoredBase() : read_base(path), gate};
}

Comparison judge_against(const Baseline& baseline, Measurement& measurement,
                         const RunOptions& options) {
  if (!baseline.stored.runs.empty())
    return measurement.judge(baseline.stored.view(), baseline.gate);
  return without_baseline(measurement.run(), options.out == "-" ? "" : options.out, baseline.gate,
                          options.gate);
}

/// The files come first, since `| head` may end the program; a full disk still leaves the table.
void save_and_show(const Measurement& measurement, const std::optional<Comparison>& comparison,
                   const RunOptions& options, bool output_is_taken) {
  try {
    if (options.out != "-") measurement.save();
    if (comparison) write_verdict(*comparison, options.gate);
    if (options.out == "-") measurement.save();
  } catch (const OutputError&) {
    show(measurement, options, output_is_taken);
    throw;
  }
  show(measurement, options, output_is_taken);
}

}  // namespace

ExitStatus run(const RunOptions& options) {
  const bool output_is_taken = takes_standard_output(options.gate, options.out);
  claim_output(options.out, "json");
  Measurement measurement(options);
  std::optional<Baseline> baseline;
  if (!options.against.empty()) baseline = read_baseline(options, measurement);

  measurement.measure();
  // More shards than problems leave some with nothing to do.
  const bool is_idle = measurement.listing().cases.empty();
  std::optional<Comparison> comparison;
  if (baseline && !is_idle) comparison = judge_against(*baseline, measurement, options);
  measurement.soak();

  save_and_show(measurement, comparison, options, output_is_taken);
  const ExitStatus status = is_idle ? ExitStatus::done : status_of(measurement.results());
  if (!comparison) return status;
  if (!output_is_taken) print_result("\n");
  const ExitStatus verdict = print_verdict(*comparison, options.gate, output_is_taken);
  return status != ExitStatus::done ? status : verdict;
}

}  // namespace kerngauge::cli
