#include "analysis/gate/rollout.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace kerngauge {
namespace {

std::string value_in(const std::vector<Fact>& facts, const std::string& field) {
  const auto found = std::ranges::find(facts, field, &Fact::field);
  return found != facts.end() ? found->value : "";
}

/// A library's variant has its name.
std::vector<Difference> versions_of(const RunContext& base, const RunContext& newer,
                                    const std::set<std::string>& devices,
                                    const std::set<std::string>& variants) {
  std::vector<std::string> fields;
  for (const std::string& device : devices) {
    for (const char* fact :
         {"", " driver", " cuda_driver", " cuda_runtime", " nvcc", " platform_version"})
      fields.push_back(device + fact);
  }
  std::set<std::string> libraries;
  for (const RunContext* side : {&base, &newer}) {
    for (const auto& [name, version] : side->json["kerngauge"]["libraries"].members()) {
      if (variants.contains(name)) libraries.insert(name);
    }
  }
  fields.insert(fields.end(), libraries.begin(), libraries.end());
  const std::vector<Fact> before = base.environment(devices), after = newer.environment(devices);
  std::vector<Difference> versions;
  for (const std::string& field : fields) {
    const Difference both{field, value_in(before, field), value_in(after, field)};
    if (!both.base.empty() || !both.newer.empty()) versions.push_back(both);
  }
  return versions;
}

/// What the run left out, once for each reason.
std::vector<std::string> left_out_of(const RunContext& context) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const Json& each : context.json["kerngauge"]["left_out"].elements())
    by_reason[each["reason"].text()].push_back(each["name"].text());
  std::vector<std::string> texts;
  texts.reserve(by_reason.size());
  for (const auto& [reason, names] : by_reason) {
    texts.push_back(
        fmt::format("{}{} ({})", names.front(),
                    names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "", reason));
  }
  return texts;
}

}  // namespace

void add_rollout(Comparison& comparison, std::span<const Pairing> pairings, const RunContext& base,
                 const RunContext& newer) {
  std::map<std::string, std::string> area_of;
  std::set<std::string> devices, variants;
  for (const Pairing& each : pairings) {
    const CaseResult* const result =
        !each.newer.empty() ? each.newer.back().result : each.base->newest.result;
    if (result == nullptr) continue;
    // One case from another preset, and the areas would not tell the whole verdict.
    if (std::ranges::count(areas, result->area) == 0) return;
    area_of[each.name] = result->area;
    devices.insert(result->id.device);
    variants.insert(result->id.variant);
  }
  if (area_of.empty()) return;
  for (CaseVerdict& each : comparison.cases) each.area = area_of[each.name];
  Rollout rollout{.versions = versions_of(base, newer, devices, variants)};
  for (const char* area : areas) {
    const auto is_judged = [&](const CaseVerdict& each) {
      return each.area == area && each.timed();
    };
    if (std::ranges::none_of(comparison.cases, is_judged))
      rollout.not_covered.push_back(fmt::format("the area {}", area));
  }
  if (const std::size_t added = comparison.count(Verdict::added); added > 0)
    rollout.not_covered.push_back(
        fmt::format("{} that the base does not have", counted(added, "case")));
  std::ranges::move(left_out_of(newer), std::back_inserter(rollout.not_covered));
  rollout.not_covered.emplace_back(
      "graphics, video, traffic between machines, and your own programs");
  comparison.rollout = std::move(rollout);
}

Comparison within_area(Comparison comparison, const std::string& area) {
  std::erase_if(comparison.cases, [&](const CaseVerdict& each) { return each.area != area; });
  return comparison;
}

}  // namespace kerngauge
