// What the verbs that give a verdict share.
#pragma once

#include "analysis/gate/comparison.hpp"
#include "cli/verbs.hpp"

namespace kerngauge::cli {

/// The base that stands for this machine's testbed.
inline constexpr const char* automatic_base = "auto";

/// The path itself or, for `automatic_base`, the testbed that suits the run. Empty if none does.
std::filesystem::path find_base(const std::string& base, const GateArguments& arguments,
                                const RunResult& run);

/// Reads the arguments and the policy, and checks that the outputs can be written. With no
/// --policy, a base may bring its own.
GateOptions prepare_gate(const GateArguments& arguments, const std::filesystem::path& base = {});

/// The outcome for a run with no testbed: only failures count. `file` has the run, unless empty.
Comparison without_baseline(const RunResult& run, const std::string& file, const GateOptions& gate,
                            const GateArguments& arguments);

/// Whether a file of "-" takes the table's place. Two of them are a UsageError.
bool takes_standard_output(const GateArguments& arguments, const std::string& further_file = "");

/// Writes the verdict's files. It comes before any printing, which a closed pipe would end. The
/// JSON gets the `further` members too.
void write_verdict(const Comparison& comparison, const GateArguments& arguments,
                   const Json::Object& further = {});

/// Prints the verdict: the table, or the output that takes its place.
ExitStatus print_verdict(const Comparison& comparison, const GateArguments& arguments,
                         bool output_is_taken, const Json::Object& further = {});

}  // namespace kerngauge::cli
