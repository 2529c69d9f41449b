// A box with no subtraction. Four slices are summed in z at a time, row by row, into a ring. From
// there four rows are summed in y at a time, and then each in x.
#include "kernels/mean3d/cpu_fused.hpp"
#include "kernels/mean3d/cpu_pyramid_loops.hpp"
#include "kernels/mean3d/pyramid.hpp"

namespace kerngauge::mean3d {
namespace {

/// Four windows at a time along y or z, of rows that have `count` terms.
template <class From, class Sum>
class Axis {
 public:
  /// A block has so many rows.
  Axis(int radius, std::size_t count, std::size_t rows_in_block, Sum scale)
      : radius_(radius),
        count_(count),
        pyramid_((2 * radius) - 2),
        // A line more keeps the blocks from the same sets of the cache.
        block_pitch_((rows_in_block * count) + 16),
        blocks_(static_cast<std::size_t>(pyramid_.slots()) * block_pitch_),
        terms_{.scale = scale} {}

  void restart(int first) { pyramid_.restart(first - radius_ + pyramid_step - 1); }
  void move_to(int first) {
    first_ = first;
    pyramid_.cover(first - radius_ + pyramid_step - 1, first + radius_ + 1);
  }

  /// `row_at` gives the terms at a position. `row` says which of each block's rows goes with them.
  void gather(std::size_t row, const auto& row_at) {
    const auto block_in = [&](int slot) {
      return &blocks_[(static_cast<std::size_t>(slot) * block_pitch_) + (row * count_)];
    };
    const auto take = [&](std::span<const int> positions, std::span<const int> slots) {
      terms_.singles.resize(positions.size());
      terms_.blocks.resize(slots.size());
      std::ranges::transform(positions, terms_.singles.begin(), row_at);
      std::ranges::transform(slots, terms_.blocks.begin(), block_in);
    };
    for (const auto& [slot, has_positions, parts] : pyramid_.new_blocks()) {
      const std::span<const int> all(parts), none;
      take(has_positions ? all : none, has_positions ? none : all);
      loops_.add_up(terms_, count_, block_in(slot));
    }
    take(pyramid_.sum().positions, pyramid_.sum().slots);
    for (int i = 0; i < pyramid_step - 1; ++i) {
      ends_[static_cast<std::size_t>(i)] = row_at(first_ - radius_ + i);
      ends_[static_cast<std::size_t>(i) + pyramid_step - 1] = row_at(first_ + radius_ + 1 + i);
    }
  }

  /// Of what has been gathered, so many terms from `first` on.
  void sum(std::size_t first, std::size_t count, Sum* to, std::size_t pitch) {
    if (radius_ > 0) {
      loops_.four_windows(ends_, terms_, first, count, to, pitch);
      return;
    }
    for (const From* const row : {ends_[0], ends_[1], ends_[2], ends_[5]}) {
      terms_.singles.assign(1, row + first);
      loops_.add_up(terms_, count, to);
      to += pitch;
    }
  }

 private:
  PyramidLoops<From, Sum> loops_ = PyramidLoops<From, Sum>::best();
  int radius_, first_ = 0;
  std::size_t count_;
  Pyramid pyramid_;
  std::size_t block_pitch_;
  arrays::Array<Sum> blocks_;
  Terms<From, Sum> terms_;
  WindowEnds<From> ends_{};
};

/// Four rows with their edges repeated. Each further level has the sums of four times as many
/// terms.
template <class Sum>
class RowsInX {
 public:
  RowsInX(const Filter& filter, std::size_t count)
      : width_(filter.width()),
        radius_(static_cast<std::size_t>(filter.radius.x)),
        count_(count),
        margin_(round_up(radius_, loops_.at_once)),
        pitch_(count + (2 * margin_) + loops_.at_once) {
    std::size_t levels = 1;
    while ((2 * radius_) + 1 >= (std::size_t{3} << (2 * levels))) ++levels;
    sums_.resize(levels * level_pitch());
    std::size_t offset = margin_ - radius_;
    for (std::size_t level = levels; level-- > 0;) {
      const std::size_t size = std::size_t{1} << (2 * level);
      for (; offset + size <= margin_ + radius_ + 1; offset += size)
        window_.blocks.push_back(&sums_[(level * level_pitch()) + offset]);
    }
    for (std::size_t level = 1; level < levels; ++level) {
      auto& parts = levels_.emplace_back().blocks;
      for (std::size_t i = 0; i < pyramid_step; ++i)
        parts.push_back(&sums_[((level - 1) * level_pitch()) + (i << (2 * (level - 1)))]);
    }
  }

  [[nodiscard]] Sum* first_row() { return &sums_[margin_]; }
  [[nodiscard]] std::size_t pitch() const { return pitch_; }

  void complete() {
    for (Sum* row = first_row(); row < first_row() + (pyramid_step * pitch_); row += pitch_) {
      std::fill_n(row - radius_, radius_, row[0]);
      std::fill_n(row + width_, radius_, row[width_ - 1]);
    }
    for (std::size_t level = 0; level < levels_.size(); ++level)
      loops_.add_up(levels_[level], pyramid_step * pitch_, &sums_[(level + 1) * level_pitch()]);
  }

  void divide(int row, Sum divisor, Sum* to) const {
    loops_.add_and_divide(window_, static_cast<std::size_t>(row) * pitch_, count_, divisor, to);
  }

 private:
  /// The sums at a level's end read on, by less than two margins.
  [[nodiscard]] std::size_t level_pitch() const { return (pyramid_step * pitch_) + (2 * margin_); }

  PyramidLoops<Sum, Sum> loops_ = PyramidLoops<Sum, Sum>::best();
  std::size_t width_, radius_, count_, margin_, pitch_;
  arrays::Array<Sum> sums_;
  std::vector<Terms<Sum, Sum>> levels_;
  Terms<Sum, Sum> window_;
};

template <class T, class Sum>
class PyramidBox {
 public:
  PyramidBox(const Filter& filter, const T* input, const Part& part, T* output)
      : filter_(filter),
        part_(part),
        count_(round_up(filter.width(), PyramidLoops<Sum, Sum>::best().at_once)),
        scale_(1 / static_cast<Sum>(
                       std::bit_ceil(static_cast<std::uint64_t>(voxels_in_box(filter.radius))))),
        first_row_(std::max(part.top - filter.radius.y, 0)),
        end_row_(std::min(
            static_cast<int>(round_up(static_cast<std::size_t>(part.bottom), pyramid_step)) +
                filter.radius.y,
            filter.size.y)),
        rows_(filter, input, output, count_),
        in_z_(filter.radius.z, count_, static_cast<std::size_t>(end_row_ - first_row_), scale_),
        in_y_(filter.radius.y, pyramid_step * count_, 1, 1),
        in_x_(filter, count_),
        slots_(std::min((2 * filter.radius.y) + pyramid_step, end_row_ - first_row_)),
        ring_(static_cast<std::size_t>(slots_) * slot_pitch()),
        means_(std::is_same_v<T, Sum> ? 0 : count_) {}

  void filter() {
    in_z_.restart(part_.front);
    for (int z = part_.front; z < part_.back; z += pyramid_step) {
      in_z_.move_to(z);
      in_y_.restart(part_.top);
      int summed = first_row_;
      for (int y = part_.top; y < part_.bottom; y += pyramid_step) {
        for (; summed < std::min(y + pyramid_step + filter_.radius.y, end_row_); ++summed) {
          in_z_.gather(static_cast<std::size_t>(summed - first_row_),
                       [&](int at) { return rows_.input(summed, at); });
          in_z_.sum(0, count_, slot_of(summed), count_);
        }
        in_y_.move_to(y);
        in_y_.gather(0, [&](int at) { return slot_of(std::clamp(at, first_row_, summed - 1)); });
        for (int slice = z; slice < std::min(z + pyramid_step, part_.back); ++slice)
          finish_rows(y, slice, slice - z);
      }
    }
  }

 private:
  /// A row's sums in z, for the four slices in hand.
  [[nodiscard]] std::size_t slot_pitch() const { return (pyramid_step * count_) + 16; }
  Sum* slot_of(int y) { return &ring_[static_cast<std::size_t>(y % slots_) * slot_pitch()]; }

  void finish_rows(int top, int z, int in_slot) {
    in_y_.sum(static_cast<std::size_t>(in_slot) * count_, count_, in_x_.first_row(), in_x_.pitch());
    in_x_.complete();
    const Sum divisor = static_cast<Sum>(voxels_in_box(filter_.radius)) * scale_;
    for (int y = top; y < std::min(top + pyramid_step, part_.bottom); ++y) {
      rows_.write_row(y, z, part_.bottom, [&](T* means) {
        if constexpr (std::is_same_v<T, Sum>) {
          in_x_.divide(y - top, divisor, means);
        } else {
          in_x_.divide(y - top, divisor, means_.data());
          std::ranges::transform(std::span(means_).first(filter_.width()), means,
                                 [](Sum mean) { return static_cast<T>(mean); });
        }
      });
    }
  }

  const Filter& filter_;
  Part part_;
  std::size_t count_;
  Sum scale_;  // So that a window of the largest floats stays finite.
  int first_row_, end_row_;
  PaddedRows<T> rows_;
  Axis<T, Sum> in_z_;
  Axis<Sum, Sum> in_y_;
  RowsInX<Sum> in_x_;
  int slots_;
  arrays::Array<Sum> ring_, means_;
};

}  // namespace

template <class T>
void pyramid_box(const Filter& filter, const T* input, const Part& part, T* output) {
  if constexpr (std::is_floating_point_v<T>) {
    if (voxels_in_box(filter.radius) <= most_float_headroom) {
      PyramidBox<T, float>(filter, input, part, output).filter();
      return;
    }
  }
  PyramidBox<T, double>(filter, input, part, output).filter();
}

template void pyramid_box(const Filter&, const U8*, const Part&, U8*);
template void pyramid_box(const Filter&, const U16*, const Part&, U16*);
template void pyramid_box(const Filter&, const float*, const Part&, float*);

}  // namespace kerngauge::mean3d
