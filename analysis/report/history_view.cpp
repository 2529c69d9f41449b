#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "analysis/gate/change_points.hpp"
#include "analysis/gate/compare_runs.hpp"
#include "analysis/report/views.hpp"
#include "support/json_fields.hpp"

namespace kerngauge {
namespace {

struct Series {
  std::string name;
  std::vector<double> times;            ///< 0 where a run has none.
  std::vector<std::string_view> lacks;  ///< Why a run has none: "failed", "skipped" or "absent".
};

/// Times on another input than a case's newest are left out.
std::vector<Series> series_of(std::span<const RunResult* const> runs) {
  std::vector<Series> all;
  std::unordered_map<std::string_view, std::pair<std::size_t, std::string_view>> known;
  for (std::size_t run = runs.size(); run-- > 0;) {
    for (const CaseResult& each : runs[run]->cases) {
      const auto [entry, is_new] = known.try_emplace(each.name, all.size(), each.input_digest);
      if (is_new)
        all.push_back({each.name, std::vector<double>(runs.size()), {runs.size(), "absent"}});
      const auto [index, input] = entry->second;
      if (input != each.input_digest && !each.failed()) continue;
      all[index].lacks[run] = each.status == Status::skipped ? "skipped" : "failed";
      if (each.failed()) continue;
      all[index].lacks[run] = "";
      all[index].times[run] = each.centre();
    }
  }
  return all;
}

/// The runs in a row in which a case had no time for one reason.
struct Lapse {
  std::size_t first;
  std::string text;  ///< Such as "failed since run 20".

  auto operator<=>(const Lapse&) const = default;
};

/// A case's failures at any time, and any other lapse that lasts to the newest run. Suites may take
/// turns in one folder, so other gaps are no news.
std::vector<Lapse> lapses_of(const std::vector<std::string_view>& lacks) {
  std::vector<Lapse> lapses;
  for (std::size_t first = 0, end = 0; first < lacks.size(); first = end) {
    while (end < lacks.size() && lacks[end] == lacks[first]) ++end;
    if (end == lacks.size() && !lacks[first].empty()) {
      lapses.push_back({first, fmt::format("{} since run {}", lacks[first], first)});
    } else if (lacks[first] == "failed") {
      lapses.push_back({first, first + 1 == end
                                   ? fmt::format("failed in run {}", first)
                                   : fmt::format("failed in runs {} to {}", first, end - 1)});
    }
  }
  return lapses;
}

/// What differs at the run itself, and which versions changed close to it: a step is seldom
/// placed exactly.
Json causes_of(std::span<const RunResult* const> runs, std::size_t event) {
  constexpr std::size_t reach = 2;
  Json::Array causes;
  for (std::size_t run = std::max(event, reach + 1) - reach;
       run <= event + reach && run < runs.size(); ++run) {
    const RunContext& context = runs[run]->context;
    for (const Difference& each :
         differences(runs[run - 1]->context, context, context.device_names())) {
      const bool is_version = (each.is_hardware || each.is_software) && each.field != "commit";
      if (run != event && !is_version) continue;
      causes.emplace_back(Json::Object{
          {"run", run}, {"field", each.field}, {"base", each.base}, {"new", each.newer}});
    }
  }
  return causes;
}

/// The cases that the gate calls slower in the newest run than in the runs just before it. A change
/// point takes several runs at the new level, so it would show them only days later.
std::set<std::string> slower_in_newest(std::span<const RunResult* const> runs, GateOptions gate) {
  constexpr std::size_t most_runs = 11;
  std::vector<RunResult> recent;
  for (const RunResult* run : runs.last(std::min(runs.size(), most_runs))) recent.push_back(*run);
  if (recent.back().cases.empty()) return {};
  gate.metrics = {Metric()};
  const std::span<const RunResult> all = recent;
  const Comparison comparison = compare_runs({all.first(all.size() - 1)}, all.last(1), gate);
  std::set<std::string> names;
  for (const CaseVerdict& each : comparison.cases) {
    if (each.looks_slower() && each.excused.empty()) names.insert(each.name);
  }
  return names;
}

/// The newest time over the median of the others since the last step, or 1 if there are none.
double newest_over_level(Samples times, const std::vector<ChangePoint>& steps) {
  std::vector<double> level(
      times.begin() + static_cast<std::ptrdiff_t>(steps.empty() ? 0 : steps.back().run),
      times.end() - 1);
  std::erase(level, 0.0);
  return level.empty() ? 1 : times.back() / median(level);
}

}  // namespace

Json history_view(std::span<const RunResult* const> runs, const GateOptions& gate) {
  Json::Array run_list, cases, events, leaps;
  for (const RunResult* run : runs) {
    run_list.emplace_back(
        Json::Object{{"file", std::filesystem::path(run->source).filename().string()},
                     {"date", run->context.date},
                     {"commit", run->context.commit}});
  }
  std::vector<std::vector<ChangePoint>> points;
  std::map<Lapse, Json::Array> lapsed;
  const std::set<std::string> slower = slower_in_newest(runs, gate);
  for (auto& [name, times, lacks] : series_of(runs)) {
    const std::vector<Lapse> lapses = lapses_of(lacks);
    for (const Lapse& lapse : lapses) {
      // A case that had not yet run has not stopped running.
      if (lapse.first > 0 || lacks.front() == "failed")
        lapsed[lapse].emplace_back(Json::Object{{"index", cases.size()}, {"ratio", 1}});
    }
    Json::Array changes;
    for (const auto& [run, ratio, is_sharp] :
         points.emplace_back(change_points(times, gate.threshold))) {
      changes.emplace_back(Json::Object{{"run", run}, {"ratio", rounded(ratio)}});
    }
    if (const double ratio = slower.contains(name) ? newest_over_level(times, points.back()) : 1;
        ratio > 1 + gate.threshold_for(name)) {
      changes.emplace_back(Json::Object{{"run", runs.size() - 1}, {"ratio", rounded(ratio)}});
      leaps.emplace_back(Json::Object{{"index", cases.size()}, {"ratio", rounded(ratio)}});
    }
    std::ranges::transform(times, times.begin(), rounded);
    cases.emplace_back(
        Json::Object{{"name", name}, {"times", to_json(times)}, {"changes", std::move(changes)}});
    if (!lacks.back().empty()) cases.back().set("lapse", lapses.back().text);
  }
  for (auto& [lapse, members] : lapsed) {
    events.emplace_back(Json::Object{{"run", lapse.first},
                                     {"lapse", lapse.text},
                                     {"cases", std::move(members)},
                                     {"causes", causes_of(runs, lapse.first)}});
  }
  for (const Event& event : group_into_events(points)) {
    Json::Array moved;
    for (const auto& [index, ratio] : event.ratios)
      moved.emplace_back(Json::Object{{"index", index}, {"ratio", rounded(ratio)}});
    events.emplace_back(Json::Object{
        {"run", event.run}, {"cases", std::move(moved)}, {"causes", causes_of(runs, event.run)}});
  }
  if (!leaps.empty()) {
    events.emplace_back(Json::Object{{"run", runs.size() - 1},
                                     {"cases", std::move(leaps)},
                                     {"causes", causes_of(runs, runs.size() - 1)}});
  }
  return Json::Object{
      {"runs", std::move(run_list)}, {"cases", std::move(cases)}, {"events", std::move(events)}};
}

}  // namespace kerngauge
