// What each format gives to stack.cpp.
#pragma once

#include <cstring>
#include <functional>

#include "kernels/arrays/stack.hpp"

namespace kerngauge::arrays {

using Path = std::filesystem::path;

struct StackFile : StackFacts {
  /// Whether its channels are colours or have names, and so cannot be slices under a wrong label.
  bool has_true_channels = true;
  /// Channel and frame count from 0. With no room for voxels, it only looks for damage.
  std::function<void(std::size_t channel, std::size_t frame, NumberType as,
                     std::span<std::byte> voxels)>
      read;
};

/// By its content, and not its name.
StackFile open_stack_file(const Path& path);
/// A TIFF file, or the XML companion of a set of them.
StackFile open_tiff_stack(const Path& path, bool is_companion);
StackFile open_folder_of_slices(const Path& folder);

/// One of so many equal parts.
inline std::span<std::byte> part_of(std::span<std::byte> whole, std::size_t index,
                                    std::size_t parts) {
  return whole.subspan(index * (whole.size() / parts), whole.size() / parts);
}

/// Copies one channel out of pixels that hold their samples side by side.
inline void copy_channel(const std::byte* first_sample, std::size_t samples_in_pixel,
                         std::size_t element_size, std::span<std::byte> to) {
  if (samples_in_pixel == 1) {
    std::memcpy(to.data(), first_sample, to.size());
    return;
  }
  for (std::size_t at = 0; at < to.size(); at += element_size) {
    std::memcpy(&to[at], first_sample + (at * samples_in_pixel), element_size);
  }
}

}  // namespace kerngauge::arrays
