#include <fmt/ranges.h>

#include "analysis/print/summary.hpp"
#include "support/table.hpp"

namespace kerngauge {
namespace {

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
  const TotalPower total = total_power(loads);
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

}  // namespace kerngauge
