#include "analysis/print/soak_summary.hpp"

#include <fmt/ranges.h>

#include <set>

#include "support/files.hpp"
#include "support/json_fields.hpp"
#include "support/statistics.hpp"
#include "support/table.hpp"

namespace kerngauge {
namespace {

/// The second half of the time, when the device has warmed up.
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

struct Total {
  double watts = 0;
  std::vector<std::string> unmeasured, sharing;
};

Total total_of(std::span<const Soaked> loads) {
  Total total;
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

std::string cell(const Round& round, const char* counter, const char* unit) {
  const auto found = round.counters.find(counter);
  return found != round.counters.end() ? fmt::format("{:.0f} {}", found->second, unit) : "-";
}

}  // namespace

std::string soak_text(std::span<const Soaked> loads, double seconds, bool colour) {
  Table table({{fmt::format("soak of {:g} s, its second half", seconds)},
               {"time", Align::right},
               {"rate", Align::right},
               {"of its speed alone", Align::right},
               {"power", Align::right},
               {"clock", Align::right},
               {"heat", Align::right},
               {""}});
  for (const auto& [result, alone_seconds, location] : loads) {
    if (result.rounds.empty()) {
      table.add({result.id.name(), "FAILED: " + result.message}, Tone::bad);
      continue;
    }
    const Round round = settled(result);
    table.add(
        {result.id.name(), format_seconds(round.seconds), result.work.rate_text(round.seconds, "s"),
         fmt::format("{:.0f}%", 100 * alone_seconds / round.seconds), cell(round, "watts", "W"),
         cell(round, "clock_mhz", "MHz"), cell(round, "temperature_c", "°C"),
         fmt::format("{}", fmt::join(round.disturbances, ", "))},
        round.disturbances.empty() ? Tone::plain : Tone::warning);
  }
  const Total total = total_of(loads);
  std::string text = table.render(colour);
  if (total.watts > 0) text += fmt::format("Total power: {:.0f} W\n", total.watts);
  if (!total.unmeasured.empty()) {
    text += fmt::format("No power reading for {}; see 'kerngauge doctor'.\n",
                        fmt::join(total.unmeasured, ", "));
  }
  for (const std::string& pair : total.sharing) {
    text += pair + " are the same hardware: they share its speed, and its power counts once.\n";
  }
  return text + '\n';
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
  if (const double watts = total_of(loads).watts; watts > 0) soak.set("total_watts", watts);
  return soak;
}

}  // namespace kerngauge
