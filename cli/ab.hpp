// What `gate` and `bisect` share with `ab`.
#pragma once

#include "cli/verbs.hpp"

namespace kerngauge::cli {

/// Reads the options, and checks that the samples can be written.
AbPlan prepare_ab(const TwoSidedOptions& options);

/// Writes both sides' runs into the folder of --out, if there is one.
void write_samples(const AbOutcome& outcome, const TwoSidedOptions& options);

}  // namespace kerngauge::cli
