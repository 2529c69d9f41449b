// The inner loops of the host's runner, for the instruction set in use.
// Feature maps hold each value plus 128, since VNNI multiplies unsigned bytes by signed ones.
#pragma once

#include <hwy/aligned_allocator.h>

#include <functional>
#include <span>

#include "kernels/dpu/plan/rounding.hpp"

namespace kerngauge::dpu {

using Byte = std::uint8_t;
inline constexpr Byte stored_zero = 128;
/// Loads may pass the end of a map by this many bytes.
inline constexpr std::size_t overreach = 64;

/// A few vectors of output channels, whose weights lie together.
struct Block {
  static constexpr std::size_t most_vectors = 4;
  std::size_t vectors = 0;
  /// The first of each. A last vector overlaps the one before it, unless it is the only one.
  std::array<std::size_t, most_vectors> channels{};
  std::size_t lanes = 0;  ///< Those in use.
  std::size_t first_word = 0, words = 0;
};

/// Where the pixels of a grid are, in bytes.
struct Grid {
  std::ptrdiff_t origin = 0, row_step = 0, column_step = 0;
};

/// A sliding filter whose windows all lie within its input.
struct Filter {
  std::size_t rows = 0, columns = 0;
  Grid input, output;
  std::vector<std::ptrdiff_t> taps;  ///< From a window's start.
  std::size_t run = 1;               ///< The 32-bit words of input at each tap.
  std::vector<Block> blocks;
  /// For each block, the vectors that its sums start from, and then those of each word of each tap.
  hwy::AlignedFreeUniquePtr<std::int32_t[]> words;
};

/// A depthwise convolution. A product instruction sums the values within a word, so each channel's
/// values in several rows of the window are first stacked into one. A vector of channels gives four
/// vectors of such words, which go into four planes.
struct StackedFilter {
  /// All four stay in the first-level cache, and do not lie a multiple of 4 KiB apart.
  static constexpr std::size_t plane_bytes = std::size_t{83} * 64;
  models::Shape input, output;
  models::Slide y, x;
  int pitch = 0;        ///< The bytes of a column in a plane.
  int pixels = 1;       ///< Those in a vector, where channels are few.
  int strip = 0;        ///< The outputs of a row whose inputs are stacked at once.
  int group_bytes = 0;  ///< In a plane, from the stacks of some rows to those of the next.
  std::vector<std::ptrdiff_t> taps;  ///< In a plane, from a window's start.
  /// For each vector of channels, four vectors that its sums start from, and four for each tap.
  hwy::AlignedFreeUniquePtr<std::int32_t[]> words;
  std::vector<Byte> zeros;  ///< A row of padding.

  [[nodiscard]] int strip_inputs() const { return ((strip - 1) * x.stride) + x.span(); }
};

/// A 3x3 convolution by Winograd's F(2x2, 3x3), in exact 16-bit integers. A tile of 2x2 outputs
/// takes 16 products for a pair of channels, in place of 36. VNNI's products of bytes are as quick.
struct WinogradFilter {
  static constexpr std::size_t points = 16;
  models::Shape input, output;
  int pad_top = 0, pad_left = 0;
  std::size_t words_of_input = 0;  ///< Its pairs of channels, filled up to whole vectors.
  /// For each two vectors of output channels, each point, and each word of input.
  hwy::AlignedFreeUniquePtr<std::int32_t[]> words;
  std::vector<std::int32_t> starts;
  std::vector<Byte> zeros;  ///< A pixel of padding.

  [[nodiscard]] int tiles_across() const { return (output.width + 1) / 2; }
  /// An odd number of cache lines, so that the points do not evict each other.
  static std::size_t point_step(std::size_t words) { return (((words + 15) / 16) | 1U) * 16; }
};

struct Addend {
  const Byte* values;
  int shift;  ///< To the left, or if negative to the right.
};

struct Simd {
  const char* name;
  std::size_t lanes, value_bytes, block_vectors;
  /// A multiple of the pixels that any block does at once.
  std::size_t pixel_step;
  /// What stands for 0 once `widen` has made the input of a convolution.
  Byte zero;
  /// The instructions that a product takes, as a share of those that the `i8` ceiling takes.
  double effort;
  /// For `convolve` and `stacked` on an input without negative values. It may be this one.
  const Simd& (*for_non_negative)();

  /// The input has `value_bytes` for each value. The pixels count along the rows.
  void (*convolve)(const Filter&, const Block&, const Rounding&, const Byte* input, Byte* output,
                   std::size_t first_pixel, std::size_t end_pixel);
  /// Each lane filters the channel of its own number. Blocks have one vector.
  void (*depthwise)(const Filter&, const Rounding&, const Byte* input, Byte* output,
                    std::size_t first_pixel, std::size_t end_pixel);
  /// Null where there are no vectors.
  void (*stacked)(const StackedFilter&, const Rounding&, const Byte* input, Byte* output,
                  int first_row, int end_row);
  /// Null unless products have 16 bits. The scratch holds the points of the inputs and of two
  /// vectors of sums.
  void (*winograd)(const WinogradFilter&, const Rounding&, const Byte* input, Byte* output,
                   int first_tile, int end_tile, std::int32_t* scratch);
  /// Adds each channel's stored bytes to its sum. It may write a vector past the sums.
  void (*sum_pixels)(const Byte* input, std::size_t pixels, std::size_t channels,
                     std::int32_t* sums);
  void (*max_pool)(const Filter&, std::size_t channels, const Byte* input, Byte* output,
                   std::size_t first_pixel, std::size_t end_pixel);
  /// The sum, or the product, plus `start`.
  void (*combine)(std::span<const Addend>, bool multiply, std::int32_t start, const Rounding&,
                  Byte* output, std::size_t first, std::size_t end);
  /// The sums have their starts. It may read a vector past them.
  void (*round)(const Rounding&, std::span<const std::int32_t> sums, Byte* output);
  /// The two may be the same place.
  void (*look_up)(const Byte* table, const Byte* from, std::size_t count, Byte* to);
  /// From stored bytes to values of `value_bytes`.
  void (*widen)(const Byte* from, std::size_t count, Byte* to);
  /// Between stored and signed bytes.
  void (*flip)(const Byte* from, std::size_t count, Byte* to);
};

const Simd& simd();

hwy::AlignedFreeUniquePtr<std::int32_t[]> zeroed_words(std::size_t count);

}  // namespace kerngauge::dpu
