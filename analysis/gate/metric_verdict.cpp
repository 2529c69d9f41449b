#include "analysis/gate/metric_verdict.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace kerngauge {
namespace {

using Values = std::vector<double>;

/// The metric in each round, or none if a round lacks it.
Values values_of(const CaseResult& result, const Metric& metric) {
  const bool is_rate = std::ranges::count(rate_names, metric.name) > 0;
  Values values;
  for (const Round& round : result.rounds) {
    double value = metric.name == "cpu_time" && round.cpu_seconds > 0 ? round.cpu_seconds : NAN;
    const Rates rates = result.rates_of_work(round.seconds);
    for (std::size_t i = 0; i < rates.size(); ++i) {
      if (metric.name == rate_names.at(i) && rates.at(i) > 0) value = rates.at(i);
    }
    if (const auto found = round.counters.find(metric.name); found != round.counters.end())
      value = found->second * (is_rate ? result.rate_scale : 1);
    if (!std::isfinite(value)) return {};
    values.push_back(value);
  }
  return values;
}

CaseVerdict unjudged(const Pairing& pairing, Verdict verdict, std::string detail,
                     Doubt doubt = Doubt::none) {
  return {.name = pairing.name,
          .judgement = {.verdict = verdict},
          .detail = std::move(detail),
          .doubt = doubt};
}

/// The logarithm of the ratio by which `after` is worse. From or to 0 there is no ratio, so a
/// change then counts as a factor of 2, or of one more than its size.
double worsening(double before, double after, const Metric& metric) {
  if (metric.more_is_better) std::swap(before, after);
  if (before > 0 && after > 0) return std::log(after / before);
  if (before == after) return 0;
  return std::copysign(std::log1p(std::max(1.0, std::abs(after - before))), after - before);
}

/// Samples that agree are exact. Where they do not, a few samples show only part of the range, so
/// each side's is widened by half of the wider one.
CaseVerdict verdict_by_ranges(const Pairing& pairing, const Values& base, const Values& newer,
                              const Metric& metric, double threshold) {
  const auto [base_least, base_most] = std::ranges::minmax(base);
  const auto [new_least, new_most] = std::ranges::minmax(newer);
  const double margin = std::max(base_most - base_least, new_most - new_least) / 2;
  const auto [low, high] = std::minmax({worsening(base_most + margin, new_least - margin, metric),
                                        worsening(base_least - margin, new_most + margin, metric)});
  const double before = median(base), after = median(newer);
  CaseVerdict verdict{pairing.name,
                      decide(Evidence::counts, worsening(before, after, metric), {low, high}, 0,
                             {.threshold = threshold}),
                      before, after, newer.size()};
  if (verdict.judgement.ratio >= std::max(suspect_ratio, 1 + threshold))
    verdict.doubt = Doubt::suspect;
  return verdict;
}

std::string remarks_on_counts(const Counts& base, const CaseResult& result, const Metric& metric) {
  const Counts& newer = result.counts;
  std::vector<std::string> remarks;
  if (const double spread = std::max(base.spread(metric.name), newer.spread(metric.name));
      spread > 0)
    remarks.push_back(does_not_repeat(spread));
  if (base.iterations != newer.iterations && base.iterations * newer.iterations > 0) {
    remarks.push_back(fmt::format("the sides were counted over {} and {} iterations",
                                  base.iterations, newer.iterations));
  }
  if (newer.iterations == result.library_threads && !result.is_ours() &&
      result.full_name.find("/iterations:") == std::string::npos)
    remarks.emplace_back("it is long, so only one iteration was counted");
  if (!result.is_ours() && result.full_name.find("/manual_time") != std::string::npos)
    remarks.emplace_back("the count is of its whole loop, and not of what its manual time covers");
  return fmt::format("{}", fmt::join(remarks, "; "));
}

}  // namespace

const Counts* counts_of(const History& history) {
  if (history.entry != nullptr && history.entry->counts.processes() > 0)
    return &history.entry->counts;
  for (const CaseInRun& each : std::views::reverse(history.timed)) {
    if (each.result->counts.processes() > 0) return &each.result->counts;
  }
  return nullptr;
}

CaseVerdict count_verdict(const Pairing& pairing, const Metric& metric, double threshold) {
  const CaseResult &old = *pairing.base->timed.back().result, &now = *pairing.newer.back().result;
  if (!now.can_be_counted())
    return unjudged(pairing, Verdict::skipped, "only steady cases on the processor are counted");
  if (!now.counts.fault.empty()) return unjudged(pairing, Verdict::error, now.counts.fault);
  if (!old.counts.fault.empty())
    return unjudged(pairing, Verdict::error, "in the base, " + old.counts.fault);
  const Counts* const base = counts_of(*pairing.base);
  const bool base_has_it = base != nullptr && base->samples.contains(metric.name);
  const std::string& blind = now.counts.blind.empty() ? old.counts.blind : now.counts.blind;
  if (!base_has_it || !now.counts.samples.contains(metric.name)) {
    const std::string lack =
        fmt::format("the {} has no count of it", base_has_it ? "new side" : "base");
    return unjudged(pairing, Verdict::inconclusive, blind.empty() ? lack : blind,
                    Doubt::unmeasured);
  }
  CaseVerdict verdict = verdict_by_ranges(pairing, base->samples.at(metric.name),
                                          now.counts.samples.at(metric.name), metric, threshold);
  verdict.detail = blind.empty() ? remarks_on_counts(*base, now, metric) : blind;
  if (blind.empty()) return verdict;
  verdict.doubt = Doubt::unmeasured;
  // Work that came back from another process would look like a loss.
  if (!old.counts.blind.empty()) verdict.judgement.verdict = Verdict::inconclusive;
  return verdict;
}

void allow_for_other_threads(CaseVerdict& verdict, const Pairing& pairing) {
  const CaseResult &old = *pairing.base->timed.back().result, &now = *pairing.newer.back().result;
  if (!now.wall_only || now.full_name.find("/process_time") != std::string::npos ||
      now.library_threads > 1)
    return;
  verdict.detail +=
      fmt::format("{}cpu_time leaves out its other threads", verdict.detail.empty() ? "" : "; ");
  if (!old.wall_only && verdict.doubt == Doubt::none) verdict.doubt = Doubt::unmeasured;
}

std::optional<CaseResult> with_metric_as_time(const CaseResult& result, const Metric& metric) {
  if (metric.is_time()) return result;
  const Values values = values_of(result, metric);
  if (values.empty() || std::ranges::min(values) <= 0) return std::nullopt;
  CaseResult view = result;
  view.aggregates.reset();  // Their deviation is that of the time.
  view.library_threads = 1;
  for (std::size_t i = 0; i < values.size(); ++i) {
    view.rounds[i] = {.seconds = metric.more_is_better ? 1 / values[i] : values[i]};
    if (metric.name != "cpu_time") view.rounds[i].disturbances = result.rounds[i].disturbances;
  }
  return view;
}

std::optional<CaseVerdict> exact_verdict(const Pairing& pairing, const Metric& metric,
                                         double threshold) {
  const Values base = values_of(*pairing.base->timed.back().result, metric);
  Values newer;
  for (const CaseInRun& each : pairing.newer)
    std::ranges::copy(values_of(*each.result, metric), std::back_inserter(newer));
  if (values_of(*pairing.newer.back().result, metric).empty()) {
    return base.empty() ? unjudged(pairing, Verdict::skipped, "neither side has this metric for it")
                        : unjudged(pairing, Verdict::missing, lacks_metric);
  }
  if (base.empty()) return unjudged(pairing, Verdict::added, "the base lacks this metric");
  const auto is_constant = [](const Values& values) {
    return values.size() > 1 && std::ranges::min(values) == std::ranges::max(values);
  };
  const bool is_positive = std::min(std::ranges::min(base), std::ranges::min(newer)) > 0;
  const bool is_exact = !metric.is_in_seconds() && is_constant(base) && is_constant(newer);
  if (is_positive && !is_exact) return std::nullopt;
  return verdict_by_ranges(pairing, base, newer, metric, threshold);
}

std::vector<CaseInRun> MetricView::of(const std::vector<CaseInRun>& runs) {
  std::vector<CaseInRun> views;
  for (const CaseInRun& each : runs) {
    if (auto view = with_metric_as_time(*each.result, metric_))
      views.push_back({each.run, &results_.emplace_back(std::move(*view)), each.number});
  }
  return views;
}

const Pairing& MetricView::of(const Pairing& pairing) {
  History& history = histories_.emplace_back(*pairing.base);
  history.entry = nullptr;  // The accepted level is a time.
  history.timed = of(history.timed);
  history.noise = of(history.noise);
  return pairings_.emplace_back(Pairing{pairing.name, &history, of(pairing.newer)});
}

}  // namespace kerngauge
