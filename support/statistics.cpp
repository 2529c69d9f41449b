#include "support/statistics.hpp"

// With long double, Boost would abort as the program starts under valgrind, which shortens that
// type.
#define BOOST_MATH_PROMOTE_DOUBLE_POLICY false

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <map>
#include <numeric>
#include <vector>

namespace kerngauge {
namespace {

std::vector<double> sorted(Samples values) {
  std::vector<double> copy(values.begin(), values.end());
  std::ranges::sort(copy);
  return copy;
}

/// The chance of each value of Mann and Whitney's U, where both samples come from one source.
std::vector<double> u_distribution(std::size_t n, std::size_t m) {
  // chances[j] is for i and j values. The largest of them is one of the i, and then beats all j.
  std::vector<std::vector<double>> chances(m + 1, {1.0});
  for (std::size_t i = 1; i <= n; ++i) {
    for (std::size_t j = 1; j <= m; ++j) {
      const double share = static_cast<double>(i) / static_cast<double>(i + j);
      std::vector<double> next((i * j) + 1);
      for (std::size_t u = 0; u < chances[j].size(); ++u) next[u + j] += share * chances[j][u];
      for (std::size_t u = 0; u < chances[j - 1].size(); ++u) {
        next[u] += (1 - share) * chances[j - 1][u];
      }
      chances[j] = std::move(next);
    }
  }
  return chances[m];
}

/// How many of the lowest values of U have, together, a chance of at most `level`.
std::size_t rare_u_values(std::size_t n, std::size_t m, double level) {
  constexpr std::size_t most_pairs_counted_exactly = 3600;
  if (n * m > most_pairs_counted_exactly) {
    const auto pairs = static_cast<double>(n * m);
    const boost::math::normal u(pairs / 2, std::sqrt(pairs * static_cast<double>(n + m + 1) / 12));
    return static_cast<std::size_t>(std::max(0.0, quantile(u, level) + 0.5));
  }
  thread_local std::map<std::pair<std::size_t, std::size_t>, std::vector<double>> cumulative;
  std::vector<double>& sums = cumulative[{n, m}];
  if (sums.empty()) {
    sums = u_distribution(n, m);
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
  }
  return static_cast<std::size_t>(std::ranges::upper_bound(sums, level * (1 + 1e-9)) -
                                  sums.begin());
}

/// The `rank`th smallest of all after - before, from 1. It bisects, to hold no n x m array.
double ranked_difference(Samples before, Samples after, std::size_t rank) {
  const auto count_up_to = [&](double limit) {
    std::size_t count = 0, too_small = 0;
    for (const double value : after) {
      while (too_small < before.size() && value - before[too_small] > limit) ++too_small;
      count += before.size() - too_small;
    }
    return count;
  };
  double low = after.front() - before.back();
  double high = after.back() - before.front();
  for (int halving = 0; halving < 50; ++halving) {
    const double middle = std::midpoint(low, high);
    (count_up_to(middle) >= rank ? high : low) = middle;
  }
  return high;
}

}  // namespace

double mean(Samples values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double median(Samples values) {
  const std::vector<double> order = sorted(values);
  return std::midpoint(order.at((order.size() - 1) / 2), order.at(order.size() / 2));
}

double standard_deviation(Samples values) {
  if (values.size() < 2) return 0;
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

double robust_deviation(Samples values) {
  const std::size_t n = values.size(), half = (n / 2) + 1;
  if (n < 2) return 0;
  const std::vector<double> order = sorted(values);
  const std::size_t not_above_zero = n * (n + 1) / 2;
  const double distance = ranked_difference(order, order, not_above_zero + (half * (half - 1) / 2));
  const auto count = static_cast<double>(n);
  return 2.2219 * distance * count / (count + (n % 2 == 1 ? 1.4 : 3.8));
}

double t_limit(double degrees_of_freedom, double chance) {
  return -quantile(boost::math::students_t(degrees_of_freedom), chance);
}

std::optional<Interval> median_interval(Samples values, double level) {
  if (values.empty()) return std::nullopt;
  const boost::math::binomial below_median(static_cast<double>(values.size()), 0.5);
  std::size_t rank = 0;
  while (cdf(below_median, static_cast<double>(rank)) <= level) ++rank;
  if (rank == 0) return std::nullopt;
  const std::vector<double> order = sorted(values);
  return Interval{order[rank - 1], order[order.size() - rank]};
}

std::optional<Interval> shift_interval(Samples before, Samples after, double level) {
  const std::size_t rank = rare_u_values(before.size(), after.size(), level);
  if (rank == 0) return std::nullopt;
  const std::vector<double> first = sorted(before), second = sorted(after);
  return Interval{ranked_difference(first, second, rank),
                  ranked_difference(first, second, (first.size() * second.size()) + 1 - rank)};
}

std::optional<Interval> difference_interval(const Moments& before, const Moments& after,
                                            double level) {
  if (before.count < 2 || after.count < 2) return std::nullopt;
  const double first = before.deviation * before.deviation / before.count;
  const double second = after.deviation * after.deviation / after.count;
  const double difference = after.centre - before.centre;
  if (first + second == 0) return Interval{difference, difference};
  const double share = first / (first + second);
  const double freedom =
      1 / ((share * share / (before.count - 1)) + ((1 - share) * (1 - share) / (after.count - 1)));
  const double margin = t_limit(freedom, level) * std::sqrt(first + second);
  return Interval{difference - margin, difference + margin};
}

}  // namespace kerngauge
