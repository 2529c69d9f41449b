// The kernels of `tuned` on the processor.
#pragma once

#include "kernels/mean3d/window.hpp"

namespace kerngauge::mean3d {

/// The whole rows from `top` to `bottom` in the slices from `front` to `back`, the ends left out.
struct Part {
  int top, bottom, front, back;
};

/// Parts suit `pyramid_box` best if they start on a multiple of this.
inline constexpr int part_step = 4;

/// Whether the sums in y and z, and a remainder of the division, fit 31 bits.
template <class T>
constexpr bool has_running_sums(const Triple& radius) {
  return std::is_integral_v<T> && fits_narrow<T>({0, radius.y, radius.z}) &&
         voxels_in_box(radius) < 0x1p30;
}

/// For a box that `has_running_sums`.
template <class T>
void running_box(const Filter& filter, const T* input, const Part& part, T* output);

/// For any box. Nothing is subtracted, which keeps a float's NaN within its windows.
template <class T>
void pyramid_box(const Filter& filter, const T* input, const Part& part, T* output);

/// For an ellipsoid whose sums are narrow.
template <class T>
void fused_ellipsoid(const Filter& filter, const HalfDepths& depths, const T* input,
                     const Part& part, T* output);

/// Rows for loops that load and store whole vectors, and so go past a row's end.
template <class T>
class PaddedRows {
 public:
  PaddedRows(const Filter& filter, const T* input, T* output, std::size_t padded_width)
      : filter_(filter),
        input_(input),
        output_(output),
        spare_(padded_width),
        tail_start_(filter.outputs() - std::min(filter.outputs(), padded_width - 1)),
        tail_(2 * padded_width) {
    std::copy(input + tail_start_, input + filter.outputs(), tail_.begin());
  }

  /// Of the nearest slice. The volume's last rows come from a copy that has room after it.
  [[nodiscard]] const T* input(int y, int z) const {
    const std::size_t start = filter_.row_start(y, std::clamp(z, 0, filter_.size.z - 1));
    return start < tail_start_ ? input_ + start : &tail_[start - tail_start_];
  }

  /// `write` may spill into the rows before `bottom`, which are written later.
  void write_row(int y, int z, int bottom, const auto& write) {
    T* const row = output_ + filter_.row_start(y, z);
    const bool has_room = static_cast<std::size_t>(bottom - y) * filter_.width() >= spare_.size();
    write(has_room ? row : spare_.data());
    if (!has_room) std::copy_n(spare_.data(), filter_.width(), row);
  }

 private:
  const Filter& filter_;
  const T* input_;
  T* output_;
  arrays::Array<T> spare_;
  std::size_t tail_start_;
  std::vector<T> tail_;
};

}  // namespace kerngauge::mean3d
