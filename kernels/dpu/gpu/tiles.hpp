// The shapes in which a convolution can be cut up, and the choice among them.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <optional>

#include "kernels/dpu/gpu/launches.hpp"

namespace kerngauge::dpu::gpu {

constexpr int steps_in(int value, int step) { return (value + step - 1) / step; }
constexpr int pieces_in(int channels) { return steps_in(channels, piece); }
constexpr int padded(int channels) { return pieces_in(channels) * piece; }
constexpr std::size_t size_of(int number) { return static_cast<std::size_t>(number); }

/// The instruction that multiplies: of compute capability 6.1, 8.0 and 9.0.
enum class Way : std::uint8_t { dp4a, mma, wgmma };

struct Tile {
  Way way;
  int rows, columns;
  int resident;    ///< The most blocks on a multiprocessor.
  int stages = 0;  ///< The steps that shared memory holds, unless it streams.

  /// With the copy engine, which a further warp drives.
  [[nodiscard]] constexpr bool streams() const { return way == Way::wgmma; }
  /// A warp has 16 rows.
  [[nodiscard]] constexpr int threads() const { return (2 * rows) + (streams() ? 32 : 0); }
  [[nodiscard]] constexpr int stage_bytes() const {
    return (rows + columns) * Convolution::step_bytes;
  }
  /// Only the smallest has the code for a `Narrowing` in doubles, which takes many registers.
  [[nodiscard]] constexpr bool rounds_exactly() const { return !streams() && rows == 64; }
};

/// Each has a kernel. Those of a way fit the shared memory of any GPU that has it.
inline constexpr std::array tiles{
    Tile{Way::dp4a, 64, 32, 4, 2}, Tile{Way::dp4a, 128, 64, 2, 2}, Tile{Way::mma, 64, 32, 4, 4},
    Tile{Way::mma, 128, 64, 3, 3}, Tile{Way::wgmma, 64, 32, 4},    Tile{Way::wgmma, 64, 64, 4},
    Tile{Way::wgmma, 64, 128, 3},  Tile{Way::wgmma, 128, 32, 3},   Tile{Way::wgmma, 128, 64, 2},
    Tile{Way::wgmma, 128, 128, 2}, Tile{Way::wgmma, 192, 128, 1},  Tile{Way::wgmma, 256, 128, 1}};

/// What planning knows of a device.
struct Gpu {
  Way way = Way::dp4a;
  int multiprocessors = 1;
  int shared_bytes = 228 * 1024;  ///< Of a multiprocessor.
  /// For tests and for fitting the model: the index of a tile to take wherever it can do the work.
  std::optional<std::size_t> forced_tile;
};

struct Matrices {
  int lines = 1, width = 1;  ///< Of the grid, whose pixels are the rows.
  int columns = 1, taps = 1, taps_across = 1;
  int overhang = 0;  ///< As in `Streaming`, if the window allows one.
  /// For panels of so many columns. Only groups make it depend on that.
  std::function<int(int)> pieces_in_tap;
  int room = 1;  ///< The pieces of an input pixel that may be read.
  bool adds = false, rounds_exactly = false, can_stream = true;
};

/// A product cut into tiles of one shape.
struct Tiling {
  std::size_t tile = 0;
  int taps_across = 0, pieces_in_tap = 0, pieces = 0, steps = 0;
  int rows = 0, panels = 0, count = 0, blocks = 0, shared_bytes = 0;
  Convolution::Streaming streaming;
};

/// That which should be fastest. It comes from a model and not from trials, so that a network runs
/// the same kernels every time.
Tiling choose_tiling(const Matrices& matrices, const Gpu& gpu);

/// The copy engine is fastest with taps that are whole, aligned boxes.
constexpr int pitch_for_taps(int channels) {
  return channels <= Convolution::step_bytes
             ? static_cast<int>(std::bit_ceil(size_of(std::max(channels, 2 * piece))))
             : steps_in(channels, 4 * piece) * 4 * piece;
}

}  // namespace kerngauge::dpu::gpu
