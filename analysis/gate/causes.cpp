#include "analysis/gate/causes.hpp"

#include <fmt/ranges.h>

namespace kerngauge {
namespace {

using Texts = std::vector<std::string>;

void add_kernel_changes(Texts& causes, const Kernels& base, const Kernels& newer) {
  for (const auto& [name, before] : base) {
    const auto after = newer.find(name);
    if (after == newer.end()) {
      if (!newer.empty()) causes.push_back(name + " no longer runs");
      continue;
    }
    Texts changes;
    for (const auto& [resource, amount] : before) {
      const auto now = after->second.find(resource);
      if (now != after->second.end() && now->second != amount) {
        changes.push_back(fmt::format("{} {} -> {}", resource, amount, now->second));
      }
    }
    // A template's arguments matter only where they tell two kernels apart.
    const std::string shown = base.size() == 1 ? name.substr(0, name.find('<')) : name;
    if (!changes.empty()) causes.push_back(fmt::format("{}: {}", shown, fmt::join(changes, ", ")));
  }
}

void add_changed_choices(Texts& causes, const CaseResult& base, const CaseResult& newer) {
  for (const char* note : {"ran", "strategy", "implementation"}) {
    const auto before = base.notes.find(note), after = newer.notes.find(note);
    if (before != base.notes.end() && after != newer.notes.end() &&
        before->second != after->second) {
      causes.push_back(fmt::format("{}: {} -> {}", note, before->second, after->second));
    }
  }
}

void add_disturbances(Texts& causes, const char* side, const CaseResult& result) {
  std::set<std::string> kinds;
  std::size_t disturbed = 0;
  for (const Round& round : result.rounds) {
    kinds.insert(round.disturbances.begin(), round.disturbances.end());
    if (!round.disturbances.empty()) ++disturbed;
  }
  if (disturbed == 0) return;
  causes.push_back(fmt::format("{} in {} of {} {} rounds", fmt::join(kinds, " and "), disturbed,
                               result.rounds.size(), side));
}

}  // namespace

void add_likely_causes(CaseVerdict& verdict, const CaseResult& base, const CaseResult& newer) {
  Texts causes;
  if (!verdict.detail.empty()) causes.push_back(verdict.detail);
  for (const auto& [side, note] : {std::pair(&base, failures_note), {&newer, sampling_note}}) {
    if (side->notes.contains(note)) causes.push_back(side->notes.at(note));
  }
  if (verdict.judgement.verdict != Verdict::same) {
    add_kernel_changes(causes, base.kernels, newer.kernels);
    add_changed_choices(causes, base, newer);
    add_disturbances(causes, "base", base);
    add_disturbances(causes, "new", newer);
  }
  verdict.detail = fmt::format("{}", fmt::join(causes, "; "));
}

}  // namespace kerngauge
