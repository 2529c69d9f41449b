// Why a case's time may have changed, from what both sides recorded.
#pragma once

#include "analysis/comparison.hpp"

namespace kerngauge {

/// Adds the likely causes to the detail of a timed case, unless it is the same as before.
void add_likely_causes(CaseVerdict& verdict, const StoredCase& base, const StoredCase& fresh);

}  // namespace kerngauge
