// Which page of which TIFF file is which channel, slice and frame.
#pragma once

#include <map>

#include "kernels/arrays/tiff_file.hpp"

namespace kerngauge::arrays {

/// Along the channels, the slices and the frames. The samples of one pixel count as one channel.
using Czt = std::array<std::size_t, 3>;

struct PlaneMap {
  struct Place {
    std::size_t file, page;
  };

  Czt counts{1, 1, 1};
  std::map<Czt, Place> places;  ///< It lacks the planes that an acquisition did not reach.
  std::vector<Path> files;      ///< Those with pixels, and then any that only describes them.
  Calibration calibration;
  bool has_true_channels = false;
  std::vector<std::string> notes;

  /// The plane that comes so many after the first. `order` is such as "CZT", the fastest first.
  [[nodiscard]] Czt plane_at(std::size_t index, std::string_view order) const {
    Czt plane{};
    for (const char letter : order) {
      const std::size_t axis = std::string_view("CZT").find(letter);
      plane.at(axis) = index % counts.at(axis);
      index /= counts.at(axis);
    }
    return plane;
  }
  [[nodiscard]] std::size_t planes() const { return counts[0] * counts[1] * counts[2]; }
};

/// No description may count more along one axis, so that the product of three has no overflow.
inline constexpr std::size_t most_along_an_axis = 1U << 21U;

/// For a file that is no OME-TIFF: by the metadata of Micro-Manager, ImageJ, tifffile or MetaMorph.
/// With none, its pages are slices. It may extend the file's pages.
PlaneMap described_planes(TiffFile& file);

bool is_ome_xml(std::string_view description);
/// `path` is the file that holds the XML. It is a TIFF file, unless it is a companion.
PlaneMap ome_planes(const Path& path, const std::string& xml, bool is_companion);

}  // namespace kerngauge::arrays
