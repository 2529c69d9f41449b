// A user's image or volume: TIFF, .npy, or a picture that OpenCV decodes. Every failure is a
// std::invalid_argument that names the file.
#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace kerngauge::arrays {

/// It starts on a cache line, so that no variant's time depends on where the allocator put it.
template <class T>
using Array = std::vector<T, boost::alignment::aligned_allocator<T, 64>>;

/// The types that a stack may have, as the axis `dtype` spells them.
template <class T>
inline constexpr const char* dtype_name = "f32";
template <>
inline constexpr const char* dtype_name<std::uint8_t> = "u8";
template <>
inline constexpr const char* dtype_name<std::uint16_t> = "u16";

struct StackLayout {
  std::string dtype;
  std::size_t width = 1, height = 1, depth = 1, channels = 1, frames = 1;

  [[nodiscard]] std::size_t element_size() const { return std::stoul(dtype.substr(1)) / 8; }
  [[nodiscard]] std::size_t slice_bytes() const { return width * height * element_size(); }
};

/// One volume of a file. Channels and frames count from 1, and 0 is none chosen.
struct Source {
  std::filesystem::path file;
  std::size_t channel = 0, frame = 0;
};

StackLayout inspect_stack(const std::filesystem::path& file);

/// Refuses a choice that the file needs or does not have, and pixels that cannot be decoded.
void check_stack(const Source& source);

/// Slice by slice and row by row.
void read_stack(const Source& source, std::span<std::byte> voxels);

template <class T>
Array<T> read_stack(const Source& source, std::size_t count) {
  Array<T> voxels(count);
  read_stack(source, std::as_writable_bytes(std::span(voxels)));
  return voxels;
}

}  // namespace kerngauge::arrays
