// Which page of a TIFF file is which channel, slice and frame, as its description says.
#pragma once

#include <filesystem>
#include <string_view>

namespace kerngauge::arrays {

struct PageOrder {
  struct Axis {
    std::size_t count = 1, stride = 0;
  };
  Axis channels, slices, frames;

  [[nodiscard]] std::size_t pages() const { return channels.count * slices.count * frames.count; }
  [[nodiscard]] std::size_t page(std::size_t channel, std::size_t slice, std::size_t frame) const {
    return (channel * channels.stride) + (slice * slices.stride) + (frame * frames.stride);
  }
};

/// Knows the descriptions of ImageJ, OME-TIFF and tifffile. With any other, the file's `pages` are
/// slices. The result may count more pages than the file has. A page has `pixels`, of `samples`
/// each.
PageOrder page_order(const std::filesystem::path& path, std::string_view description,
                     std::size_t pages, double pixels, std::size_t samples);

}  // namespace kerngauge::arrays
