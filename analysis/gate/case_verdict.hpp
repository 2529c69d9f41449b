// The verdict on one case, from what both sides have of it. docs/gating.md gives the rules.
#pragma once

#include "analysis/gate/comparison.hpp"
#include "analysis/gate/pairing.hpp"

namespace kerngauge {

/// The verdict for two runs whose rounds are pairs.
CaseVerdict paired_verdict(const Pairing& pairing, const Criteria& criteria);

/// The verdict for runs that were made separately. With `machine_excuses`, a change that the case's
/// control loop shares is not put down to the code.
CaseVerdict stored_verdict(const Pairing& pairing, const Reference& base, const Criteria& criteria,
                           bool machine_excuses);

/// The verdict for a case that the base, the new side or both have no time for.
CaseVerdict untimed_verdict(const Pairing& pairing);

std::vector<const CaseResult*> new_results(const Pairing& pairing);

}  // namespace kerngauge
