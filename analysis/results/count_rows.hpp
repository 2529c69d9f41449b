// How counts stand in the rows of a result file.
#pragma once

#include "analysis/results/result.hpp"

namespace kerngauge {

/// The row has each count's median, so the samples are written as their offsets from that.
Json counting_of(const Counts& counts);
Counts counts_in(const Json& row);

/// Leaves a count in one place. A program's own counter of that name gives a sample in each round.
void move_counts_out_of_counters(CaseResult& result);

}  // namespace kerngauge
