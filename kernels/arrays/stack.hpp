// A user's image or volume: TIFF, NumPy, a picture that OpenCV decodes, or a folder of slices.
// Every failure is a UsageError that names the file.
#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "support/arrays/calibration.hpp"
#include "support/arrays/number_type.hpp"

namespace kerngauge::arrays {

/// It starts on a cache line, so that no variant's time depends on where the allocator put it.
template <class T>
using Array = std::vector<T, boost::alignment::aligned_allocator<T, 64>>;

struct StackLayout {
  NumberType type;
  std::size_t width = 1, height = 1, depth = 1, channels = 1, frames = 1;

  bool operator==(const StackLayout&) const = default;
  [[nodiscard]] std::size_t slice() const { return width * height; }
  /// Of u8, u16 and f32, the first that holds such values, or else f32.
  [[nodiscard]] NumberType nearest_type() const {
    if (type.kind == 'i' || type.kind == 'f' || type.bits > 16) return {'f', 32};
    return {'u', type.bits <= 8 ? 8U : 16U};
  }
};

struct StackFacts {
  StackLayout layout;
  std::vector<std::filesystem::path> files;  ///< All that it is made of.
  Calibration calibration;
  std::vector<std::string> notes;  ///< On whatever was not taken just as the file has it.
};

/// One volume of a file. Channels and frames count from 1, and 0 is none chosen.
struct Source {
  std::filesystem::path file;
  std::size_t channel = 0, frame = 0;
};

/// If a file's only further axis is time or nameless channels, and the source chooses nothing along
/// it, that axis is the depth.
StackFacts inspect_stack(const Source& source);

/// Refuses a choice that the file needs or does not have, and pixels that cannot be decoded.
void check_stack(const Source& source);

/// Slice by slice and row by row, converted to `as`.
void read_stack(const Source& source, NumberType as, std::span<std::byte> voxels);

template <class T>
Array<T> read_stack(const Source& source, std::size_t count) {
  Array<T> voxels(count);
  read_stack(source, NumberType::of<T>(), std::as_writable_bytes(std::span(voxels)));
  return voxels;
}

}  // namespace kerngauge::arrays
