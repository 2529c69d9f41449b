#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "analysis/report/views.hpp"
#include "support/json_fields.hpp"
#include "support/text.hpp"

namespace kerngauge {
namespace {

/// Another program's name as a case's parts: BM_sort<int>/random/1024/threads:2.
CaseId parts_of_foreign(const std::string& name) {
  const std::vector<std::string> parts = split(name, '/');
  const std::string& family = parts.front();
  CaseId id{.workload = family.substr(0, family.find('<')), .variant = family};
  for (const std::string& part : std::span(parts).subspan(1)) {
    const std::size_t colon = part.rfind(':');
    const std::string key = colon == std::string::npos ? "" : part.substr(0, colon);
    const std::string value = part.substr(colon + 1);
    if (value.empty() || value.find_first_not_of("-0123456789") != std::string::npos) {
      id.variant += '/' + part;
    } else if (key == "threads") {
      id.threads = static_cast<unsigned>(std::strtoul(value.c_str(), nullptr, 10));
    } else {
      id.axes.emplace_back(key.empty() ? fmt::format("argument {}", id.axes.size() + 1) : key,
                           value);
    }
  }
  return id;
}

/// What a case seldom changes from run to run.
Json description_of(const CaseResult& stored) {
  Json data = to_json(stored.is_ours() ? stored.id : parts_of_foreign(stored.name));
  data.set("name", stored.name);
  if (stored.failed()) {
    data.set("failure", stored.failure());
    return data;
  }
  data.set("kernels", to_json(stored.kernels));
  data.set("notes", to_json(stored.notes));
  std::set<std::string> disturbances;
  for (const Round& round : stored.rounds)
    disturbances.insert(round.disturbances.begin(), round.disturbances.end());
  data.set("disturbances", Json::Array(disturbances.begin(), disturbances.end()));
  return data;
}

/// Holds each description once, since a fleet's nodes would repeat it a thousand times.
struct Descriptions {
  Json::Array list;
  std::unordered_map<std::string, std::size_t> indices;

  std::size_t index_of(const CaseResult& stored) {
    Json description = description_of(stored);
    const auto [entry, is_new] = indices.try_emplace(description.compact(), list.size());
    if (is_new) list.push_back(std::move(description));
    return entry->second;
  }
};

/// A `CaseRow` of page/data.d.ts.
Json row_of(const CaseResult& stored, std::size_t description, bool with_samples) {
  Json::Array row{Json(description)};
  if (stored.failed()) return row;
  row.push_back(with_samples && !stored.aggregates ? sample_list(stored.times()) : Json::Array());
  const auto add = [&](double value) { row.emplace_back(value > 0 ? rounded(value) : 0); };
  add(stored.centre());
  std::ranges::for_each(stored.rates(), add);
  add(stored.watts());
  add(stored.joules());
  while (row.back() == Json(0)) row.pop_back();
  return row;
}

Json roofs_of(const std::map<std::string, double>& ceilings) {
  Json::Array roofs;
  for (const auto& [name, rate] : ceilings) {
    const std::optional<CaseId> id = parse_case_name(name);
    if (!id || id->axes.empty() || !(rate > 0)) continue;
    roofs.emplace_back(Json::Object{{"device", id->device},
                                    {"threads", id->threads},
                                    {"what", id->axes.front().second},
                                    {"rate", rate}});
  }
  return roofs;
}

Json soak_of(const Json& soak) {
  Json::Array loads;
  for (const Json& each : soak["cases"].elements()) {
    std::vector<double> speeds;
    for (const Json& slice : each["slices"].elements()) {
      speeds.push_back(each["seconds_per_operation_alone"].get_or(0.0) /
                       slice["seconds_per_operation"].get_or(1.0));
    }
    loads.emplace_back(Json::Object{{"name", each["name"].text()},
                                    {"speeds", to_json(speeds)},
                                    {"watts", each["sustained"]["watts"].get_or(0.0)}});
  }
  return loads;
}

}  // namespace

double rounded(double value) { return std::strtod(fmt::format("{:.4e}", value).c_str(), nullptr); }

Json sample_list(Samples seconds) {
  const std::size_t count = std::min<std::size_t>(seconds.size(), 100);
  Json::Array list;
  for (std::size_t i = 0; i < count; ++i)
    list.emplace_back(rounded(seconds[i * seconds.size() / count]));
  return list;
}

Json run_view(std::span<const OfferedRun> offered) {
  constexpr std::size_t most_cases_with_samples = 100'000;
  std::size_t cases = 0;
  for (const OfferedRun& each : offered) cases += each.run->cases.size();
  const bool with_samples = offered.size() == 1 || cases <= most_cases_with_samples;
  Descriptions descriptions;
  Json::Array runs;
  for (const auto& [run, label, node] : offered) {
    Json::Array rows, environment;
    for (const CaseResult& each : run->cases)
      rows.push_back(row_of(each, descriptions.index_of(each), with_samples));
    for (const Fact& fact : run->context.environment(run->context.device_names()))
      environment.emplace_back(Json::Array{fact.field, fact.value});
    runs.emplace_back(Json::Object{{"label", label},
                                   {"node", node},
                                   {"date", run->context.date},
                                   {"environment", std::move(environment)},
                                   {"roofs", roofs_of(run->context.ceilings)},
                                   {"soak", soak_of(run->context.soak)},
                                   {"rows", std::move(rows)}});
  }
  Json view = Json::Object{{"descriptions", std::move(descriptions.list)}};
  view.set("runs", std::move(runs));
  return view;
}

}  // namespace kerngauge
