// Statistics of samples. Nothing here reads a clock or draws a random number.
#pragma once

#include <optional>
#include <span>

namespace kerngauge {

using Samples = std::span<const double>;

struct Interval {
  double low, high;
};

double mean(Samples values);
double median(Samples values);
/// The sample standard deviation, which divides by n - 1. It is 0 for one value.
double standard_deviation(Samples values);

/// Estimates the standard deviation even if half the values are wild (Rousseeuw and Croux's Qn).
double robust_deviation(Samples values);
/// The value that Student's t exceeds with that chance.
double t_limit(double degrees_of_freedom, double chance);

/// Each end of these intervals is wrong with at most the chance `level`. They are empty where
/// the samples are too few for that.

/// The median's interval, from the sign test.
std::optional<Interval> median_interval(Samples values, double level);

/// The interval of how far `after` lies above `before` (Mann-Whitney test, Hodges and Lehmann).
std::optional<Interval> shift_interval(Samples before, Samples after, double level);

struct Moments {
  double centre = 0, deviation = 0, count = 0;
};

/// The interval of the difference between two means, from Welch's test.
std::optional<Interval> difference_interval(const Moments& before, const Moments& after,
                                            double level);

}  // namespace kerngauge
