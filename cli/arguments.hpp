// Reading arguments, which leave out the program's name. A fault is a UsageError.
#pragma once

#include "cli/verbs.hpp"

namespace kerngauge::cli {

std::vector<std::string> verb_names();
/// Throws UsageError, with the nearest right word, unless the words are such as "baseline save".
void require_known_verbs(const Arguments& words);
/// The section of the manual page that has every verb and option, in roff.
std::string manual_page();

/// The first argument is a verb, --help or --version.
ExitStatus run_verb(const Arguments& arguments);

/// Parses our own options in the mode with no verb. False if it only printed help.
bool parse_benchmark_options(const Arguments& arguments, BenchmarkOptions& options);

Arguments parse_plugins(const Arguments& arguments);

}  // namespace kerngauge::cli
