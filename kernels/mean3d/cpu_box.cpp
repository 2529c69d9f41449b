// The box in one pass: a few slices at a time, with their rows' sums in z in a ring.
#include "kernels/mean3d/cpu_box_loops.hpp"
#include "kernels/mean3d/cpu_fused.hpp"

namespace kerngauge::mean3d {
namespace {

template <class T>
class BoxKernel {
  using Sum = Narrow<T>;
  static constexpr std::size_t phases = 4 / sizeof(T);
  static constexpr int slices_at_once = box_slices, rows_at_once = box_rows;

 public:
  BoxKernel(const Filter& filter, const T* input, T* output)
      : filter_(filter),
        input_(input),
        output_(output),
        words_(round_up(divide_up(filter.width(), phases), loops_.lanes)),
        margin_(round_up(divide_up(length(filter.radius.x), 2 * phases), loops_.lanes)),
        phase_pitch_(words_ + (2 * margin_)),
        slices_(length(filter.radius.z) + box_slices - 1),
        rows_(length(filter.radius.y) + box_rows - 1),
        slice_starts_(slices_.size()),
        slots_(static_cast<unsigned>(std::min(rows_.size(), filter.height()))),
        in_z_(slots_ * box_slices * phases * words_),
        in_y_(box_rows * phases * phase_pitch_),
        spare_row_(words_ * phases),
        tail_start_(filter.outputs() - std::min(filter.outputs(), spare_row_.size() - 1)),
        tail_(2 * spare_row_.size()) {
    std::copy(input + tail_start_, input + filter.outputs(), tail_.begin());
    for (int dx = -filter.radius.x; dx < filter.radius.x + static_cast<int>(phases); ++dx) {
      columns_.push_back(&in_y_[place_of(dx)]);
    }
  }

  void filter_part(const Part& part) {
    const Triple size = filter_.size, radius = filter_.radius;
    for (int z = part.front; z < part.back; z += slices_at_once) {
      int slice_at = z - radius.z;
      for (std::size_t& start : slice_starts_)
        start = filter_.row_start(0, std::clamp(slice_at++, 0, size.z - 1));
      int summed = std::max(part.top - radius.y, 0);
      for (int y = part.top; y < part.bottom; y += rows_at_once) {
        for (; summed < std::min(y + rows_at_once + radius.y, size.y); ++summed) sum_in_z(summed);
        int row = y - radius.y;
        for (const Sum*& term : rows_) term = slot_of(std::clamp(row++, 0, size.y - 1));
        for (int slice = 0; slice < std::min(slices_at_once, part.back - z); ++slice) {
          sum_in_y(static_cast<std::size_t>(slice));
          for (int done = 0; done < std::min(rows_at_once, part.bottom - y); ++done) {
            finish_row(static_cast<std::size_t>(done),
                       output_ + filter_.row_start(y + done, z + slice));
          }
        }
      }
    }
  }

 private:
  static std::size_t length(int radius) { return (2 * static_cast<std::size_t>(radius)) + 1; }

  /// A row's sums in z, for all the slices in hand.
  Sum* slot_of(int y) {
    return &in_z_[static_cast<unsigned>(y) % slots_ * box_slices * phases * words_];
  }

  /// Where the sum at x is in a row of sums in y.
  [[nodiscard]] std::size_t place_of(int x) const {
    const auto shifted =
        static_cast<std::size_t>(x + static_cast<std::ptrdiff_t>(margin_ * phases));
    return (shifted % phases * phase_pitch_) + (shifted / phases);
  }

  void sum_in_z(int y) {
    const std::size_t row = filter_.row_start(y, 0);
    std::ranges::transform(slice_starts_, slices_.begin(), [&](std::size_t slice) {
      return slice + row < tail_start_ ? input_ + slice + row : &tail_[slice + row - tail_start_];
    });
    loops_.sum_in_z(slices_, words_, slot_of(y));
  }

  void sum_in_y(std::size_t slice) {
    const std::size_t pitch = phases * phase_pitch_;
    for (std::size_t p = 0; p < phases; ++p) {
      loops_.sum_in_y(rows_, ((slice * phases) + p) * words_, words_,
                      &in_y_[(p * phase_pitch_) + margin_], pitch);
    }
    const int last = filter_.size.x - 1;
    const auto repeat = [&](std::size_t from, std::size_t to) {
      for (std::size_t row = 0; row < box_rows; ++row)
        in_y_[(row * pitch) + to] = in_y_[(row * pitch) + from];
    };
    for (int dx = 1, radius = filter_.radius.x; dx <= radius; ++dx) {
      repeat(place_of(0), place_of(-dx));
      repeat(place_of(last), place_of(last + dx));
    }
  }

  void finish_row(std::size_t row, T* means) {
    const bool whole_vectors = spare_row_.size() == filter_.width();
    loops_.finish_in_x(columns_, row * phases * phase_pitch_, words_, divider_,
                       whole_vectors ? means : spare_row_.data());
    if (!whole_vectors) std::copy_n(spare_row_.data(), filter_.width(), means);
  }

  const Filter& filter_;
  const T* input_;
  T* output_;
  BoxLoops<T> loops_ = BoxLoops<T>::best();
  Divider<T> divider_ = box_divider<T>(filter_);
  std::size_t words_, margin_, phase_pitch_;
  // The terms of the windows on each axis.
  std::vector<const T*> slices_;
  std::vector<const Sum*> rows_, columns_;
  std::vector<std::size_t> slice_starts_;
  unsigned slots_;
  arrays::Array<Sum> in_z_, in_y_;
  arrays::Array<T> spare_row_;
  // Loads are whole vectors, so the last rows are read from a copy that has room after it.
  std::size_t tail_start_;
  std::vector<T> tail_;
};

}  // namespace

template <class T>
void fused_box(const Filter& filter, const T* input, const Part& part, T* output) {
  BoxKernel<T>(filter, input, output).filter_part(part);
}

template void fused_box(const Filter&, const U8*, const Part&, U8*);
template void fused_box(const Filter&, const U16*, const Part&, U16*);
template void fused_box(const Filter&, const float*, const Part&, float*);

}  // namespace kerngauge::mean3d
