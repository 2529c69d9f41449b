// Names the functions that made a case slower.
#pragma once

#include "analysis/gate/comparison.hpp"
#include "analysis/gate/pairing.hpp"

namespace kerngauge {

/// The functions that grew, the one that grew most first. None unless both sides have a profile.
std::vector<Growth> functions_that_grew(const CaseVerdict& verdict, const Pairing& pairing);

}  // namespace kerngauge
