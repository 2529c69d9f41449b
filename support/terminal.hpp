// Standard output is for results, and standard error for everything else.
#pragma once

#include <chrono>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace kerngauge {

/// Whether the stream is a terminal that can redraw a line.
bool is_terminal(std::FILE* stream);
/// Whether the stream is such a terminal, and NO_COLOR is not set.
bool takes_colour(std::FILE* stream);

/// The width of standard output as the program started, or 0 if that is no terminal.
std::size_t output_columns();

/// Prints to standard output, in lines that fit it. Throws if that fails, so that a full disk is
/// not taken for success.
void print_result(std::string_view text);
void print_warnings(const std::vector<std::string>& warnings);
/// A note in sentences, which a terminal gets in lines that fit it.
void print_remark(const std::string& text);

/// A bar with the time left, on standard error if that is a terminal.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  /// Wipes the bar's line.
  ~ProgressBar();

  /// A negative `seconds_left` means that the time left is not known yet.
  void draw(double seconds_left, const std::string& activity);
  [[nodiscard]] double elapsed() const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::size_t drawn_ = 0;
};

}  // namespace kerngauge
