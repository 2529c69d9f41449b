// Cuts windows along an axis into a few blocks of 1, 4, 16 or more positions. A block is summed
// once, and serves all the windows that hold it, so a window's cost grows as its length's
// logarithm.
#pragma once

#include <array>
#include <vector>

namespace kerngauge::mean3d {

class Pyramid {
 public:
  /// A sum of the terms at some positions, and of the blocks in some slots.
  struct Sum {
    std::vector<int> positions, slots;
  };
  /// A block that must be summed into its slot first. Its four parts are positions or else slots.
  struct Block {
    int slot;
    bool has_positions;
    std::array<int, 4> parts;
  };

  /// For windows of up to that length.
  explicit Pyramid(int length);

  [[nodiscard]] int slots() const { return static_cast<int>(held_.size()); }
  /// Starts anew, with blocks that start at this position or whole blocks on.
  void restart(int origin);
  /// Of the positions from `first` to before `end`. Windows must only move on.
  void cover(int first, int end);

  [[nodiscard]] const Sum& sum() const { return sum_; }
  /// In the order in which they can be summed.
  [[nodiscard]] const std::vector<Block>& new_blocks() const { return new_blocks_; }

 private:
  int slot_with(int level, int offset);

  int origin_ = 0;
  std::vector<int> first_slots_{0};  // Of each level from 1 on, and the end.
  std::vector<int> held_;            // The offset of each slot's block.
  Sum sum_;
  std::vector<Block> new_blocks_;
};

}  // namespace kerngauge::mean3d
