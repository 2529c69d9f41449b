// The shapes in which a convolution can be cut up, and the choice among them.
#pragma once

#include <array>
#include <functional>

#include "kernels/dpu/gpu/launches.hpp"

namespace kerngauge::dpu::gpu {

/// The instruction that multiplies: of compute capability 6.1, 8.0 and 9.0.
enum class Way : std::uint8_t { dp4a, mma, wgmma };
inline constexpr std::array way_names{"dp4a", "mma", "wgmma"};

struct Tile {
  Way way;
  int rows, columns;
  int stages;    ///< The steps that shared memory holds.
  int resident;  ///< The most blocks on a multiprocessor.

  /// A warp has 16 rows.
  [[nodiscard]] constexpr int threads() const { return (2 * rows) + (stages == 0 ? 32 : 0); }
  [[nodiscard]] constexpr int stage_bytes() const {
    return (rows + columns) * Convolution::step_bytes;
  }
  [[nodiscard]] constexpr int shared_bytes() const { return stages * stage_bytes(); }
  /// Only the smallest has the code for a `Narrowing` in doubles, which takes many registers.
  [[nodiscard]] constexpr bool rounds_exactly() const {
    return rows == 64 && columns == 32 && stages > 0;
  }
};

/// Each has a kernel. Those of a way fit the shared memory of any GPU that has it.
inline constexpr std::array tiles{
    Tile{Way::dp4a, 64, 32, 2, 4},    Tile{Way::dp4a, 128, 64, 2, 2},
    Tile{Way::mma, 64, 32, 4, 4},     Tile{Way::mma, 128, 64, 3, 3},
    Tile{Way::mma, 128, 128, 3, 2},   Tile{Way::wgmma, 64, 32, 8, 2},
    Tile{Way::wgmma, 64, 64, 6, 2},   Tile{Way::wgmma, 64, 128, 3, 3},
    Tile{Way::wgmma, 128, 32, 2, 4},  Tile{Way::wgmma, 128, 64, 3, 3},
    Tile{Way::wgmma, 128, 128, 3, 2}, Tile{Way::wgmma, 128, 256, 4, 1},
    Tile{Way::wgmma, 256, 128, 4, 1}, Tile{Way::wgmma, 64, 32, 0, 4},
    Tile{Way::wgmma, 64, 64, 0, 4},   Tile{Way::wgmma, 64, 128, 0, 3},
    Tile{Way::wgmma, 128, 32, 0, 3},  Tile{Way::wgmma, 128, 64, 0, 2},
    Tile{Way::wgmma, 128, 128, 0, 2}, Tile{Way::wgmma, 192, 128, 0, 1},
    Tile{Way::wgmma, 256, 128, 0, 1}, Tile{Way::wgmma, 256, 64, 0, 1},
    Tile{Way::wgmma, 256, 32, 0, 2}};

/// What planning knows of a device.
struct Gpu {
  Way way = Way::dp4a;
  int multiprocessors = 1;
  int shared_bytes = 96 * 1024;  ///< Of a multiprocessor.
  int forced = -1;
  [[nodiscard]] int blocks_at_once(const Tile& tile) const;
};

struct Matrices {
  int rows, columns;
  /// Of a row, for panels of so many columns. Only groups make it depend on that.
  std::function<int(int)> pieces;
  bool needs_exact_rounding = false, can_stream = true;
};

/// The index of the tile that should be fastest. It comes from a model and not from trials, so that
/// a network runs the same kernels every time.
std::size_t choose_tile(const Matrices& matrices, const Gpu& gpu);

}  // namespace kerngauge::dpu::gpu
