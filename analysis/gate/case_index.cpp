#include "analysis/gate/case_index.hpp"

namespace kerngauge {

std::string CaseName::spelling() const {
  const std::size_t mark = name.rfind(" #");
  const bool is_twin =
      mark != std::string::npos && full_name.find(name.substr(mark)) == std::string::npos;
  return is_twin ? full_name + name.substr(mark) : full_name;
}

std::vector<CaseName> names_of(std::span<const CaseResult> cases) {
  std::vector<CaseName> names;
  names.reserve(cases.size());
  for (const CaseResult& each : cases) names.push_back({each.name, each.full_name});
  return names;
}

CaseIndex::CaseIndex(std::span<const CaseName> names) {
  for (const CaseName& name : names) add(name);
}

std::size_t CaseIndex::add(const CaseName& name) {
  by_spelling_.emplace(name.spelling(), size_);
  by_name_.emplace(name.name, size_);
  return size_++;
}

std::vector<std::optional<std::size_t>> CaseIndex::heirs_of(std::span<const CaseName> older,
                                                            const Policy& policy) const {
  std::vector<std::optional<std::size_t>> heirs(older.size());
  std::vector<bool> taken(size_);
  const auto look_in = [&](const auto& known, const auto& key_of) {
    for (std::size_t i = 0; i < older.size(); ++i) {
      if (heirs[i]) continue;
      const auto found = known.find(key_of(older[i]));
      if (found == known.end() || taken[found->second]) continue;
      taken[found->second] = true;
      heirs[i] = found->second;
    }
  };
  look_in(by_spelling_, [](const CaseName& each) { return each.spelling(); });
  look_in(by_name_, [](const CaseName& each) { return each.name; });
  look_in(by_name_, [&](const CaseName& each) { return policy.renamed(each.name); });
  return heirs;
}

}  // namespace kerngauge
