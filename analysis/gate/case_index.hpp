// Finds the same case in two runs, although its suffixes changed or a policy renamed it.
#pragma once

#include <span>
#include <unordered_map>

#include "analysis/gate/policy.hpp"
#include "analysis/results/result.hpp"

namespace kerngauge {

struct CaseName {
  std::string name, full_name;  ///< As in a CaseResult.

  /// The full name, with the " #2" of a case that has a twin.
  [[nodiscard]] std::string spelling() const;
};

std::vector<CaseName> names_of(std::span<const CaseResult> cases);

/// The cases of the newer side, numbered in the order in which they were added.
class CaseIndex {
 public:
  CaseIndex() = default;
  explicit CaseIndex(std::span<const CaseName> names);
  std::size_t add(const CaseName& name);

  /// For each case of an older run, the number of the case here that it became; none is given
  /// twice. The same spelling counts first, then the same name without suffixes, then the policy.
  /// So a rename does no harm once it has landed.
  [[nodiscard]] std::vector<std::optional<std::size_t>> heirs_of(std::span<const CaseName> older,
                                                                 const Policy& policy) const;

 private:
  std::unordered_map<std::string, std::size_t> by_spelling_, by_name_;
  std::size_t size_ = 0;
};

}  // namespace kerngauge
