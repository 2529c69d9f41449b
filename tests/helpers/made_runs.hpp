// Result files made up for tests.
#pragma once

#include <cmath>
#include <numbers>
#include <random>

#include "tests/helpers/program.hpp"

namespace kerngauge::test {

/// Each case's usual time in milliseconds.
using Times = std::vector<std::pair<std::string, double>>;

/// Repetitions that lie within 1% of each time.
inline Json made_run(const Times& times, int repetitions = 10,
                     const Json& context = Json::Object{}) {
  Json::Array rows;
  for (const auto& [name, time] : times) {
    for (int i = 0; i < repetitions; ++i) {
      const double sample = time * (1 + (0.01 * (i - ((repetitions - 1) / 2.0)) / repetitions));
      rows.emplace_back(Json::Object{{"name", name},
                                     {"run_type", "iteration"},
                                     {"real_time", sample},
                                     {"cpu_time", sample},
                                     {"time_unit", "ms"}});
    }
  }
  return Json::Object{{"context", context}, {"benchmarks", rows}};
}

/// The same draws with every standard library, which its own distributions do not promise.
class Draws {
 public:
  explicit Draws(unsigned seed) : engine_(seed) {}
  std::size_t below(std::size_t limit) { return engine_() % limit; }
  double uniform() { return (static_cast<double>(engine_()) + 0.5) / 0x1p32; }
  /// Near 1, with that relative deviation.
  double factor(double deviation) {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return std::exp(deviation * radius * std::cos(2 * std::numbers::pi * uniform()));
  }

 private:
  std::mt19937 engine_;
};

/// The case of that name in a verdict file, or null.
inline Json verdict_on(const Json& verdict, const std::string& name) {
  for (const Json& each : verdict["cases"].elements()) {
    if (each["name"].text() == name) return each;
  }
  return {};
}

/// "a:same b:slower", in the file's order.
inline std::string verdicts(const Json& verdict) {
  Words all;
  for (const Json& each : verdict["cases"].elements())
    all.push_back(each["name"].text() + ':' + each["verdict"].text());
  return fmt::format("{}", fmt::join(all, " "));
}

}  // namespace kerngauge::test
