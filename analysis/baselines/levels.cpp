#include "analysis/baselines/levels.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/gate/metric_verdict.hpp"
#include "analysis/gate/reference.hpp"
#include "support/statistics.hpp"

namespace kerngauge {
namespace {

constexpr std::size_t runs_that_confirm = 3;

/// Whether the last `count` runs are below `bar` by more than luck explains. The values are
/// logarithms of their times over the level.
bool confirm(Samples all, std::size_t count, double bar) {
  const Samples last = all.last(count), earlier = all.first(all.size() - count);
  const double slowest = std::ranges::max(last);
  if (slowest >= bar) return false;
  if (count < runs_of_a_level && !earlier.empty() && slowest >= median(earlier) + bar) return false;
  const auto runs = static_cast<double>(count);
  return mean(last) + (t_limit(runs - 1, 0.005) * standard_deviation(last) / std::sqrt(runs)) < bar;
}

}  // namespace

void accept_counts(Counts& accepted, const Counts& newer) {
  if (!newer.blind.empty()) return;  // Work that went out of sight is no gain.
  for (const auto& [name, samples] : newer.samples) {
    std::vector<double>& level = accepted.samples[name];
    const double margin = 1 + std::max(accepted.spread(name), newer.spread(name));
    if (!level.empty() && std::ranges::max(samples) * margin >= std::ranges::min(level)) continue;
    level = samples;
    accepted.iterations = newer.iterations;
  }
}

LedgerEntry entry_for(const History& history) {
  if (history.entry != nullptr) return *history.entry;
  LedgerEntry entry{.name = history.name, .dropped = !history.expected};
  if (const Counts* counts = counts_of(history)) accept_counts(entry.counts, *counts);
  if (history.timed.empty() || history.timed.back().run->context.only_counts) return entry;
  LedgerEntry since_step = entry;
  for (const CaseInRun& each : history.timed)
    add_to_level(entry, each.result->centre(), each.number);
  for (const auto& [seen, deviation] : reference_of(history).points)
    add_to_level(since_step, seen.result->centre(), seen.number);
  // A lasting speed-up would have taken over, and a lasting slowdown would not.
  return median(since_step.accepted) < median(entry.accepted) ? since_step : entry;
}

void add_to_level(LedgerEntry& entry, double seconds, RunNumber number) {
  if (entry.settled) return;
  entry.accepted.push_back(seconds);
  if (entry.accepted.size() >= runs_of_a_level) entry.settled = number;
}

std::optional<LedgerEntry> faster_level(const History& history, double threshold) {
  if (history.entry == nullptr || !history.entry->settled) return std::nullopt;
  std::vector<CaseInRun> saves = history.timed;
  std::erase_if(saves, [](const CaseInRun& each) { return each.number == 0; });
  const double level = median(history.entry->accepted);
  Logs logs;
  for (const CaseInRun& each : saves) logs.push_back(std::log(each.result->centre() / level));
  for (std::size_t count = logs.size(); count >= runs_that_confirm; --count) {
    if (!confirm(logs, count, -std::log1p(threshold))) continue;
    const auto last = std::span(saves).last(count);
    const auto [oldest, newest] = std::ranges::minmax(last, {}, &CaseInRun::number);
    LedgerEntry entry{
        .name = history.entry->name, .since = oldest.number, .counts = history.entry->counts};
    for (const CaseInRun& each : last) add_to_level(entry, each.result->centre(), each.number);
    entry.settled = newest.number;  // This is no reset, so no slower run may join the level.
    return entry;
  }
  return std::nullopt;
}

std::set<const RunResult*> runs_in_use(std::span<const History> histories, RunNumber newest,
                                       std::size_t keep) {
  std::set<const RunResult*> used;
  // Marks the last `keep` runs as used, and gives the number of the oldest one kept.
  const auto use_last = [&](std::vector<CaseInRun> runs, RunNumber from) {
    std::erase_if(runs, [&](const CaseInRun& each) { return each.number < from; });
    std::ranges::sort(runs, std::greater(), &CaseInRun::number);
    runs.resize(std::min(runs.size(), keep));
    for (const CaseInRun& each : runs) used.insert(each.run);
    return runs.size() == keep ? runs.back().number : from;
  };
  for (const History& each : histories) {
    // A case that is not expected gets no more saves, so it must not hold its files for ever.
    const RunNumber from = each.expected ? 1 : std::max<RunNumber>(newest, keep) - keep + 1;
    use_last(each.noise, use_last(each.timed, from));
    const RunResult* counted_last = nullptr;
    for (const CaseInRun& seen : each.timed) {
      if (seen.result->counts.iterations > 0) counted_last = seen.run;
    }
    if (each.expected && counted_last != nullptr) used.insert(counted_last);
    if (each.expected && each.timed.empty()) used.insert(each.newest.run);
  }
  return used;
}

}  // namespace kerngauge
