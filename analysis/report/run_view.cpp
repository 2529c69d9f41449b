#include <fmt/format.h>

#include <cmath>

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

Json case_data(const CaseResult& stored) {
  Json data = to_json(stored.is_ours() ? stored.id : parts_of_foreign(stored.name));
  data.set("name", stored.name);
  if (stored.failed()) {
    data.set("failure", stored.failure());
    return data;
  }
  const auto add = [&](const char* key, double value) {
    if (value > 0) data.set(key, rounded(value));
  };
  const Rates rates = stored.rates();
  add("seconds", stored.centre());
  for (std::size_t i = 0; i < rate_names.size(); ++i) add(rate_names.at(i), rates.at(i));
  add("watts", stored.watts());
  add("joules", stored.joules());
  data.set("samples", stored.aggregates ? Json::Array() : sample_list(stored.times()));
  data.set("kernels", to_json(stored.kernels));
  data.set("notes", to_json(stored.notes));
  std::set<std::string> disturbances;
  for (const Round& round : stored.rounds)
    disturbances.insert(round.disturbances.begin(), round.disturbances.end());
  data.set("disturbances", Json::Array(disturbances.begin(), disturbances.end()));
  return data;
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

Json run_view(const RunResult& run, const std::string& label) {
  Json::Array cases, environment;
  for (const CaseResult& each : run.cases) cases.push_back(case_data(each));
  for (const Fact& fact : run.context.environment(run.context.device_names())) {
    environment.emplace_back(Json::Array{fact.field, fact.value});
  }
  return Json::Object{{"label", label},
                      {"date", run.context.date},
                      {"environment", std::move(environment)},
                      {"roofs", roofs_of(run.context.ceilings)},
                      {"soak", soak_of(run.context.soak)},
                      {"cases", std::move(cases)}};
}

}  // namespace kerngauge
