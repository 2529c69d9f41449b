#include "analysis/compare_runs.hpp"
#include "analysis/file_roles.hpp"
#include "analysis/files.hpp"
#include "analysis/result_writer.hpp"
#include "cli/gate.hpp"
#include "cli/progress.hpp"
#include "fixtures/device_lock.hpp"
#include "fixtures/interleave.hpp"
#include "fixtures/words.hpp"

namespace kerngauge::cli {
namespace {

Interleaved measure(const AbOptions& options, const GateOptions& gate) {
  const Command base = split_words(options.base), fresh = split_words(options.fresh);
  for (const Command& command : {base, fresh}) std::ranges::for_each(command, claim_input);
  const Sides sides = open_sides(base, fresh, options.selection, options.timeout);
  std::set<std::string> hardware = sides.base->hardware();
  hardware.merge(sides.fresh->hardware());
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
  const auto [base, fresh] = measure(options, gate);
  if (!folder.empty()) {
    write_file(folder / "base.json", result_file_text(base));
    write_file(folder / "new.json", result_file_text(fresh));
  }
  const Comparison comparison = compare_runs({{&base, 1}}, {&fresh, 1}, gate);
  write_verdict(comparison, options.gate);
  return print_verdict(comparison, options.gate, output_is_taken);
}

}  // namespace kerngauge::cli
