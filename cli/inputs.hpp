// The result files that a verb was given.
#pragma once

#include <filesystem>

#include "cli/verbs.hpp"

namespace kerngauge::cli {

/// For each argument, the file itself or a folder's. Checks that `out` can be written and is none
/// of them.
std::vector<std::vector<std::filesystem::path>> result_files(const Arguments& arguments,
                                                             const std::string& out,
                                                             const std::string& format);

}  // namespace kerngauge::cli
