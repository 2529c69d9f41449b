#include "analysis/judge.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace kerngauge {
namespace {

// Everything here is in logarithms of times, so that a difference is a ratio.
using Logs = std::vector<double>;

constexpr double suite_risk = 0.025;      // Of a false alarm, where nothing drifts.
constexpr std::size_t long_history = 20;  // From here on, the most extreme run is set aside.

Logs centres(Sightings side) {
  Logs logs;
  for (const StoredCase* each : side) logs.push_back(std::log(each->centre()));
  std::ranges::sort(logs);
  return logs;
}

/// Every repetition of every run. A run of aggregates counts as one.
Logs pooled(Sightings side) {
  Logs logs;
  for (const StoredCase* each : side) {
    if (each->seconds.empty()) logs.push_back(std::log(each->centre()));
    for (const double seconds : each->seconds) logs.push_back(std::log(seconds));
  }
  std::ranges::sort(logs);
  return logs;
}

bool has_only_aggregates(Sightings side) {
  return side.size() == 1 && side.front()->seconds.empty();
}

Moments moments(Sightings side) {
  if (has_only_aggregates(side)) {
    const Moments& stored = side.front()->aggregates;
    return {std::log(stored.centre), stored.deviation / stored.centre, stored.count};
  }
  const Logs logs = pooled(side);
  return {median(logs), standard_deviation(logs), static_cast<double>(logs.size())};
}

/// How far the history reaches below and above its median.
Interval spread_of(const Logs& history) {
  const std::size_t skipped = history.size() >= long_history ? 1 : 0;
  const double middle = median(history);
  return {middle - history[skipped], history[history.size() - 1 - skipped] - middle};
}

/// Where further runs of unchanged code are expected.
Interval usual_range(const Logs& history, double newest, const Criteria& criteria) {
  const bool is_long = history.size() >= long_history;
  // One case's runs can agree by luck, but not those of most cases.
  const double least = criteria.usual_drift * (is_long ? 0.5 : 1);
  const double beyond = 0.75 * std::sqrt(std::max(1.0, 30.0 / static_cast<double>(history.size())));
  const auto reach = [&](double spread) {
    return (spread * (1 + beyond)) + std::min(spread, 0.03);
  };
  const auto [below, above] = spread_of(history);
  const double middle = median(history), upward = reach(std::max(above, least));
  // The run that was set aside may be the newest. A change that the base already has is not new.
  const double past_newest = is_long ? newest + std::min(upward, 0.15) : middle;
  return {middle - reach(std::max(below, least / 2)), std::max(middle + upward, past_newest)};
}

/// Noise only ever adds time, so the fastest that the new side has been is what counts against it.
Interval new_range(Sightings fresh) {
  if (has_only_aggregates(fresh)) {
    const Moments stored = moments(fresh);
    return {stored.centre - stored.deviation, stored.centre + stored.deviation};
  }
  const Logs logs = fresh.size() > 1 ? centres(fresh) : pooled(fresh);
  return {logs.front(), median_interval(logs, 0.025).value_or(Interval{0, logs.back()}).high};
}

Judgement judge_by_history(Sightings base, Sightings fresh, const Criteria& criteria) {
  const Logs history = centres(base);
  const double shift = median(centres(fresh)) - median(history);
  const Interval usual = usual_range(history, std::log(base.front()->centre()), criteria);
  const double threshold = std::log1p(criteria.threshold);
  if (moments(fresh).count < 2) {
    const double single = std::log1p(criteria.single_threshold);
    const double now = moments(fresh).centre;
    return decide(Evidence::one_sample, shift,
                  {std::min(now - usual.high - threshold, shift - single),
                   std::max(now - usual.low, shift + single)},
                  0, criteria);
  }
  const Interval now = new_range(fresh);
  return decide(Evidence::history, shift, {now.low - usual.high, now.high - usual.low}, threshold,
                criteria);
}

/// For the shift between two runs. Empty if the samples are too few for a test at that level.
std::optional<Interval> tested_interval(Sightings base, Sightings fresh, double level) {
  if (moments(fresh).count < 2) return std::nullopt;
  if (has_only_aggregates(base) || has_only_aggregates(fresh)) {
    return difference_interval(moments(base), moments(fresh), level);
  }
  return shift_interval(pooled(base), pooled(fresh), level);
}

Judgement judge_by_repetitions(Sightings base, Sightings fresh, const Criteria& criteria) {
  const Logs before = pooled(base), after = pooled(fresh);
  const double shift = median(after) - median(before);
  // Only an alarm's risk is shared among the cases: a slowdown is missed in one case at a time.
  const auto strict =
      tested_interval(base, fresh, suite_risk / static_cast<double>(criteria.cases));
  const auto plain = tested_interval(base, fresh, suite_risk);
  if (strict && plain) {
    const bool by_ranks = !has_only_aggregates(base) && !has_only_aggregates(fresh);
    // Drift between the two runs is unknown, so the whole interval must clear the threshold.
    return decide(by_ranks ? Evidence::ranks : Evidence::aggregates, shift,
                  {strict->low, plain->high}, std::log1p(criteria.threshold), criteria);
  }
  // Too few for a test. One sample must pass the single threshold; n must all pass a root of it.
  const std::size_t count = std::min(before.size(), after.size());
  const double margin =
      std::log1p(criteria.single_threshold) / static_cast<double>((2 * count) - 1);
  if (after.size() == 1)
    return decide(Evidence::one_sample, shift, {shift - margin, shift + margin}, 0, criteria);
  const double high = plain ? plain->high : after.back() - before.front() + margin;
  return decide(Evidence::few_samples, shift, {after.front() - before.back() - margin, high}, 0,
                criteria);
}

}  // namespace

std::string verdict_name(Verdict verdict) {
  constexpr std::array names{"error", "missing", "slower", "inconclusive", "faster", "same", "new"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string evidence_name(Evidence evidence) {
  constexpr std::array names{"",      "pairs",      "nodes",       "peers",     "history",
                             "ranks", "aggregates", "few samples", "one sample"};
  return names.at(static_cast<std::size_t>(evidence));
}

Judgement decide(Evidence evidence, double shift, Interval interval, double bar,
                 const Criteria& criteria) {
  const double threshold = std::log1p(criteria.threshold);
  interval = {std::min(interval.low, shift), std::max(interval.high, shift)};
  Judgement judgement{.evidence = evidence,
                      .ratio = std::exp(shift),
                      .interval = {std::exp(interval.low), std::exp(interval.high)},
                      .visible = std::expm1(std::max(threshold, bar + shift - interval.low))};
  if (interval.low > bar && shift > threshold) {
    judgement.verdict = Verdict::slower;
  } else if (interval.high < -bar && shift < -threshold) {
    judgement.verdict = Verdict::faster;
  } else if (interval.high < threshold) {
    judgement.verdict = Verdict::same;
  }
  return judgement;
}

double drift(Sightings history) { return spread_of(centres(history)).high; }

Judgement judge_stored(Sightings base, Sightings fresh, const Criteria& criteria) {
  return base.size() > 1 ? judge_by_history(base, fresh, criteria)
                         : judge_by_repetitions(base, fresh, criteria);
}

}  // namespace kerngauge
