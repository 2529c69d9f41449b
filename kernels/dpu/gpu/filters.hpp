// A convolution of any kind as a product of matrices: how its window slides, and its weights as the
// right-hand matrix.
#pragma once

#include "kernels/dpu/gpu/builder.hpp"

namespace kerngauge::dpu::gpu {

/// One axis of a layer's window, as the product sees it.
struct Lowered {
  /// Where a tap of the layer's goes: to the columns of a phase, and to a pixel of a tap's block.
  struct Tap {
    int phase, tap, within;
  };
  std::vector<Tap> places;
  int taps = 1, grid = 1, block = 1;
  Slide slide, spread;
};

/// The columns are the channels of each phase of a transposed convolution's stride.
class Filters {
 public:
  /// Each phase gets so many columns.
  Filters(const Builder& builder, const models::Layer& layer, int room);

  /// -1 for a column that only fills a piece or a panel.
  [[nodiscard]] int channel_of(int column) const;

  /// The pieces of a tap that each panel reads.
  struct Reach {
    std::vector<int> firsts;
    int pieces = 0;
  };
  [[nodiscard]] Reach reach(const Tile& tile) const;

  /// That of the kernels which are made for the layer.
  [[nodiscard]] Form form() const;

  /// What none of the phases of so many columns meets. They keep at least one tap.
  [[nodiscard]] Skipped skipped(int first_column, int count) const;

  /// Adds the section's weights to the constants, and gives their position.
  std::size_t pack(Builder& builder, const Tiling& tiling,
                   const Convolution::Section& section) const;

  Lowered y, x;
  int in_phase, columns = 0;
  /// Of an unfolded pixel, and from one row of its block to the next.
  int block_pitch = 0, block_row_pitch = 0;

 private:
  void choose_blocks();
  [[nodiscard]] int first_input(int channel) const;
  /// Writes a column's weights among zeros, for taps that start at that piece.
  void write(int column, int first, int pieces_in_tap, const Convolution::Section& section,
             std::int8_t* line) const;

  const models::Layer& layer_;
  int inputs_, groups_;
};

}  // namespace kerngauge::dpu::gpu
