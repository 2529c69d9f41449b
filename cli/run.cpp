#include <fmt/format.h>

#include "analysis/gate/history.hpp"
#include "analysis/print/summary.hpp"
#include "cli/verdicts.hpp"
#include "fixtures/run/program_measurement.hpp"
#include "fixtures/run/suite_measurement.hpp"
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

/// The tables of what was asked for. `times` is left out of a run that only counts.
std::string tables_of(std::span<const CaseResult> results, const std::string& times,
                      const Metrics& metrics, bool colour) {
  return (has_only_counts(metrics) ? "" : times) +
         (has_counts(metrics) ? count_table(results, colour) + '\n' : "");
}

void show(const ProgramMeasurement& measurement, const RunOptions& options, bool output_is_taken) {
  const std::vector<CaseResult> results = measurement.results();
  const bool colour = takes_colour(output_is_taken ? stderr : stdout);
  (output_is_taken ? print_note : print_result)(
      tables_of(results, program_table(results, colour) + '\n', options.metrics, colour) +
      "kerngauge does not check another program's outputs.\n");
}

/// Whether a terminal gets only the answer, since no rows were asked for and they would fill
/// screens.
bool is_brief(const RunOptions& options, std::size_t cases) {
  constexpr std::size_t a_screenful = 40;
  const Selection& selection = options.selection;
  return output_columns() > 0 && !options.all_rows && !options.layers &&
         selection.pattern.empty() && selection.sources.input.empty() && cases > a_screenful;
}

void show(const SuiteMeasurement& measurement, const RunOptions& options, bool output_is_taken) {
  const std::vector<CaseResult> results = measurement.results();
  const bool colour = takes_colour(output_is_taken ? stderr : stdout);
  const std::string soak =
      measurement.soaked().empty() ? "" : soak_text(measurement.soaked(), options.soak, colour);
  const bool brief = !output_is_taken && is_brief(options, results.size());
  const std::string answer =
      output_is_taken || has_only_counts(options.metrics) ? "" : answer_text(results, colour);
  const std::string skips = skip_notes(measurement.listing(), brief);
  const std::string closing =
      soak + skips + (skips.empty() || answer.empty() ? "" : "\n") + answer +
      closing_lines(results, colour) +
      (brief ? "Add --all-rows, or name a workload as in 'run ^nbody', to see every case.\n" : "");
  if (output_is_taken) {
    print_note(closing);
  } else {
    print_result(
        device_lines(measurement.listing()) +
        tables_of(results, brief ? "" : timing_tables(results, colour), options.metrics, colour) +
        closing);
  }
}

struct Baseline {
  StoredBase stored;
  GateOptions gate;
};

/// Finds and reads the base of --against, so that a fault there shows before anything is measured.
Baseline read_baseline(const RunOptions& options, const Measurement& measurement) {
  const std::filesystem::path path = find_base(options.against, options.gate, measurement.run());
  GateOptions gate = prepare_gate(options.gate, path);
  gate.metrics = options.metrics;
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
void save_and_show(const auto& measurement, const std::optional<Comparison>& comparison,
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

template <class Kind>
ExitStatus run_as(const RunOptions& options) {
  constexpr bool is_ours = std::is_same_v<Kind, SuiteMeasurement>;
  const bool output_is_taken = takes_standard_output(options.gate, options.out);
  claim_output(options.out, "json");
  Kind measurement(options);
  const Baseline baseline =
      options.against.empty() ? Baseline() : read_baseline(options, measurement);

  measurement.measure(baseline.stored.view(), baseline.gate.policy);
  // More shards than problems leave some with nothing to do.
  const bool is_idle = measurement.results().empty();
  std::optional<Comparison> comparison;
  if (!options.against.empty() && !is_idle)
    comparison = judge_against(baseline, measurement, options);
  if constexpr (is_ours) measurement.soak();

  save_and_show(measurement, comparison, options, output_is_taken);
  const ExitStatus status = is_idle ? ExitStatus::done : status_of(measurement.results());
  if (!comparison) return status;
  if (!output_is_taken) print_result("\n");
  const ExitStatus verdict = print_verdict(*comparison, options.gate, output_is_taken);
  // The verdict knows which of another program's errors are its way of skipping a case.
  return is_ours && (status == ExitStatus::failed || status == ExitStatus::bad_input) ? status
                                                                                      : verdict;
}

}  // namespace

ExitStatus run(const RunOptions& options) {
  return options.program.empty() ? run_as<SuiteMeasurement>(options)
                                 : run_as<ProgramMeasurement>(options);
}

}  // namespace kerngauge::cli
