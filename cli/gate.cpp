#include "cli/gate.hpp"

#include <algorithm>

#include "analysis/baselines.hpp"
#include "analysis/files.hpp"
#include "analysis/verdict_output.hpp"
#include "analysis/verdict_wording.hpp"
#include "cli/terminal.hpp"

namespace kerngauge::cli {

GateOptions prepare_gate(const GateArguments& arguments, const std::filesystem::path& base) {
  GateOptions options{
      .threshold = parse_percent("--threshold", arguments.threshold),
      .single_threshold = parse_percent("--single-threshold", arguments.single_threshold),
      .across = arguments.across,
      .base_commit = arguments.base_commit};
  if (arguments.detect) options.detect = parse_percent("--detect", *arguments.detect);
  const std::string policy =
      arguments.policy.empty() && !base.empty() ? policy_of(base).string() : arguments.policy;
  if (!policy.empty()) options.policy = Policy::read(policy);
  for (const std::string& file : {arguments.json, arguments.markdown, arguments.junit}) {
    if (is_same_file(file, policy))
      throw std::invalid_argument(file + " is the policy, so it cannot be an output");
    if (!file.empty()) require_writable(file);
  }
  return options;
}

bool takes_standard_output(const GateArguments& arguments, const std::string& further_file) {
  Arguments files{arguments.json, arguments.markdown, arguments.junit, further_file};
  std::erase(files, "");
  std::ranges::sort(files);
  if (const auto twice = std::ranges::adjacent_find(files);
      twice != files.end() && *twice != "/dev/null") {
    throw std::invalid_argument("two outputs go to '" + *twice + "'");
  }
  return std::ranges::count(files, "-") > 0;
}

void require_not_overwritten(std::span<const StoredRun> runs, const GateArguments& arguments,
                             const std::string& further_file) {
  for (const StoredRun& run : runs) {
    for (const std::string& file :
         {arguments.json, arguments.markdown, arguments.junit, further_file}) {
      if (is_same_file(file, run.source))
        throw std::invalid_argument(file + " is being compared, so it cannot be an output");
    }
  }
}

ExitStatus announce(const Comparison& comparison, const GateArguments& arguments,
                    bool output_is_taken) {
  print_warnings(comparison.warnings);
  if (!arguments.json.empty()) write_file(arguments.json, verdict_document(comparison).pretty());
  if (!arguments.markdown.empty()) write_file(arguments.markdown, verdict_markdown(comparison));
  if (!arguments.junit.empty()) write_file(arguments.junit, verdict_junit(comparison));
  if (output_is_taken) {
    for (const std::string& line : findings(comparison)) print_note(line + '\n');
    print_note("Verdict: " + headline(comparison) + '\n');
  } else {
    print_result(verdict_text(comparison, takes_colour(stdout)));
  }
  return comparison.status();
}

}  // namespace kerngauge::cli
