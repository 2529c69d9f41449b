// What the GPU's kernels are told. The host fills these in, and needs no CUDA for it.
//
// A map holds the frames of a batch one after the other, with channels changing fastest. Kernels
// move channels in pieces of 16, so the pixels of a map lie a multiple of that apart. The channels
// which that adds may hold anything: convolutions give them weights of 0.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace kerngauge::dpu::gpu {

inline constexpr int piece = 16;
/// The threads in a block of every kernel but the convolution's.
inline constexpr int block_threads = 128;

/// Divides numbers below 2^31 by a multiplication.
struct Divisor {
  Divisor() = default;
  Divisor(int number)
      : value(static_cast<std::uint32_t>(number)),
        shift(static_cast<std::uint32_t>(std::bit_width(value - 1))),
        multiplier(static_cast<std::uint32_t>(
            ((((std::uint64_t{1} << shift) - value) << 32U) / value) + 1)) {}

  std::uint32_t value = 1, shift = 0, multiplier = 1;
};

/// The addresses, which differ from runner to runner.
struct Operands {
  const std::int8_t* input;
  const std::int8_t* other;  ///< A second input, where there is one.
  std::int8_t* output;
  const std::int8_t* constants;
  std::uint64_t* stamp;  ///< Gets the device's time when the kernel before has ended.
  /// Every other kernel starts from the last frame, which the one before has just left in the
  /// cache.
  bool backwards;
};

struct Extent {
  int height = 1, width = 1;
  int pitch = 0;  ///< The bytes from one pixel to the next.
};

struct Slide {
  int stride = 1, dilation = 1, pad_before = 0;
};

/// How sums become bytes, as in `Rounding`. Positions count bytes among the constants.
struct Narrowing {
  enum class Kind : std::uint8_t { shift, clamp, leaky, exactly };
  Kind kind = Kind::shift;
  int shift = 0;
  int high = 127;  ///< `clamp` keeps a value between 0 and this.
  /// `leaky`: a sum is held between these, and both of its lines are then shifted by `shift`.
  int lowest = 0, highest = 0, above_zero = 1, below_zero = 1;
  std::size_t starts = 0;  ///< An int for each channel.
  /// `exactly`: a double for each channel, and the activation in doubles.
  std::size_t biases = 0;
  double scale = 1, slope = 1;
};

/// Two bytes times a power of two each, summed in 256ths of the output.
struct Addition {
  static constexpr int shift = 8;
  std::uint32_t factors = 0;  ///< The first byte's is the lower half.
  bool clamps = false;        ///< Between 0 and `high`.
  int high = 127;
};

/// The layers that a convolution's kernel is for.
enum class Form : std::uint8_t {
  plain,
  grouped,    ///< Each slice of a tap meets only the columns of its own channels.
  dilated,    ///< The taps of a row of the window share one load, though they lie apart.
  transposed  ///< Each phase of the stride has columns, taps and output pixels of its own.
};

/// A product of matrices. A row is the window of a pixel of the grid, and a column is a channel.
/// A tile is some rows by a panel of columns, and is summed in steps.
struct Convolution {
  static constexpr int pieces_in_step = 8, step_bytes = pieces_in_step * piece;
  /// An instruction takes two pieces of each row at once.
  static constexpr int pieces_in_slice = 2, slice_bytes = pieces_in_slice * piece;
  static constexpr int most_sections = 4;

  /// Which column is in which line of a panel. Tensor cores give a thread two of each eight lines,
  /// and this order makes all that a thread has of up to 64 lines neighbours in memory.
  static constexpr int column_in_line(int line, int panel_columns) {
    const int group = panel_columns < 64 ? panel_columns : 64, within = line % group;
    return line - within + (within % 8 / 2 * (group / 4)) + (within / 8 * 2) + (within % 2);
  }

  /// Panels that meet the same taps, and the blocks that compute them. Only a transposed
  /// convolution has more than one.
  struct Section {
    int first_block = 0, blocks = 0, first_panel = 0, tiles = 0;
    Divisor panels;
    int skipped_rows = 0, skipped_taps = 0;  ///< At the top of the window, and at its left.
    int window_rows = 0, taps_in_row = 0;    ///< Those that are left.
    Divisor taps_across;                     ///< With any taps of zeros.
    int pieces = 0, steps = 0;               ///< Of a row, with whole slices.
    std::size_t weights = 0;                 ///< By panel and step, each as shared memory has it.
  };

  /// How the copy engine of compute capability 9.0 brings the tiles. It loads a box at a time,
  /// which is some pieces of one tap of each row.
  struct Streaming {
    int box_pieces = 0, stages = 0;
    int left_bytes = 0;  ///< Of the rows in a stage.
    /// If this is not 0, a stage has a whole row of the window, whose taps share one box with so
    /// many more rows. Each line of the grid then has as many more pixels, which are not stored.
    /// Taps of zeros make each row's weights whole steps.
    int overhang = 0;
    int slices[pieces_in_step / pieces_in_slice]{};  ///< The piece of a stage at which each starts.
    /// Whether the rows are the input's pixels.
    bool is_flat = false;
    /// Whether a block has only one panel, which it loads only once.
    bool keeps_weights = false;
    /// A column's sum starts from the base plus the factor times its byte.
    int start_base = 0;
    std::uint32_t start_factor = 0;
    std::size_t start_bytes = 0;
  };

  Extent input, output;
  Slide y, x;
  Divisor pieces_in_tap, grid_width, grid_height;
  int rows = 0, columns = 0;
  Section sections[most_sections];  ///< Those that are not used have no blocks.
  /// With groups, a panel reads only some channels. An int for each panel gives its first piece.
  bool is_grouped = false;
  std::size_t first_pieces = 0;
  /// Where a transposed convolution's columns go. `pad_before` is what is cut from the output.
  Divisor columns_in_phase, phases_across;
  Slide spread_y, spread_x;
  Narrowing narrowing;
  bool adds = false;  ///< Whether `other` is added to the rounded output.
  int other_pitch = 0;
  Addition addition;
  Streaming streaming;
};

/// Makes a block of pixels into one, so that a convolution of few channels wastes little of a
/// piece.
struct Unfolding {
  Extent input;
  Slide y, x;
  int block_height = 0, block_row_bytes = 0;
  Divisor block_row_pitch, pieces, width;
  int items = 0;
};

/// A depthwise convolution of 3x3. A thread has four channels of a strip of rows, in one column or,
/// with a stride of 1, in two. Those lie a dilation apart, so that they share their taps.
struct Depthwise {
  static constexpr int side = 3, channels_in_thread = 4;
  static constexpr std::array strips{2, 4, 7};
  Extent input, output;
  Slide y, x;
  int strip = 0;
  Divisor words, column_groups, dilation_y, dilation_x;
  int items = 0;
  std::size_t weights = 0;  ///< For each row and channel, a word with that row's weights.
  Narrowing narrowing;
};

/// Any pool or depthwise convolution. A thread has a piece of a pixel.
struct Window {
  enum class Kind : std::uint8_t { largest, average, weighted };
  Kind kind = Kind::largest;
  Extent input, output;
  Slide y, x;
  Divisor taps_across, pieces, width;
  int taps = 0, items = 0;
  int shares = 1;  ///< The threads that share out the taps of an item. It is a power of two.
  int factor = 1;  ///< Of the sum.
  std::size_t weights = 0;  ///< By tap and channel.
  Narrowing narrowing;
  std::size_t starts = 0;  ///< The first four of each piece, then the next four, and so on.
};

/// A copy with any strides, in units of 1, 4 or 16 bytes. It may look up each byte.
struct Move {
  static constexpr int most_axes = 5, units_in_thread = 4;
  struct Axis {
    Divisor size;
    std::uint32_t from = 0, to = 0;  ///< Strides, in bytes.
  };
  int unit = 1, items = 0, axis_count = 0;
  Axis axes[most_axes];  ///< The fastest first.
  std::size_t from_frame = 0, to_frame = 0;
  bool looks_up = false;
  std::size_t table = 0;  ///< What the bytes 0 to 255 become.
};

/// The sum or the product of two maps. Either may have one pixel, which is then repeated.
struct Pair {
  bool multiplies = false;
  Extent input, other, output;  ///< Each as one row.
  int items = 0;
  Divisor pieces;
  Addition addition;
  /// Of a product. Its kind is `shift` or `clamp`.
  Narrowing narrowing;
  int start = 0;
};

/// Any other sum or product, in doubles. Its input has all operands, one above the other.
struct Combination {
  bool multiplies = false;
  int operands = 0, items = 0, output_pitch = 0;
  Divisor channels;
  std::size_t scales = 0;  ///< A double for each operand.
  Narrowing narrowing;     ///< Its kind is `exactly`, with no biases.
};

/// A bilinear upsampling.
struct Blending {
  struct Neighbours {
    int before, after, before_weight, after_weight;
  };
  Extent input, output;
  Divisor pieces, width;
  int items = 0;
  std::size_t rows = 0, columns = 0;  ///< The neighbours of each.
  Narrowing narrowing;
};

}  // namespace kerngauge::dpu::gpu
