// What instrumenting a case gave: its counts, and its cost in each function.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

namespace kerngauge {

inline constexpr std::array count_names{"instructions", "allocations"};

struct Counts {
  /// By the names above, what each counted process did in one iteration.
  std::map<std::string, std::vector<double>> samples;
  double iterations = 0;  ///< How many iterations those are averages of.
  std::string fault;      ///< Why no count came. That is an error.
  std::string blind;      ///< What work the counts miss. Such a case cannot pass.

  /// How many processes were counted.
  [[nodiscard]] std::size_t processes() const;
  /// The range of a count's samples over their median, or 0 if they agree as far as matters.
  [[nodiscard]] double spread(const std::string& name) const;
  [[nodiscard]] bool repeats() const;

  static void fields(auto& self, auto visit) {
    visit("iterations", self.iterations);
    visit("samples", self.samples);
  }
};

/// Says that a count varies by this share.
std::string does_not_repeat(double spread);

/// The cost of each function by itself: a count for one iteration, or a share of the time.
using Profile = std::map<std::string, double>;

/// In a profile, this joins an inlined function's name to that of the function that it is in.
inline constexpr std::string_view inlined_mark = ", inlined in ";

/// In a profile, this starts the name of a stripped program's or library's code.
inline constexpr std::string_view no_symbol_mark = "(code with no symbol in ";

/// The note of a case whose functions could not be named. It says why.
inline constexpr const char* no_functions_note = "no_functions";

}  // namespace kerngauge
