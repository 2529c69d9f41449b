// A bar with the time left, on standard error if that is a terminal.
#pragma once

#include <chrono>
#include <span>

#include "fixtures/run/runner.hpp"

namespace kerngauge::cli {

class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  /// Wipes the line.
  ~ProgressBar();

  /// Time left that is negative is not known yet.
  void draw(double seconds_left, const std::string& activity);
  [[nodiscard]] double elapsed() const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::size_t drawn_ = 0;
};

/// `run_cases`, with a bar.
std::vector<CaseResult> run_with_progress(std::span<const Case> cases, const Sources& sources,
                                          const Schedule& schedule);

}  // namespace kerngauge::cli
