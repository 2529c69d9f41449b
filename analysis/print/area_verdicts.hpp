// What every format says about the areas of a comparison with `--preset driver`.
#pragma once

#include "analysis/gate/comparison.hpp"

namespace kerngauge {

struct AreaVerdict {
  std::string area;
  std::string verdict;  ///< As a whole comparison's.
  std::string cases;    ///< Such as "1 slower, 11 same, 0 undecided; could see 5%".
  bool passes;          ///< Whether these cases alone would give status 0.
  double geomean;       ///< NaN if no case was timed on both sides.
  double worst;         ///< The largest ratio, or else 0.

  /// In the order of `area_titles`. None holds any of the user's text.
  [[nodiscard]] std::vector<std::string> cells() const;
};

inline constexpr std::array area_titles{"area", "verdict", "mean ratio", "worst", "cases"};

/// Of the areas that have a case.
std::vector<AreaVerdict> area_verdicts(const Comparison& comparison);

/// The differences that the table of versions does not show.
std::vector<Difference> other_differences(const Comparison& comparison);

}  // namespace kerngauge
