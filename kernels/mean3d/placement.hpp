// Where a GPU keeps a volume.
#pragma once

#include "kernels/mean3d/mean3d.hpp"

namespace kerngauge::mean3d {

/// In voxels.
struct Placement {
  std::size_t start, pitch, rows;  ///< `rows` are those from one slice to the next.
  std::size_t voxels;              ///< In the whole buffer.

  bool operator==(const Placement&) const = default;
};

struct Placements {
  Placement input, output;
};

inline Placement dense_placement(const Filter& filter) {
  return {0, filter.width(), filter.height(), filter.outputs()};
}
inline Placements dense_placements(const Filter& filter) {
  return {dense_placement(filter), dense_placement(filter)};
}

}  // namespace kerngauge::mean3d
