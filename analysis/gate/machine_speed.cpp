#include <algorithm>

#include "analysis/gate/causes.hpp"
#include "analysis/results/context.hpp"
#include "support/statistics.hpp"

namespace kerngauge {
namespace {

bool runs_the_same_code(const RunContext& base, const RunContext& newer,
                        const std::string& device) {
  return std::ranges::none_of(differences(base, newer, {device}), [](const Difference& each) {
    return each.is_software && each.field != "commit" && each.field != "version";
  });
}

/// A case's control is its own ceiling. A ceiling cannot vouch for itself, so it gets the others.
std::vector<std::string> controls_of(const CaseResult& subject, const RunContext& context) {
  const CaseId& id = subject.id;
  const std::string own = ceiling_id(id.device, subject.work.ceiling, id.threads).name();
  if (!is_ceiling(id)) return {own};
  std::vector<std::string> others;
  for (const char* what : steady_ceilings) {
    const std::string name = ceiling_id(id.device, what, id.threads).name();
    if (name != own && context.ceilings.contains(name)) others.push_back(name);
  }
  return others;
}

std::vector<double> rates_of(const std::string& control, std::span<const CaseInRun> side) {
  std::vector<double> rates;
  for (const CaseInRun& each : side) {
    const auto& ceilings = each.run->context.ceilings;
    const double rate = ceilings.contains(control) ? ceilings.at(control) : 0;
    if (rate > 0 && !each.result->notes.contains(disturbed_ceiling_note)) rates.push_back(rate);
  }
  return rates;
}

}  // namespace

double machine_ratio(std::span<const CaseInRun> base, std::span<const CaseInRun> newer) {
  const RunContext& now = newer.back().run->context;
  const CaseResult& subject = *newer.back().result;
  const auto has_same_code = [&](const CaseInRun& each) {
    return runs_the_same_code(each.run->context, now, subject.id.device);
  };
  if (now.device(subject.id.device).is_gpu || !has_same_code(base.front()) ||
      !has_same_code(base.back())) {
    return 1;
  }
  std::vector<double> ratios;
  for (const std::string& control : controls_of(subject, now)) {
    const std::vector<double> before = rates_of(control, base), after = rates_of(control, newer);
    if (!before.empty() && !after.empty()) ratios.push_back(median(before) / median(after));
  }
  return ratios.empty() ? 1 : median(ratios);
}

}  // namespace kerngauge
