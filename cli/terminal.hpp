// Standard output is for results, and standard error for everything else.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace kerngauge::cli {

/// Whether it is a terminal that can redraw a line.
bool is_terminal(std::FILE* stream);
/// The same, unless NO_COLOR is set.
bool takes_colour(std::FILE* stream);

/// Throws if it cannot be written, so that a full disk is not taken for success.
void print_result(std::string_view text);
void print_warnings(const std::vector<std::string>& warnings);

}  // namespace kerngauge::cli
