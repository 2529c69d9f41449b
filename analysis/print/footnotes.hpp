// The notes below a table of times.
#pragma once

#include "analysis/results/result.hpp"

namespace kerngauge {

/// Numbers each distinct note in the order met.
class Footnotes {
 public:
  /// These results' caveats come first, so that a disturbance does not change their numbers.
  explicit Footnotes(std::span<const CaseResult* const> results);

  /// " [1] [3]"
  std::string marks(const CaseResult& result);
  [[nodiscard]] std::string render() const;

 private:
  std::vector<std::string> notes_;
};

}  // namespace kerngauge
