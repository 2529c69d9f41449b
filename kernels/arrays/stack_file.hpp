// What each format gives to stack.cpp.
#pragma once

#include <cstring>
#include <functional>

#include "kernels/arrays/stack.hpp"

namespace kerngauge::arrays {

struct StackFile {
  StackLayout layout;
  /// Channel and frame count from 0. With no room for voxels, it only looks for damage.
  std::function<void(std::size_t channel, std::size_t frame, std::span<std::byte> voxels)> read;
};

StackFile open_tiff(const std::filesystem::path& path);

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
