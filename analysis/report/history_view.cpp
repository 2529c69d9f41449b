#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "analysis/gate/change_points.hpp"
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

}  // namespace

Json history_view(std::span<const RunResult* const> runs, double threshold) {
  Json::Array run_list, cases, events;
  for (const RunResult* run : runs) {
    run_list.emplace_back(
        Json::Object{{"file", std::filesystem::path(run->source).filename().string()},
                     {"date", run->context.date},
                     {"commit", run->context.commit}});
  }
  std::vector<std::vector<ChangePoint>> points;
  std::map<Lapse, Json::Array> lapsed;
  for (auto& [name, times, lacks] : series_of(runs)) {
    const std::vector<Lapse> lapses = lapses_of(lacks);
    for (const Lapse& lapse : lapses) {
      // A case that had not yet run has not stopped running.
      if (lapse.first > 0 || lacks.front() == "failed")
        lapsed[lapse].emplace_back(Json::Object{{"index", cases.size()}, {"ratio", 1}});
    }
    Json::Array changes;
    for (const auto& [run, ratio, is_sharp] :
         points.emplace_back(change_points(times, threshold))) {
      changes.emplace_back(Json::Object{{"run", run}, {"ratio", rounded(ratio)}});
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
  return Json::Object{
      {"runs", std::move(run_list)}, {"cases", std::move(cases)}, {"events", std::move(events)}};
}

}  // namespace kerngauge
