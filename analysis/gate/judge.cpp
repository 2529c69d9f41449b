#include "analysis/gate/judge.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace kerngauge {
namespace {

// Everything here is in logarithms of times, so that a difference is a ratio.

constexpr double suite_risk = 0.025;  // The chance of a false alarm, where nothing drifts.
constexpr double clearly = 0.25;      // The least by which a time lies clearly beyond another.

/// What one run holds of a case.
struct Repetitions {
  Repetitions(const CaseResult& result, double centre) : aggregates(result.aggregates) {
    const double own_centre = result.centre();
    if (aggregates) aggregates->deviation /= own_centre;
    for (const double seconds : result.times())
      logs.push_back(centre + std::log(seconds / own_centre));
    std::ranges::sort(logs);
  }
  explicit Repetitions(const CaseResult& result) : Repetitions(result, std::log(result.centre())) {}

  [[nodiscard]] Moments moments() const {
    if (aggregates) return {logs.front(), aggregates->deviation, aggregates->count};
    return {median(logs), standard_deviation(logs), static_cast<double>(logs.size())};
  }

  Logs logs;  ///< In order.
  std::optional<Aggregates> aggregates;
};

/// Every repetition of every run. Among several runs, one of aggregates counts as one sample.
Repetitions pooled(NewRuns newer) {
  Repetitions all(*newer.front());
  for (const CaseResult* each : newer.subspan(1)) {
    std::ranges::copy(Repetitions(*each).logs, std::back_inserter(all.logs));
    all.aggregates.reset();
  }
  std::ranges::sort(all.logs);
  return all;
}

/// The new side's samples, sorted: a time for each of several runs, or one run's repetitions.
Logs samples_of(NewRuns newer) {
  if (newer.size() == 1) return Repetitions(*newer.front()).logs;
  Logs logs;
  for (const CaseResult* each : newer) logs.push_back(std::log(each->centre()));
  std::ranges::sort(logs);
  return logs;
}

/// A lone run stands at the accepted level, so that keeping only one does not let the level creep.
Repetitions only_run_of(const Reference& base) {
  return {*base.points.front().seen.result, base.level};
}

/// A few runs can agree by luck, so they get at least Student's interval for one more.
double reach_of_luck(const Reference& base, const Criteria& criteria) {
  if (base.is_long()) return 0;
  constexpr double widest = 15;  // In deviations. Two runs of one case would otherwise see nothing.
  const auto runs = static_cast<double>(base.spread.size());
  const double freedom = (runs - 1) * std::sqrt(static_cast<double>(criteria.noise.cases));
  const double risk = 0.01 / static_cast<double>(criteria.cases);
  return std::max(standard_deviation(base.spread), criteria.noise.deviation) *
         std::min(widest, t_limit(freedom, risk) * std::sqrt(1 + (1.5 / runs)));
}

/// How far below and above the level further runs of unchanged code are expected.
Interval usual_range(const Reference& base, bool is_one_sample, const Criteria& criteria) {
  const MachineNoise& noise = criteria.noise;
  const std::size_t runs = base.points.size();
  const auto reach = [&](double spread) {
    if (is_one_sample) return reach_of_one_sample(spread, runs);
    const double beyond = 0.75 * std::sqrt(std::max(1.0, 30.0 / static_cast<double>(runs)));
    return (spread * (1 + beyond)) + std::min(spread, 0.03);
  };
  const double least = noise.reach * (base.is_long() ? 0.5 : 1);
  double above = std::max(reach(std::max(base.above(), least)), reach_of_luck(base, criteria));
  if (is_one_sample) above = std::max(above, noise.reach_of_flukes()) + noise.run_shift;
  return {-reach(std::max(base.below(), least / 2)), above};
}

/// Noise only adds time, so the fastest that the new side has been is what counts against it. From
/// four samples on it is the second fastest, so that one stale run hides nothing.
Interval new_range(NewRuns newer) {
  if (const Repetitions all = pooled(newer); all.aggregates) {
    const auto [centre, deviation, count] = all.moments();
    return {centre - deviation, centre + deviation};
  }
  const Logs logs = samples_of(newer);
  return {logs[logs.size() >= 4 ? 1 : 0],
          median_interval(logs, 0.025).value_or(Interval{0, logs.back()}).high};
}

Judgement judge_by_history(const Reference& base, NewRuns newer, const Criteria& criteria) {
  const Interval usual = usual_range(base, pooled(newer).moments().count < 2, criteria);
  const Interval now = new_range(newer);
  return decide(Evidence::history, level_of(newer) - base.level,
                {now.low - base.level - usual.high, now.high - base.level - usual.low},
                std::log1p(criteria.threshold), criteria);
}

/// The interval of the shift between two runs. Empty if the samples are too few for that level.
std::optional<Interval> tested_interval(const Repetitions& before, const Repetitions& after,
                                        double level) {
  if (before.moments().count < 2 || after.moments().count < 2) return std::nullopt;
  if (before.aggregates || after.aggregates)
    return difference_interval(before.moments(), after.moments(), level);
  return shift_interval(before.logs, after.logs, level);
}

Judgement judge_by_repetitions(const Reference& base, NewRuns newer, const Criteria& criteria) {
  const Repetitions before = only_run_of(base), after = pooled(newer);
  const double shift = level_of(newer) - base.level;
  // Only an alarm's risk is shared among the cases: a slowdown is missed in one case at a time.
  const auto strict =
      tested_interval(before, after, suite_risk / static_cast<double>(criteria.cases));
  const auto plain = tested_interval(before, after, suite_risk);
  if (strict && plain) {
    // Drift between the two runs is unknown, so the whole interval must clear the threshold.
    return decide(before.aggregates || after.aggregates ? Evidence::aggregates : Evidence::ranks,
                  shift, {strict->low, plain->high}, std::log1p(criteria.threshold), criteria);
  }
  if (before.logs.size() == 1 && after.logs.size() == 1) {
    const double margin = std::log1p(criteria.single_threshold);
    return decide(Evidence::one_sample, shift, {shift - margin, shift + margin}, 0, criteria);
  }
  // Too few for a test: n samples must all pass a root of what one would have to.
  const std::size_t count =
      std::max<std::size_t>(std::min(before.logs.size(), after.logs.size()), 2);
  const double margin = std::log1p(std::min(criteria.single_threshold, default_single_threshold)) /
                        static_cast<double>((2 * count) - 1);
  const double high = plain ? plain->high : after.logs.back() - before.logs.front() + margin;
  return decide(Evidence::few_samples, shift,
                {after.logs.front() - before.logs.back() - margin, high}, 0, criteria);
}

/// In order, how far the base's runs, or the repetitions of its only one, lie above its level.
Logs deviations_of(const Reference& base) {
  Logs logs;
  if (base.points.size() == 1) {
    for (const double each : only_run_of(base).logs) logs.push_back(each - base.level);
  } else {
    for (const Reference::Point& each : base.points) logs.push_back(each.deviation);
  }
  std::ranges::sort(logs);
  return logs;
}

/// The new side's time, where older runs may be stale. A lone slow sample counts only beyond
/// `fluke`.
double latest_level_of(NewRuns newer, double fluke) {
  const Logs all = samples_of(newer);
  if (all.size() == 2) return all.back() > fluke ? all.back() : all.front();
  if (newer.size() == 1) return level_of(newer);
  const double newest = std::log(newer.back()->centre());
  return std::max(level_of(newer), newest > fluke ? newest : samples_of(newer.last(2)).front());
}

}  // namespace

std::string verdict_name(Verdict verdict) {
  constexpr std::array names{"error",  "missing", "slower", "inconclusive",
                             "faster", "same",    "new",    "skipped"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string evidence_name(Evidence evidence) {
  constexpr std::array names{"",        "counts", "pairs",      "nodes",       "peers",
                             "history", "ranks",  "aggregates", "few samples", "one sample"};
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
  if (judgement.visible > 20) judgement.visible = std::numeric_limits<double>::infinity();
  if (interval.low > bar && shift > threshold) {
    judgement.verdict = Verdict::slower;
  } else if (interval.high < -bar && shift < -threshold) {
    judgement.verdict = Verdict::faster;
  } else if (interval.high < threshold) {
    judgement.verdict = Verdict::same;
  }
  return judgement;
}

double level_of(NewRuns newer) {
  return newer.size() == 1 ? std::log(newer.front()->centre()) : median(samples_of(newer));
}

Judgement judge_stored(const Reference& base, NewRuns newer, const Criteria& criteria) {
  const Judgement judged = base.points.size() > 1 ? judge_by_history(base, newer, criteria)
                                                  : judge_by_repetitions(base, newer, criteria);
  if (base.kept_noise == 0) return judged;
  const double shift = std::log(judged.ratio);
  const double low =
      std::min(std::log(judged.interval.low), shift - base.kept_noise - (clearly / 2));
  return decide(Evidence::history, shift, {low, std::log(judged.interval.high)},
                std::log1p(criteria.threshold), criteria);
}

std::optional<Levels> far_beyond(const Reference& base, NewRuns newer, const Criteria& criteria) {
  const Logs before = deviations_of(base), after = samples_of(newer);
  if (before.size() == 1 && after.size() == 1 &&
      criteria.single_threshold > default_single_threshold)
    return std::nullopt;  // The user has said what one sample against one must exceed.
  // Of two samples, either may be the disturbed one, and their median is neither's time.
  const double level = base.level + (before.size() == 2 ? std::min(before.front(), 0.0) : 0);
  const Levels levels{level, latest_level_of(newer, level + criteria.noise.reach_of_flukes())};

  const std::size_t disturbed = base.points.size() == 1 ? (before.size() + 9) / 10 : 1;
  const double shown = before[before.size() - 1 - std::min(disturbed, before.size() - 1)];
  const double beyond = base.level - levels.base + std::max(shown, base.kept_noise) + clearly +
                        criteria.noise.run_shift;
  // No noise excuses three times the level, although that may be measured a quarter too low.
  const double never_noise = std::log(3 * 0.75);
  const double limit = std::max({std::log1p(criteria.threshold), std::log(suspect_ratio) - 1e-9,
                                 std::min(beyond, never_noise)});
  return levels.newer - levels.base > limit ? std::optional(levels) : std::nullopt;
}

}  // namespace kerngauge
