#include "analysis/results/metric.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace kerngauge {
namespace {

constexpr std::string_view higher_mark = ":higher";

Metric parse_metric(std::string name) {
  const bool more_is_better = name.ends_with(higher_mark);
  if (more_is_better) name.resize(name.size() - higher_mark.size());
  Metric metric{name, more_is_better};
  if (name.empty() || !is_utf8(name))
    throw UsageError("--metric takes names such as time,instructions,items_per_second:higher");
  if (name == "real_time") throw UsageError("the metric of real_time is called 'time'");
  if (more_is_better && (metric.is_in_seconds() || metric.is_count()))
    throw UsageError(fmt::format("more {} is never better; ':higher' is for counters", name));
  // Without the mark, the gate would pass a rate that fell.
  if (!more_is_better && name.ends_with("_per_second"))
    throw UsageError(fmt::format("{0} is a rate, so write --metric {0}:higher", name));
  return metric;
}

}  // namespace

std::string Metric::format(double value) const {
  if (is_in_seconds()) return format_seconds(value);
  if (is_count() && value >= 1000) return fmt::format("{:.0f}", value);
  return value >= 1e4 ? format_metric(value) : fmt::format("{:.4g}", value);
}

Metrics parse_metrics(const std::string& list) {
  Metrics metrics;
  for (const std::string& word : split(list, ',')) {
    const Metric metric = parse_metric(word);
    if (std::ranges::count(metrics, metric.name, &Metric::name) > 0)
      throw UsageError(fmt::format("--metric has {} twice", metric.name));
    metrics.push_back(metric);
  }
  return metrics;
}

std::string metrics_text(const Metrics& metrics) {
  std::string text;
  for (const Metric& each : metrics) {
    text += fmt::format("{}{}{}", text.empty() ? "" : ",", each.name,
                        each.more_is_better ? higher_mark : "");
  }
  return text;
}

std::size_t noisy_metrics(const Metrics& metrics) {
  return metrics.size() -
         static_cast<std::size_t>(std::ranges::count_if(metrics, &Metric::is_count));
}

bool has_counts(const Metrics& metrics) { return std::ranges::any_of(metrics, &Metric::is_count); }

bool has_only_counts(const Metrics& metrics) {
  return !metrics.empty() && std::ranges::all_of(metrics, &Metric::is_count);
}

}  // namespace kerngauge
