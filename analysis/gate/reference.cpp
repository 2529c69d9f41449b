#include "analysis/gate/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "support/statistics.hpp"

namespace kerngauge {
namespace {

constexpr std::size_t shortest_level = 3;  // So many runs in a row are no accident.

Logs logs_of(std::span<const CaseInRun> runs) {
  Logs logs;
  logs.reserve(runs.size());
  for (const CaseInRun& each : runs) logs.push_back(std::log(each.result->centre()));
  return logs;
}

Logs in_order(Samples values) {
  Logs logs(values.begin(), values.end());
  std::ranges::sort(logs);
  return logs;
}

/// The lower median, so that one noisy case of two cannot blind the other. 0 if there are none.
double lower_median(Samples values) {
  return values.empty() ? 0 : in_order(values)[(values.size() - 1) / 2];
}

/// The first of the runs that all lie clearly apart from those before them, or else 0. What came
/// before a change of the code is not noise.
std::size_t last_step(Samples logs) {
  constexpr double smallest_step = 0.15;
  constexpr std::size_t looked_back = 10;
  for (std::size_t at = logs.size() - std::min(logs.size(), shortest_level); at >= 2; --at) {
    if (std::abs(logs[at] - logs[at - 1]) < smallest_step) continue;
    const std::size_t count = std::min(at, looked_back), extreme = count >= 4 ? 1 : 0;
    const Logs before = in_order(logs.subspan(at - count, count));
    const double low = before[extreme], high = before[count - 1 - extreme];
    const auto [least, most] = std::ranges::minmax(logs.subspan(at));
    if (std::max(low - most, least - high) > std::max(smallest_step, high - low)) return at;
  }
  return 0;
}

/// Sets aside a disturbed run at the top, and up to two lucky ones at the bottom, where they lie
/// far from the rest. The fewer the rest are, the farther that must be.
Logs without_outliers(Logs sorted) {
  for (const auto& [low, high] :
       {std::pair<std::size_t, std::size_t>(2, 1), {1, 1}, {2, 0}, {0, 1}, {1, 0}}) {
    if (sorted.size() < low + high + shortest_level) continue;
    const Samples rest = Samples(sorted).subspan(low, sorted.size() - low - high);
    const double gap = std::max(3 * (rest.back() - rest.front()), rest.size() >= 5 ? 0.03 : 0.3);
    if ((low == 0 || sorted[low - 1] < rest.front() - gap) &&
        (high == 0 || sorted.back() > rest.back() + gap))
      return {rest.begin(), rest.end()};
  }
  return sorted;
}

Reference around(double level, std::span<const CaseInRun> runs, Samples logs) {
  Reference reference{.level = level};
  for (std::size_t i = 0; i < runs.size(); ++i) {
    reference.points.push_back({runs[i], logs[i] - level});
    reference.spread.push_back(logs[i] - level);
  }
  Logs& spread = reference.spread;
  std::ranges::sort(spread);
  spread = reference.is_long() ? Logs(spread.begin() + 1, spread.end() - 1)
                               : without_outliers(std::move(spread));
  return reference;
}

/// Noise comes and goes, and a creep only comes. So a slow run counts as noise only as far as a
/// later run has undone it. The runs that made the level are trusted a little way without that.
void discount_what_lasts(Logs& logs, std::span<const CaseInRun> runs, double level,
                         const LedgerEntry& entry) {
  double fastest_since = std::numeric_limits<double>::infinity();
  for (std::size_t i = logs.size(); i-- > 0;) {
    fastest_since = std::min(fastest_since, logs[i]);
    const bool made_the_level = std::ranges::any_of(entry.accepted, [&](double seconds) {
      return std::abs(seconds / runs[i].result->centre() - 1) < 1e-5;
    });
    const double trusted = made_the_level ? 0.15 : 0;
    logs[i] -= std::max(0.0, fastest_since - level - trusted);
  }
}

using ByRun = std::map<const RunResult*, double>;

/// For each run, how far its typical case lies above its level.
ByRun shifts_of_runs(std::span<const Reference> references) {
  std::map<const RunResult*, Logs> deviations;
  for (const Reference& each : references) {
    for (const auto& [seen, deviation] : each.points) deviations[seen.run].push_back(deviation);
  }
  ByRun shifts;
  for (const auto& [run, values] : deviations) shifts[run] = std::max(0.0, median(values));
  return shifts;
}

/// The largest value after skipping so many, or 0 if none is left.
double largest_but(std::size_t skipped, const ByRun& values) {
  Logs all;
  std::ranges::copy(std::views::values(values), std::back_inserter(all));
  return all.size() > skipped ? in_order(all)[all.size() - 1 - skipped] : 0;
}

/// For each run, its largest jump that would have been an alarm, and was gone in the next run.
ByRun flukes_of_runs(std::span<const Reference> references, const ByRun& shifts,
                     double usual_reach) {
  constexpr std::size_t enough_runs = 8;
  ByRun flukes;
  for (const Reference& each : references) {
    const auto& points = each.points;
    if (points.size() < enough_runs) continue;
    Logs deviations;
    for (const auto& point : points) deviations.push_back(point.deviation);
    const double third = in_order(deviations)[points.size() - 3];
    const double limit =
        0.05 + reach_of_one_sample(std::max(third, usual_reach / 2), points.size());
    for (std::size_t i = 0; i + 1 < points.size(); ++i) {
      const RunResult* run = points[i].seen.run;
      const double jump = deviations[i] - std::max(deviations[i + 1], 0.0) - shifts.at(run);
      if (jump > limit) flukes[run] = std::max(flukes[run], jump);
    }
  }
  return flukes;
}

}  // namespace

double Reference::above() const { return std::max(0.0, spread.back()); }
double Reference::below() const { return std::max(0.0, -spread.front()); }

Reference reference_of(const History& history) {
  Logs logs = logs_of(history.timed);
  const std::size_t start = last_step(logs);
  logs.erase(logs.begin(), logs.begin() + static_cast<std::ptrdiff_t>(start));
  const auto runs = std::span(history.timed).subspan(start);
  const LedgerEntry* const entry = history.entry;
  const bool has_level = entry != nullptr && !entry->accepted.empty();
  const double level = has_level ? std::log(median(entry->accepted)) : median(logs);
  if (has_level) discount_what_lasts(logs, runs, level, *entry);
  Reference reference = around(level, runs, logs);
  for (const double each : logs_of(history.noise))
    reference.kept_noise = std::max(reference.kept_noise, each - level);
  return reference;
}

Reference reference_of(std::span<const CaseInRun> runs) {
  const Logs logs = logs_of(runs);
  return around(median(logs), runs, logs);
}

double level_seconds(const History& history) { return std::exp(reference_of(history).level); }

MachineNoise machine_noise(std::span<const Reference> references, const Logs& shifts) {
  Logs reaches, deviations;
  for (const Reference& each : references) {
    if (each.points.size() < 2) continue;
    reaches.push_back(each.above());
    deviations.push_back(standard_deviation(each.spread));
  }
  MachineNoise noise{.reach = lower_median(reaches),
                     .deviation = lower_median(deviations),
                     .cases = std::max<std::size_t>(reaches.size(), 1)};
  if (reaches.empty()) return noise;
  const bool has_typical_case = reaches.size() >= 3;
  ByRun run_shifts = shifts_of_runs(references);
  if (has_typical_case) {
    noise.run_shift = std::clamp(lower_median(shifts), 0.0, 3 * largest_but(1, run_shifts));
  } else {
    std::ranges::fill(std::views::values(run_shifts), 0);
  }
  // One run with a fluke was disturbed. Two show what this machine is like.
  noise.fluke = largest_but(1, flukes_of_runs(references, run_shifts, noise.reach));
  return noise;
}

double reach_of_one_sample(double spread, std::size_t runs) {
  const double beyond = 0.5 * std::sqrt(std::max(1.0, 30.0 / static_cast<double>(runs)));
  return (spread * (1 + beyond)) + std::min(5 * spread, 0.2);
}

}  // namespace kerngauge
