// The layers of the zoo's networks that `conv` runs.
#pragma once

#include "kernels/conv/conv.hpp"

namespace kerngauge::conv {

std::vector<const char*> layer_names();

/// The name is one of those.
Layer layer_named(const std::string& name);

}  // namespace kerngauge::conv
