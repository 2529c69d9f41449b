// Writes an array as a TIFF stack that ImageJ and tifffile open with its calibration.
#pragma once

#include <filesystem>
#include <vector>

#include "support/arrays/calibration.hpp"
#include "support/arrays/number_type.hpp"

namespace kerngauge::arrays {

/// Whether the name ends in .tif or .tiff.
bool has_tiff_name(const std::filesystem::path& path);

/// A TIFF file's bytes. The last two axes of `shape` are y and x, and all others are slices.
std::string tiff_file(NumberType type, std::vector<std::size_t> shape, std::string_view values,
                      const Calibration& calibration);

}  // namespace kerngauge::arrays
