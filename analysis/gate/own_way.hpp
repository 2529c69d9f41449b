// Holds the short samples of `ab` against a time that the program gave in its own way of running.
// Short samples miss a slow first call, a cost that comes seldom or grows, and state that an
// earlier case left.
#pragma once

#include "analysis/results/result.hpp"

namespace kerngauge {

/// In logarithms, how far above or below the short samples' range each side's own time lies.
struct Departure {
  double base = 0, newer = 0;
};

/// One side's departure, or 0 if `own` has no time or one within the samples' range.
double departure_of(const CaseResult& samples, const CaseResult& own);

/// In logarithms, how far the short samples lie apart, but for a disturbed one in twelve.
double scatter_of(const CaseResult& samples);

/// Whether the short samples measure something else than the program does, or give another ratio.
/// A lower ratio matters only if they call the case slower. `scatter` is what noise explains.
bool disagrees(Departure departure, double scatter, double threshold, bool is_slower);

/// Whether a second look departs as the first did, at least for the most part.
bool repeats(Departure first, Departure second);

}  // namespace kerngauge
