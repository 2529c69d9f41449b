#include "analysis/own_way.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/judge.hpp"

namespace kerngauge {

double departure_of(const CaseResult& samples, const CaseResult& own) {
  if (own.rounds.empty() || samples.rounds.empty()) return 0;
  std::vector<double> times = samples.times();
  std::ranges::sort(times);
  const std::size_t disturbed = times.size() / 6;  // They must not stretch the range.
  const double seconds = own.centre();
  return std::log(seconds /
                  std::clamp(seconds, times.front(), times[times.size() - 1 - disturbed]));
}

bool disagrees(Departure departure, double threshold, bool is_slower) {
  const auto [base, fresh] = departure;
  if (std::max(std::abs(base), std::abs(fresh)) > std::log(suspect_ratio)) return true;
  // One time is less sure than a dozen, so it gets twice the threshold.
  const double margin = std::log1p(2 * std::max(threshold, 0.025));
  return fresh - base > margin || (is_slower && base - fresh > margin);
}

bool repeats(Departure first, Departure second) {
  const auto again = [](double before, double now) { return before == 0 || now / before > 0.5; };
  return std::abs(first.base) > std::abs(first.fresh) ? again(first.base, second.base)
                                                      : again(first.fresh, second.fresh);
}

}  // namespace kerngauge
