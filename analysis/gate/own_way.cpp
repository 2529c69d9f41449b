#include "analysis/gate/own_way.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/gate/judge.hpp"

namespace kerngauge {
namespace {

/// The range of the short samples. Disturbed samples must not raise its top. Nor may a cost that
/// only some samples met, since the verdict is on their median.
Interval range_of(const CaseResult& samples) {
  constexpr double highest = 1.35;
  std::vector<double> times = samples.times();
  std::ranges::sort(times);
  const double middle = median(times), slowest = times[times.size() - 1 - (times.size() / 6)];
  return {times.front(), std::min(slowest, middle * highest)};
}

}  // namespace

double departure_of(const CaseResult& samples, const CaseResult& own) {
  if (own.rounds.empty() || samples.rounds.empty()) return 0;
  const auto [low, high] = range_of(samples);
  return std::log(own.centre() / std::clamp(own.centre(), low, high));
}

double scatter_of(const CaseResult& samples) {
  std::vector<double> times = samples.times();
  std::ranges::sort(times);
  return std::log(times[times.size() - 1 - (times.size() / 12)] / times.front());
}

bool disagrees(Departure departure, double scatter, double threshold, bool is_slower) {
  const auto [base, newer] = departure;
  if (std::max(std::abs(base), std::abs(newer)) > std::log(suspect_ratio)) return true;
  // One time is less sure than a dozen, so it gets twice the threshold, or what they scatter by.
  const double margin = std::max(std::log1p(2 * std::max(threshold, 0.025)), scatter);
  return newer - base > margin || (is_slower && base - newer > margin);
}

bool repeats(Departure first, Departure second) {
  const auto again = [](double before, double now) { return before == 0 || now / before > 0.5; };
  return std::abs(first.base) > std::abs(first.newer) ? again(first.base, second.base)
                                                      : again(first.newer, second.newer);
}

}  // namespace kerngauge
