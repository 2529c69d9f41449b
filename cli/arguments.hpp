// Reading arguments, which leave out the program's name. A fault is a UsageError.
#pragma once

#include "cli/verbs.hpp"

namespace kerngauge::cli {

std::vector<std::string> verb_names();

/// The first argument is a verb, --help or --version.
ExitStatus run_verb(const Arguments& arguments);

/// Parses our own options in the mode with no verb. False if it only printed help.
bool parse_benchmark_options(const Arguments& arguments, BenchmarkOptions& options);

Arguments parse_plugins(const Arguments& arguments);

}  // namespace kerngauge::cli
