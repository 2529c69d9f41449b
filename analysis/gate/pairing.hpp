// Sets each case of the new side beside its history in the base.
#pragma once

#include "analysis/gate/history.hpp"

namespace kerngauge {

struct Pairing {
  std::string name;  ///< The new side's name for the case, if it has the case.
  const History* base = nullptr;
  std::vector<CaseInRun> newer;  ///< The case in each new run, the oldest first.

  /// The first of the new side's results that failed or was skipped. Null if there is none.
  [[nodiscard]] const CaseResult* new_failure() const;
  [[nodiscard]] bool base_was_timed() const { return base != nullptr && !base->timed.empty(); }
  [[nodiscard]] bool inputs_differ() const;
  /// Whether the base's newest run has a wrong answer, or ran out of time before the case.
  [[nodiscard]] bool base_is_void() const;
  [[nodiscard]] bool timed() const {
    return base_was_timed() && !base_is_void() && !newer.empty() && new_failure() == nullptr &&
           !inputs_differ();
  }
};

/// Every case of either side, by name. The new side's runs come oldest first.
std::vector<Pairing> pair_cases(std::span<const History> base, std::span<const RunResult> newer,
                                const Policy& policy);

}  // namespace kerngauge
