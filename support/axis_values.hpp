#pragma once

#include <string>
#include <utility>
#include <vector>

namespace kerngauge {

/// Axis names with their values, in the order of a case's name.
using AxisValues = std::vector<std::pair<std::string, std::string>>;

}  // namespace kerngauge
