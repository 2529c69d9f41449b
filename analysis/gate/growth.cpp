#include "analysis/gate/growth.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace kerngauge {
namespace {

constexpr std::size_t most_functions = 5;

/// The profile in the newest of the runs that has one, or null.
const Profile* newest_profile(std::span<const CaseInRun> runs, const std::string& kind) {
  for (const CaseInRun& each : std::views::reverse(runs)) {
    if (each.result->functions.contains(kind)) return &each.result->functions.at(kind);
  }
  return nullptr;
}

/// Both sides' costs by function. One that was only inlined elsewhere has not grown, so a place
/// counts for no more than the function has gained in all of its places.
std::vector<Growth> side_by_side(const Profile& base, double base_scale, const Profile& newer,
                                 double new_scale) {
  const auto own_name = [](const std::string& name) {
    return name.substr(0, name.find(inlined_mark));
  };
  Profile gains;
  for (const auto& [name, cost] : base) gains[own_name(name)] -= cost * base_scale;
  for (const auto& [name, cost] : newer) gains[own_name(name)] += cost * new_scale;
  std::vector<Growth> all;
  for (const auto& [name, cost] : newer) {
    const double before = base.contains(name) ? base.at(name) * base_scale : 0,
                 after = cost * new_scale;
    all.push_back({name, std::max(before, after - gains[own_name(name)]), after});
  }
  return all;
}

/// How far two shares of about 2000 samples each differ by chance.
double sampling_noise(const Growth& function, double base_total, double new_total) {
  constexpr double samples = 2000, deviations = 3;
  const double variance = (function.base * (base_total - function.base)) +
                          (function.newer * (new_total - function.newer));
  return deviations * std::sqrt(std::max(variance, 0.0) / samples);
}

}  // namespace

std::vector<Growth> functions_that_grew(const CaseVerdict& verdict, const Pairing& pairing) {
  const Metric& metric = verdict.metric;
  const std::string kind = metric.is_count() ? metric.name : "time";
  const Profile *base = newest_profile(pairing.base->timed, kind),
                *newer = newest_profile(pairing.newer, kind);
  if (base == nullptr || newer == nullptr) return {};
  // Shares of the times that were judged, so that the machine's speed while it was sampled drops
  // out.
  double before = verdict.base_value, after = verdict.new_value;
  if (!metric.is_count() && !metric.is_in_seconds()) {
    before = pairing.base->timed.back().result->centre();
    after = pairing.newer.back().result->centre();
    if (after < before * (1 + verdict.judgement.visible)) return {};  // The time tells nothing.
  }
  std::vector<Growth> grown = metric.is_count() ? side_by_side(*base, 1, *newer, 1)
                                                : side_by_side(*base, before, *newer, after);
  std::ranges::stable_sort(grown, {}, [](const Growth& each) { return each.base - each.newer; });
  // Where only the new side is stripped, all of its code would seem to be new.
  if (!grown.empty() && grown.front().name.starts_with(no_symbol_mark) &&
      !base->contains(grown.front().name) && grown.front().newer > 2 * (after - before))
    return {};
  const std::string first = grown.empty() ? "" : grown.front().name;
  std::erase_if(grown, [&](const Growth& each) {
    const double noise = metric.is_count() ? 0 : sampling_noise(each, before, after);
    const double least = each.name == first ? 0 : std::max((after - before) / 20, noise);
    return each.newer - each.base <= least;
  });
  grown.resize(std::min(grown.size(), most_functions));
  return grown;
}

}  // namespace kerngauge
