#include <fmt/format.h>

#include "analysis/print/summary.hpp"
#include "cli/against.hpp"
#include "cli/terminal.hpp"
#include "fixtures/cases/case_list.hpp"
#include "support/file_roles.hpp"
#include "support/table.hpp"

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

}  // namespace

ExitStatus run(const RunOptions& options) {
  const bool output_is_taken = takes_standard_output(options.gate, options.out);
  claim_output(options.out, "json");
  Measurement measurement(options);
  std::optional<BaselineGate> gate;
  if (!options.against.empty()) gate.emplace(options, measurement);
  measurement.measure();
  std::optional<Comparison> comparison;
  // More shards than problems leave some with nothing to do.
  const bool is_idle = measurement.listing().cases.empty();
  if (gate && !is_idle) comparison = gate->judge(measurement);
  measurement.soak();

  // The files come first, since `| head` may end the program; a full disk still leaves the table.
  try {
    if (options.out != "-") measurement.save();
    if (comparison) write_verdict(*comparison, options.gate);
    if (options.out == "-") measurement.save();
  } catch (const std::invalid_argument&) {
    show(measurement, options, output_is_taken);
    throw;
  }
  show(measurement, options, output_is_taken);
  const ExitStatus status = is_idle ? ExitStatus::done : status_of(measurement.results());
  if (!comparison) return status;
  if (!output_is_taken) print_result("\n");
  const ExitStatus verdict = print_verdict(*comparison, options.gate, output_is_taken);
  return status != ExitStatus::done ? status : verdict;
}

}  // namespace kerngauge::cli
