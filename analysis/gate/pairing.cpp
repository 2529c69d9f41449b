#include "analysis/gate/pairing.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_set>

namespace kerngauge {
namespace {

using Suite = std::set<std::size_t>;  ///< The cases of one run.

/// What a later run of the same suite lacks is missing, although an earlier one had it.
Suite lost_since(const Suite& suite, const std::set<Suite>& later_suites) {
  Suite lost;
  for (const Suite& later : later_suites) {
    std::vector<std::size_t> absent;
    std::ranges::set_difference(suite, later, std::back_inserter(absent));
    if (absent.size() < suite.size()) lost.insert(absent.begin(), absent.end());
  }
  return lost;
}

std::vector<Pairing> cases_of(std::span<const RunResult> newer, CaseIndex& index) {
  std::vector<Pairing> pairings;
  std::set<Suite> later_suites;
  for (const RunResult& run : std::views::reverse(newer)) {
    const std::vector<CaseName> names = names_of(run.cases);
    const auto heirs = index.heirs_of(names, {});
    std::vector<std::pair<std::size_t, const CaseResult*>> placed;
    Suite suite;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (run.cases[i].status == Status::unavailable) continue;
      if (!heirs[i]) pairings.push_back({names[i].name});
      placed.emplace_back(heirs[i] ? heirs[i].value_or(0) : index.add(names[i]), &run.cases[i]);
      suite.insert(suite.end(), placed.back().first);
    }
    const Suite lost = lost_since(suite, later_suites);
    for (const auto& [place, result] : placed) {
      if (!lost.contains(place) || result->failed())
        pairings[place].newer.push_back({&run, result});
    }
    later_suites.insert(std::move(suite));
  }
  for (Pairing& each : pairings) std::ranges::reverse(each.newer);
  return pairings;
}

}  // namespace

const CaseResult* Pairing::new_failure() const {
  const auto found = std::ranges::find_if(newer, [](const CaseInRun& each) {
    return each.result->failed() || each.result->rounds.empty();
  });
  return found != newer.end() ? found->result : nullptr;
}

bool Pairing::inputs_differ() const {
  return base_was_timed() && std::ranges::any_of(newer, [&](const CaseInRun& each) {
           return each.result->input_digest != base->timed.back().result->input_digest;
         });
}

bool Pairing::base_is_void() const {
  const CaseResult* const newest = base != nullptr ? base->newest.result : nullptr;
  return newest != nullptr &&
         (newest->status == Status::wrong || newest->status == Status::unreached);
}

std::vector<Pairing> pair_cases(std::span<const History> base, std::span<const RunResult> newer,
                                const Policy& policy) {
  CaseIndex index;
  std::vector<Pairing> pairings = cases_of(newer, index);
  std::unordered_set<std::string> taken;
  for (const Pairing& each : pairings) taken.insert(each.name);
  const auto heirs = index.heirs_of(names_of(base), policy);
  for (std::size_t i = 0; i < base.size(); ++i) {
    if (heirs[i]) {
      pairings[heirs[i].value_or(0)].base = &base[i];
      continue;
    }
    const std::string& own = base[i].name.name;
    std::string name = policy.renamed(own);
    if (taken.contains(name)) name = taken.contains(own) ? own + " (in the base)" : own;
    taken.insert(name);
    pairings.push_back({name, &base[i]});
  }
  std::ranges::stable_sort(pairings, {}, &Pairing::name);
  return pairings;
}

}  // namespace kerngauge
