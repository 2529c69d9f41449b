// The shapes in which a convolution can be cut up, and the choice among them.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "kernels/dpu/gpu/launches.hpp"

namespace kerngauge::dpu::gpu {

constexpr int steps_in(int value, int step) { return (value + step - 1) / step; }
constexpr int pieces_in(int channels) { return steps_in(channels, piece); }
constexpr int padded(int channels) { return pieces_in(channels) * piece; }
constexpr std::size_t size_of(int number) { return static_cast<std::size_t>(number); }

/// The instruction that multiplies: of compute capability 6.1, 8.0 and 9.0.
enum class Way : std::uint8_t { dp4a, mma, wgmma };

/// The lines of a panel's weights. Where groups are narrow, the columns of all slices share them.
constexpr int lines_of(Form form, int columns) {
  return form == Form::grouped ? Convolution::slice_bytes : columns;
}

struct Tile {
  Way way;
  Form form;
  int rows, columns;
  int resident;    ///< The most blocks on a multiprocessor.
  int stages = 0;  ///< The steps that shared memory holds, unless it streams.

  /// With the copy engine, which a further warp drives.
  [[nodiscard]] constexpr bool streams() const { return way == Way::wgmma; }
  /// A warp has 16 rows.
  [[nodiscard]] constexpr int threads() const { return (2 * rows) + (streams() ? 32 : 0); }
  [[nodiscard]] constexpr int lines() const { return lines_of(form, columns); }
  [[nodiscard]] constexpr int stage_bytes() const {
    return (rows + lines()) * Convolution::step_bytes;
  }
  /// Only the smallest has the code for a `Narrowing` in doubles, which takes many registers.
  [[nodiscard]] constexpr bool rounds_exactly() const { return !streams() && rows == 64; }
};

/// Each has a kernel. Those of a way fit the shared memory of any GPU that has it.
inline constexpr auto tiles = std::to_array<Tile>({
    {Way::dp4a, Form::plain, 64, 32, 4, 2},       {Way::dp4a, Form::plain, 128, 64, 2, 2},
    {Way::dp4a, Form::grouped, 128, 64, 2, 2},    {Way::dp4a, Form::transposed, 64, 32, 4, 2},
    {Way::dp4a, Form::transposed, 128, 64, 2, 2}, {Way::mma, Form::plain, 64, 32, 4, 4},
    {Way::mma, Form::plain, 128, 64, 3, 3},       {Way::mma, Form::grouped, 128, 64, 3, 3},
    {Way::mma, Form::transposed, 64, 32, 4, 4},   {Way::mma, Form::transposed, 128, 64, 3, 3},
    {Way::wgmma, Form::plain, 64, 32, 4},         {Way::wgmma, Form::plain, 64, 64, 4},
    {Way::wgmma, Form::plain, 64, 128, 3},        {Way::wgmma, Form::plain, 128, 32, 3},
    {Way::wgmma, Form::plain, 128, 64, 2},        {Way::wgmma, Form::plain, 128, 128, 2},
    {Way::wgmma, Form::plain, 192, 128, 1},       {Way::wgmma, Form::plain, 256, 128, 1},
    {Way::wgmma, Form::grouped, 64, 128, 3},      {Way::wgmma, Form::grouped, 128, 64, 3},
    {Way::wgmma, Form::grouped, 128, 128, 2},     {Way::wgmma, Form::grouped, 256, 128, 1},
    {Way::wgmma, Form::dilated, 64, 32, 4},       {Way::wgmma, Form::dilated, 128, 32, 3},
    {Way::wgmma, Form::dilated, 128, 64, 2},      {Way::wgmma, Form::transposed, 64, 32, 4},
    {Way::wgmma, Form::transposed, 64, 64, 4},    {Way::wgmma, Form::transposed, 64, 128, 3},
    {Way::wgmma, Form::transposed, 128, 64, 2},   {Way::wgmma, Form::transposed, 128, 128, 2},
    {Way::wgmma, Form::transposed, 256, 128, 1},
});

/// What planning knows of a device.
struct Gpu {
  Way way = Way::dp4a;
  int multiprocessors = 1;
  int shared_bytes = 228 * 1024;  ///< Of a multiprocessor.
  /// For tests and for fitting the model: the index of a tile to take wherever it can do the work.
  std::optional<std::size_t> forced_tile;
};

/// The rows at the top of the window, and the taps at its left, that a panel does not meet.
struct Skipped {
  int rows = 0, taps = 0;
  bool operator==(const Skipped&) const = default;
};

struct Matrices {
  /// Its tiles may be of this form. Unless that is `transposed`, they may also be plain.
  Form form = Form::plain;
  int lines = 1, width = 1;  ///< Of the grid, whose pixels are the rows.
  int columns = 1, taps = 1, taps_across = 1;
  int overhang = 0;  ///< As in `Streaming`, if the window allows one.
  int dilation = 1;  ///< Along a row of the window.
  /// Only groups make it depend on the tile.
  std::function<int(const Tile&)> pieces_in_tap;
  /// For a transposed convolution's columns from the first on, and so many.
  std::function<Skipped(int, int)> skipped;
  int room = 1;  ///< The pieces of an input pixel that may be read.
  bool adds = false, rounds_exactly = false, can_stream = true;
};

/// A product cut into tiles of one shape.
struct Tiling {
  std::size_t tile = 0;
  int pieces_in_tap = 0, rows = 0, panels = 0, count = 0, blocks = 0, shared_bytes = 0;
  std::vector<Convolution::Section> sections;  ///< Without the positions of their weights.
  Convolution::Streaming streaming;
};

/// How long it should take.
double clocks_of(const Tiling& tiling, const Matrices& matrices, const Gpu& gpu);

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
