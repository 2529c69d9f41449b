#include "analysis/results/counts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/statistics.hpp"

namespace kerngauge {

std::size_t Counts::processes() const {
  return samples.empty() ? 0 : samples.begin()->second.size();
}

double Counts::spread(const std::string& name) const {
  constexpr double negligible = 5e-4;  // Threads that meet at a barrier differ by about this.
  const auto found = samples.find(name);
  if (found == samples.end() || found->second.empty()) return 0;
  const auto [least, most] = std::ranges::minmax(found->second);
  const double centre = median(found->second);
  return most - least <= negligible * centre ? 0 : (most - least) / (centre > 0 ? centre : most);
}

std::string does_not_repeat(double spread) {
  return fmt::format("its count does not repeat: it varies by {:.2f}%", 100 * spread);
}

bool Counts::repeats() const {
  return std::ranges::all_of(count_names, [&](const char* name) { return spread(name) == 0; });
}

}  // namespace kerngauge
