// Fits the DPU's model to the published table, and finds how wrong it is on what it has not seen.
#pragma once

#include <string>
#include <vector>

#include "models/estimator/fitted.hpp"

namespace kerngauge::models {

/// The table does not say how many threads its `multi` figures had.
inline constexpr unsigned many_threads = 8;

struct Prediction {
  std::string model, family;
  double published, estimated;  ///< Frames a second.

  [[nodiscard]] double error() const { return (estimated / published) - 1; }
};

struct Predictions {
  std::string board;
  unsigned threads;
  bool scaled;  ///< From the ZCU102's figures, for the models without a graph.
  std::vector<Prediction> rows;

  /// The size of error that this share of the rows stays within.
  [[nodiscard]] double error_at(double share) const;
  [[nodiscard]] Spread spread() const;
};

struct Validation {
  Constants constants;  ///< Fitted to the whole zoo on the ZCU102.
  /// The ZCU102 with one thread and with many, then the ZCU104, then the scaled ones. No network's
  /// family was in the fit that predicts it.
  std::vector<Predictions> checks;
  /// The first four again, of the networks that the zoo gained later, by the fit from before that.
  std::vector<Predictions> held_out;
};

Validation validate();

}  // namespace kerngauge::models
