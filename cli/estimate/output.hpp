// What `estimate` prints, and what it writes as JSON.
#pragma once

#include <optional>

#include "models/estimator/calibration.hpp"
#include "models/estimator/estimate.hpp"

namespace kerngauge::cli {

struct Answer {
  const models::Subject* subject;
  models::Processor processor;
  std::vector<models::Estimate> estimates;  ///< At least one.
  std::vector<bool> on_front;               ///< Which are on the Pareto front. Only for a sweep.
  std::vector<models::Estimate> of_boards;  ///< Each one's best, if a search had several.
  std::optional<double> target_fps;
  std::size_t tried = 0;

  [[nodiscard]] bool reaches_target() const {
    return target_fps && estimates.front().reaches(*target_fps);
  }
};

std::string answer_text(const Answer& answer, bool colour);
std::string answer_json(const Answer& answer);

/// The names that MODEL can be.
std::string names_json(std::span<const models::PublishedModel> rows);

std::string validation_text(const models::Validation& validation, bool colour);
std::string validation_json(const models::Validation& validation);

/// A table of MathWorks' published figures beside our estimates.
std::string public_points_text(bool colour);

}  // namespace kerngauge::cli
