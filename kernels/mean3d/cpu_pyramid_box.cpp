// A box with no subtraction. Four slices are summed in z at a time, row by row, into a ring. From
// there four rows are summed in y at a time, and then each in x.
#include "kernels/mean3d/cpu_fused.hpp"
#include "kernels/mean3d/cpu_pyramid_loops.hpp"
#include "kernels/mean3d/pyramid.hpp"

namespace kerngauge::mean3d {
namespace {

/// Four windows at a time along y or z.
template <class From, class Sum>
class Axis {
 public:
  /// A block has room for so many sums.
  Axis(int radius, std::size_t in_block, Sum scale)
      : radius_(radius),
        scale_(scale),
        pyramid_((2 * radius) - 2),
        // A line more keeps the blocks from the same sets of the cache.
        block_pitch_(round_up(in_block, pyramid_group) + 16),
        blocks_(static_cast<std::size_t>(pyramid_.slots()) * block_pitch_) {}

  void restart(int first) { pyramid_.restart(first - radius_ + pyramid_step - 1); }
  void move_to(int first) {
    first_ = first;
    pyramid_.cover(first - radius_ + pyramid_step - 1, first + radius_ + 1);
  }

  /// `terms_at` gives those at a position, which go with each block's from `place` on.
  void gather(std::size_t place, const auto& terms_at) {
    const auto block_in = [&](int slot) {
      return &blocks_[(static_cast<std::size_t>(slot) * block_pitch_) + place];
    };
    of_singles_.clear();
    of_blocks_.clear();
    for (const auto& [slot, has_positions, parts] : pyramid_.new_blocks()) {
      if (has_positions)
        std::ranges::transform(
            parts, of_singles_.emplace_back(Parts<From, Sum>{.to = block_in(slot)}).rows.begin(),
            terms_at);
      if (!has_positions)
        std::ranges::transform(
            parts, of_blocks_.emplace_back(Parts<Sum, Sum>{.to = block_in(slot)}).rows.begin(),
            block_in);
    }
    const auto& [positions, slots] = pyramid_.sum();
    windows_.singles.resize(positions.size());
    windows_.blocks.resize(slots.size());
    std::ranges::transform(positions, windows_.singles.begin(), terms_at);
    std::ranges::transform(slots, windows_.blocks.begin(), block_in);
    for (int i = 0; i < pyramid_step - 1; ++i) {
      windows_.ends[static_cast<std::size_t>(i)] = terms_at(first_ - radius_ + i);
      windows_.ends[static_cast<std::size_t>(i) + pyramid_step - 1] =
          terms_at(first_ + radius_ + 1 + i);
    }
  }

  /// Of what has been gathered.
  void sum(Columns columns, Sum* to, std::size_t pitch) const {
    for (const auto& parts : of_singles_) loops_.add_parts(parts, scale_, columns);
    for (const auto& parts : of_blocks_) block_loops_.add_parts(parts, 1, columns);
    if (radius_ > 0) {
      loops_.add_windows(windows_, scale_, columns, to, pitch);
      return;
    }
    for (const std::size_t end : {0U, 1U, 2U, 5U}) {
      const From* const row = windows_.ends[end] + columns.first;
      std::transform(row, row + columns.count, to, [&](From term) { return term * scale_; });
      to += pitch;
    }
  }

 private:
  PyramidLoops<From, Sum> loops_ = PyramidLoops<From, Sum>::best();
  PyramidLoops<Sum, Sum> block_loops_ = PyramidLoops<Sum, Sum>::best();
  int radius_, first_ = 0;
  Sum scale_;
  Pyramid pyramid_;
  std::size_t block_pitch_;
  arrays::Array<Sum> blocks_;
  std::vector<Parts<From, Sum>> of_singles_;
  std::vector<Parts<Sum, Sum>> of_blocks_;
  Windows<From, Sum> windows_;
};

/// Four rows with their edges repeated, which lie with their windows' starts on whole vectors. For
/// long windows, each further level has the sums of four teeth of the one before.
template <class Sum>
class RowsInX {
 public:
  RowsInX(const Filter& filter, std::size_t count)
      : width_(filter.width()),
        radius_(static_cast<std::size_t>(filter.radius.x)),
        count_(count),
        pitch_(round_up(std::max(filter.width() + (2 * radius_), count + radius_),
                        pyramid_group / pyramid_step)) {
    const std::size_t length = (2 * radius_) + 1, end = length / 4 * 4;
    std::vector<std::size_t> spans{4};
    while (end > 16 * spans.back()) spans.push_back(pyramid_step * spans.back());
    // The sums at a level's end read on, by a window and a group at most.
    const std::size_t level_pitch =
        round_up((pyramid_step * pitch_) + length, pyramid_group) + pyramid_group;
    sums_.resize(spans.size() * level_pitch);
    window_ = {sums_.data(), length, {}};
    std::size_t offset = 4;
    for (std::size_t level = spans.size(); level-- > 0;) {
      for (; offset + spans[level] <= end; offset += spans[level])
        window_.teeth.push_back(&sums_[(level * level_pitch) + offset]);
    }
    for (std::size_t level = 1; level < spans.size(); ++level) {
      Parts<Sum, Sum> parts{.to = &sums_[level * level_pitch]};
      for (std::size_t i = 0; i < parts.rows.size(); ++i)
        parts.rows[i] = parts.to - level_pitch + (i * spans[level - 1]);
      levels_.push_back(parts);
    }
  }

  [[nodiscard]] Sum* first_row() { return &sums_[radius_]; }
  [[nodiscard]] std::size_t pitch() const { return pitch_; }

  void complete() {
    for (std::size_t index = 0; index < pyramid_step; ++index) {
      Sum* const row = first_row() + (index * pitch_);
      std::fill_n(row - radius_, radius_, row[0]);
      std::fill_n(row + width_, radius_, row[width_ - 1]);
    }
    for (const auto& parts : levels_) loops_.add_parts(parts, 1, {0, pyramid_step * pitch_});
  }

  void divide(int row, Sum divisor, Sum* to, const void* coming) const {
    loops_.finish(window_, divisor, {static_cast<std::size_t>(row) * pitch_, count_}, to, coming);
  }

 private:
  PyramidLoops<Sum, Sum> loops_ = PyramidLoops<Sum, Sum>::best();
  std::size_t width_, radius_, count_, pitch_;
  arrays::Array<Sum> sums_;
  std::vector<Parts<Sum, Sum>> levels_;
  WindowInX<Sum> window_;
};

template <class T, class Sum>
class PyramidBox {
 public:
  PyramidBox(const Filter& filter, const T* input, const Part& part, T* output)
      : filter_(filter),
        part_(part),
        count_(round_up(filter.width(), pyramid_group)),
        scale_(1 / static_cast<Sum>(
                       std::bit_ceil(static_cast<std::uint64_t>(voxels_in_box(filter.radius))))),
        first_row_(std::max(part.top - filter.radius.y, 0)),
        end_row_(std::min(
            static_cast<int>(round_up(static_cast<std::size_t>(part.bottom), pyramid_step)) +
                filter.radius.y,
            filter.size.y)),
        rows_(filter, input, output, count_),
        in_z_(filter.radius.z,
              (static_cast<std::size_t>(end_row_ - first_row_) * filter.width()) + pyramid_group,
              scale_),
        in_y_(filter.radius.y, pyramid_step * count_, 1),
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
        for (; summed < std::min(y + pyramid_step + filter_.radius.y, end_row_); ++summed)
          sum_in_z(summed);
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

  /// Rows follow each other in slices and blocks alike, but for those that may come from a copy.
  void sum_in_z(int y) {
    const std::size_t place = filter_.row_start(y - first_row_, 0);
    if (y == first_row_ || filter_.row_start(filter_.size.y - y, 0) < count_) {
      in_z_.gather(place, [&](int z) { return rows_.input(y, z); });
      gathered_at_ = place;
    }
    in_z_.sum({place - gathered_at_, count_}, slot_of(y), count_);
  }

  void finish_rows(int top, int z, int in_slot) {
    in_y_.sum({static_cast<std::size_t>(in_slot) * count_, count_}, in_x_.first_row(),
              in_x_.pitch());
    in_x_.complete();
    const Sum divisor = static_cast<Sum>(voxels_in_box(filter_.radius)) * scale_;
    for (int y = top; y < std::min(top + pyramid_step, part_.bottom); ++y) {
      rows_.write_row(y, z, part_.bottom, [&](T* means) {
        const T* const coming = means + (pyramid_step * filter_.width());
        if constexpr (std::is_same_v<T, Sum>) {
          in_x_.divide(y - top, divisor, means, coming);
        } else {
          in_x_.divide(y - top, divisor, means_.data(), coming);
          std::ranges::transform(std::span(means_).first(filter_.width()), means,
                                 [](Sum mean) { return static_cast<T>(mean); });
        }
      });
    }
  }

  const Filter& filter_;
  Part part_;
  std::size_t count_, gathered_at_ = 0;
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
