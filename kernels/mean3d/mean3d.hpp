// Each voxel becomes the mean of a window around it. docs/imaging.md defines the two shapes.
#pragma once

#include <algorithm>
#include <cstdint>

#include "devices/variant.hpp"
#include "kernels/arrays/stack.hpp"

namespace kerngauge::mean3d {

using U8 = std::uint8_t;
using U16 = std::uint16_t;

/// At this radius, a sum of 16-bit voxels and its quotient are still exact in a double.
inline constexpr int largest_radius = 1000;
/// It leaves room in an int for a coordinate plus a radius and a tile.
inline constexpr int largest_extent = 1 << 30;

struct Triple {
  int x = 0, y = 0, z = 0;

  [[nodiscard]] constexpr int largest() const { return std::max({x, y, z}); }
  bool operator==(const Triple&) const = default;
};

struct Filter {
  Triple size, radius;
  arrays::Source source;  ///< With no file, the input is seeded.

  [[nodiscard]] std::size_t width() const { return static_cast<std::size_t>(size.x); }
  [[nodiscard]] std::size_t height() const { return static_cast<std::size_t>(size.y); }
  [[nodiscard]] std::size_t depth() const { return static_cast<std::size_t>(size.z); }
  [[nodiscard]] std::size_t slice() const { return width() * height(); }
  [[nodiscard]] std::size_t outputs() const { return slice() * depth(); }
  [[nodiscard]] std::size_t row_start(int y, int z) const {
    return (static_cast<std::size_t>(z) * slice()) + (static_cast<std::size_t>(y) * width());
  }
  /// The radius, less what lies outside the volume from every voxel.
  [[nodiscard]] Triple reach() const {
    return {std::min(radius.x, size.x - 1), std::min(radius.y, size.y - 1),
            std::min(radius.z, size.z - 1)};
  }
  /// Along an axis of one voxel, every radius gives the same means.
  [[nodiscard]] Triple effective_radius() const {
    return {size.x > 1 ? radius.x : 0, size.y > 1 ? radius.y : 0, size.z > 1 ? radius.z : 0};
  }
};

constexpr double voxels_in_box(const Triple& radius) {
  return (2.0 * radius.x + 1) * (2.0 * radius.y + 1) * (2.0 * radius.z + 1);
}

/// The edge repeats, and an integer mean is truncated.
template <class T>
struct Box : Filter {
  using Input = arrays::Array<T>;
  using Output = T;
  static constexpr bool is_box = true;
};

/// Voxels outside are dropped, and an integer mean's half rounds up.
template <class T>
struct Ellipsoid : Filter {
  using Input = arrays::Array<T>;
  using Output = T;
  static constexpr bool is_box = false;
};

inline Steps as_stand_in(Steps steps) {
  steps.notes["caveat"] =
      "tuned's own kernel does not take this radius, this shape of volume or this device, so it "
      "ran convolve";
  return steps;
}

/// Registers `Variant::prepare<P>` for each data type of the shapes.
template <class Variant, template <class> class... Shape>
bool add_for(const char* name) {
  return (add_variant(name, Variant::template prepare<Shape<U8>>,
                      Variant::template prepare<Shape<U16>>,
                      Variant::template prepare<Shape<float>>) &&
          ...);
}

}  // namespace kerngauge::mean3d
