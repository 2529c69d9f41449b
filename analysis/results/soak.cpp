#include "analysis/results/soak.hpp"

#include <fmt/format.h>

#include "support/files.hpp"
#include "support/json_fields.hpp"
#include "support/statistics.hpp"

namespace kerngauge {

Round settled(const CaseResult& result) {
  Round total;
  std::map<std::string, std::vector<double>> columns;
  std::set<std::string> disturbances;
  for (const Round& slice : std::span(result.rounds).subspan(result.rounds.size() / 2)) {
    total.iterations += slice.iterations;
    total.seconds += slice.iterations * slice.seconds;
    for (const auto& [name, value] : slice.counters) columns[name].push_back(value);
    disturbances.insert(slice.disturbances.begin(), slice.disturbances.end());
  }
  total.seconds /= total.iterations;
  for (const auto& [name, values] : columns) total.counters[name] = mean(values);
  total.disturbances.assign(disturbances.begin(), disturbances.end());
  return total;
}

TotalPower total_power(std::span<const Soaked> loads) {
  TotalPower total;
  std::map<std::string, std::string> counted_locations;
  for (const Soaked& each : loads) {
    const std::string& device = each.result.id.device;
    const auto [first, is_new] = counted_locations.try_emplace(each.location, device);
    const Counters counters = settled(each.result).counters;
    if (!is_new && !each.location.empty()) {
      total.sharing.push_back(fmt::format("{} and {}", first->second, device));
    } else if (counters.contains("watts")) {
      total.watts += counters.at("watts");
    } else {
      total.unmeasured.push_back(device);
    }
  }
  return total;
}

Json soak_json(std::span<const Soaked> loads, double seconds) {
  const auto as_json = [](const Round& round) {
    Json row = to_json(round.counters);
    row.set("seconds_per_operation", round.seconds);
    if (!round.disturbances.empty()) row.set("disturbances", to_json(round.disturbances));
    return row;
  };
  Json::Array cases;
  for (const auto& [result, alone_seconds, location] : loads) {
    Json& row =
        cases.emplace_back(Json::Object{{"name", result.id.name()}, {"status", result.outcome()}});
    if (result.rounds.empty()) {
      row.set("error_message", without_home(result.message));
      continue;
    }
    Json::Array slices;
    for (const Round& slice : result.rounds) slices.push_back(as_json(slice));
    row.set("seconds_per_operation_alone", alone_seconds);
    row.set("sustained", as_json(settled(result)));
    row.set("slices", std::move(slices));
  }
  Json soak = Json::Object{{"seconds", seconds}, {"cases", std::move(cases)}};
  if (const double watts = total_power(loads).watts; watts > 0) soak.set("total_watts", watts);
  return soak;
}

}  // namespace kerngauge
