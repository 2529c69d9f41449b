// The size of a voxel in the world.
#pragma once

#include <array>
#include <string>

namespace kerngauge {

struct Length {
  double value = 0;  ///< 0 if the length is not known.
  std::string unit;  ///< As ImageJ spells it, such as "um". It may be empty.
};

/// A voxel's length along x, y and z.
using Calibration = std::array<Length, 3>;

}  // namespace kerngauge
