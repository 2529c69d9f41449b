#include "analysis/gate/compare_runs.hpp"
#include "analysis/results/writer.hpp"
#include "cli/gate.hpp"
#include "fixtures/ab/interleave.hpp"
#include "support/file_roles.hpp"
#include "support/files.hpp"
#include "support/process/hardware_lock.hpp"
#include "support/process/shell_words.hpp"
#include "support/terminal.hpp"

namespace kerngauge::cli {
namespace {

Interleaved measure_sides(const AbOptions& options, const GateOptions& gate) {
  const Command base = split_words(options.base), newer = split_words(options.newer);
  for (const Command& command : {base, newer}) std::ranges::for_each(command, claim_input);
  const Sides sides = open_sides(base, newer, options.selection, options.timeout);
  std::set<std::string> hardware = sides.base->hardware();
  hardware.merge(sides.newer->hardware());
  wait_for_hardware(hardware);
  ProgressBar bar;
  InterleaveOptions plan{
      .timeout = options.timeout,
      .budget = options.budget,
      .power = !options.out.empty() && !options.no_power,
      .elapsed = [&] { return bar.elapsed(); },
      .show = [&](double left, const std::string& activity) { bar.draw(left, activity); }};
  if (options.min_time > 0) plan.min_time = options.min_time;
  return interleave(sides, gate, plan);
}

}  // namespace

ExitStatus ab(const AbOptions& options) {
  const bool output_is_taken = takes_standard_output(options.gate);
  const std::filesystem::path folder = options.out;
  if (!folder.empty()) {
    make_folder(folder);
    for (const char* name : {"base.json", "new.json"}) claim_output(folder / name);
  }
  const GateOptions gate = prepare_gate(options.gate);
  const auto [base, newer] = measure_sides(options, gate);
  if (!folder.empty()) {
    write_file(folder / "base.json", result_file_text(base));
    write_file(folder / "new.json", result_file_text(newer));
  }
  const Comparison comparison = compare_runs({{&base, 1}}, {&newer, 1}, gate);
  write_verdict(comparison, options.gate);
  return print_verdict(comparison, options.gate, output_is_taken);
}

}  // namespace kerngauge::cli
