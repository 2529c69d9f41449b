// The tables of baselines/published/, which the build takes in.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/text.hpp"

namespace kerngauge::models {

/// Cells by the titles of their columns.
using Row = std::map<std::string, std::string>;

/// The name is the file's, without ".csv".
std::vector<Row> published_table(const std::string& name);

}  // namespace kerngauge::models
