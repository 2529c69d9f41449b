#include "analysis/print/area_verdicts.hpp"

#include <fmt/format.h>

#include "analysis/gate/rollout.hpp"
#include "analysis/print/verdict_wording.hpp"

namespace kerngauge {

std::vector<std::string> AreaVerdict::cells() const {
  const auto shown = [&](double ratio) { return worst > 0 ? fmt::format("{:.3f}", ratio) : "-"; };
  return {area, verdict, shown(geomean), shown(worst), cases};
}

std::vector<AreaVerdict> area_verdicts(const Comparison& comparison) {
  std::vector<AreaVerdict> verdicts;
  for (const char* area : areas) {
    const Comparison own = within_area(comparison, area);
    if (own.cases.empty()) continue;
    double worst = 0;
    for (const CaseVerdict& each : own.cases) worst = std::max(worst, each.judgement.ratio);
    verdicts.push_back(
        {area, own.verdict(), tally(own), own.status() == ExitStatus::done, own.geomean(), worst});
  }
  return verdicts;
}

std::vector<Difference> other_differences(const Comparison& comparison) {
  std::vector<Difference> others = comparison.differences;
  std::erase_if(others, [&](const Difference& each) {
    return comparison.rollout &&
           std::ranges::any_of(comparison.rollout->versions, [&](const Difference& shown) {
             return shown.field == each.field && shown.base == each.base &&
                    shown.newer == each.newer;
           });
  });
  return others;
}

}  // namespace kerngauge
