#include "analysis/results/count_rows.hpp"

#include <cmath>

#include "support/statistics.hpp"

namespace kerngauge {

Json counting_of(const Counts& counts) {
  Json counting = Json::Object{{"iterations", counts.iterations}}, offsets = Json::Object{};
  for (const auto& [name, samples] : counts.samples) {
    Json::Array list;
    for (const double each : samples) list.emplace_back(each - median(samples));
    offsets.set(name, std::move(list));
  }
  counting.set("offsets", std::move(offsets));
  counting.set("repeats", counts.repeats());
  if (!counts.fault.empty()) counting.set("error", counts.fault);
  if (!counts.blind.empty()) counting.set("blind", counts.blind);
  return counting;
}

Counts counts_in(const Json& row) {
  const Json& counting = row["counting"];
  Counts counts{.iterations = counting["iterations"].get_or(0.0),
                .fault = counting["error"].text(),
                .blind = counting["blind"].text()};
  for (const char* name : count_names) {
    const double centre = row[name].get_or(std::nan(""));
    for (const Json& offset : counting["offsets"][name].elements()) {
      if (const double sample = centre + offset.get_or(0.0); std::isfinite(sample))
        counts.samples[name].push_back(sample);
    }
  }
  return counts;
}

void move_counts_out_of_counters(CaseResult& result) {
  for (const char* name : count_names) {
    const bool was_counted = result.counts.samples.contains(name);
    for (Round& round : result.rounds) {
      const auto found = round.counters.find(name);
      if (found == round.counters.end()) continue;
      if (was_counted) {
        round.counters.erase(found);
      } else if (std::isfinite(found->second)) {
        result.counts.samples[name].push_back(found->second);
      }
    }
  }
}

}  // namespace kerngauge
