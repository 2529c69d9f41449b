#include "analysis/gate/pairs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace kerngauge {
namespace {

// Of a suite's risk of 5%, each look up to the usual limit takes a fifth; the later ones share one.
constexpr double risk_of_early_look = 0.05 / 5;
constexpr double risk_of_late_look = risk_of_early_look / 3;
constexpr double risk_of_missing = 0.025;

/// Whether the thread was busy for all of some sample. CPU time leaves out what neighbours take,
/// but it would also leave out a wait that the code itself has.
bool has_telling_cpu_time(const CaseResult& side, double threshold) {
  double busiest = 0;
  for (const Round& round : side.rounds) {
    if (!std::isnormal(round.cpu_seconds)) return false;
    busiest = std::max(busiest, round.cpu_seconds / round.seconds);
  }
  return !side.wall_only && busiest > 1 - (threshold / 4);
}

PairedJudgement judge_on(double Round::* clock, const CaseResult& base, const CaseResult& newer,
                         const Criteria& criteria) {
  const std::size_t count = base.rounds.size();
  std::vector<double> shifts(count);
  for (std::size_t i = 0; i < count; ++i)
    shifts[i] = std::log(newer.rounds[i].*clock / base.rounds[i].*clock);

  constexpr double unbounded = std::numeric_limits<double>::infinity();
  constexpr Interval anything{-unbounded, unbounded};
  const double risk = count <= usual_pair_limit ? risk_of_early_look : risk_of_late_look;
  const Interval strict =
      median_interval(shifts, risk / static_cast<double>(criteria.cases)).value_or(anything);
  const Interval plain = median_interval(shifts, risk_of_missing).value_or(anything);
  Judgement judgement =
      decide(Evidence::pairs, median(shifts), {strict.low, plain.high}, 0, criteria);
  if (std::isinf(strict.low)) judgement.interval.low = std::exp(plain.low);
  // Sampling would have gone on, had the case been slower by the threshold.
  if (judgement.verdict > Verdict::inconclusive) judgement.visible = criteria.threshold;

  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t pair) { return shifts[pair]; });
  const auto of_median_pair = [&](const CaseResult& side) {
    return std::sqrt(side.rounds[order[(count - 1) / 2]].*clock *
                     side.rounds[order[count / 2]].*clock);
  };
  return {judgement, clock == &Round::cpu_seconds, of_median_pair(base), of_median_pair(newer)};
}

/// The mean of the wall times, without so many of the slowest.
double mean_without(std::size_t slowest, const CaseResult& side) {
  std::vector<double> times;
  times.reserve(side.rounds.size());
  for (const Round& round : side.rounds) times.push_back(round.seconds);
  std::ranges::sort(times);
  return mean(Samples(times).first(times.size() - std::min(slowest, times.size() - 1)));
}

bool is_large(double ratio, const Criteria& criteria) {
  return ratio >= std::max(suspect_ratio, 1 + criteria.threshold);
}

PairedJudgement judge_median(const CaseResult& base, const CaseResult& newer,
                             const Criteria& criteria) {
  const PairedJudgement wall = judge_on(&Round::seconds, base, newer, criteria);
  if (!has_telling_cpu_time(base, criteria.threshold) ||
      !has_telling_cpu_time(newer, criteria.threshold))
    return wall;
  const PairedJudgement cpu = judge_on(&Round::cpu_seconds, base, newer, criteria);
  // CPU time is the steadier clock, but it must not hide what the wall clock shows.
  const Judgement &by_wall = wall.judgement, &by_cpu = cpu.judgement;
  const bool wall_says_more =
      by_cpu.verdict == Verdict::slower
          ? by_wall.verdict == Verdict::slower &&
                by_wall.ratio > by_cpu.ratio * (1 + criteria.threshold)
          : by_wall.verdict == Verdict::slower ||
                by_wall.ratio > std::max(1 + criteria.threshold, by_cpu.ratio);
  return wall_says_more ? wall : cpu;
}

}  // namespace

PairedJudgement judge_pairs(const CaseResult& base, const CaseResult& newer,
                            const Criteria& criteria) {
  PairedJudgement judged = judge_median(base, newer, criteria);
  const std::size_t disturbed = (base.rounds.size() + 11) / 12;
  const double before = mean_without(disturbed, base), after = mean_without(disturbed, newer);
  if (judged.judgement.verdict == Verdict::slower || is_large(judged.judgement.ratio, criteria) ||
      !is_large(after / before, criteria))
    return judged;
  Judgement& judgement = judged.judgement;
  judgement.verdict = Verdict::inconclusive;
  judgement.ratio = after / before;
  judgement.interval.high = std::max(judgement.interval.high, judgement.ratio);
  return {judgement, false, before, after, true};
}

bool pairs_suffice(const CaseResult& base, const CaseResult& newer, const Criteria& criteria,
                   double to_exclude) {
  if (std::ranges::count(pairs_at_looks, base.rounds.size()) == 0) return false;
  const Judgement judgement = judge_pairs(base, newer, criteria).judgement;
  if (judgement.verdict == Verdict::slower) return true;
  // Only more pairs can tell one very slow sample from a cost that some processes have.
  return judgement.interval.high < 1 + std::min(criteria.threshold, to_exclude) &&
         (base.rounds.size() > pairs_at_looks[1] ||
          !is_large(mean_without(0, newer) / mean_without(0, base), criteria));
}

}  // namespace kerngauge
