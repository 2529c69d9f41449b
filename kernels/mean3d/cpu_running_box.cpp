// A box of integers, as running sums in z, in y and in x. The radius then costs only at the edges.
#include "kernels/mean3d/cpu_fused.hpp"
#include "kernels/mean3d/cpu_running_loops.hpp"

namespace kerngauge::mean3d {
namespace {

template <class T>
RunningRow<T> running_row(const Filter& filter, std::size_t lanes) {
  constexpr std::size_t phases = RunningRow<T>::phases;
  const int reach = filter.reach().x;
  const double count = voxels_in_box(filter.radius);
  const auto largest_sum = static_cast<std::uint64_t>(count) * (std::numeric_limits<T>::max() + 1U);
  RunningRow<T> row{
      .words = round_up(divide_up(filter.width(), phases), lanes),
      .margin = round_up(divide_up(static_cast<std::size_t>(reach) + 1, phases), lanes),
      .width = filter.size.x,
      .reach = reach,
      .radius = filter.radius.x,
      .count = static_cast<std::uint32_t>(count),
      .divider = box_divider<T>(filter),
      .dropped = std::max(static_cast<int>(std::bit_width(largest_sum - 1)) - 31, 0)};
  row.pitch = row.words + (2 * row.margin) + lanes;
  for (std::size_t p = 0; p < phases; ++p) {
    row.entering[p] = row.place_of(static_cast<int>(p) + reach);
    row.leaving[p] = row.place_of(static_cast<int>(p) - reach - 1);
  }
  return row;
}

/// Calls the function with each position of a window and how often it has it, as the edge repeats.
void for_window(int centre, int radius, int size, const auto& function) {
  const int first = std::max(centre - radius, 0), last = std::clamp(centre + radius, 0, size - 1);
  for (int at = first; at <= last; ++at) {
    const int from = at == first ? centre - radius : at, to = at == last ? centre + radius : at;
    function(at, static_cast<std::uint32_t>(to - from + 1));
  }
}

template <class T>
class RunningBox {
  using Sum = std::uint32_t;
  static constexpr std::size_t phases = RunningRow<T>::phases;

 public:
  RunningBox(const Filter& filter, const T* input, const Part& part, T* output)
      : size_(filter.size),
        radius_(filter.radius),
        part_(part),
        row_(running_row<T>(filter, loops_.lanes)),
        rows_(filter, input, output, row_.words * phases),
        first_row_(std::max(part.top - 1 - radius_.y, 0)),
        end_row_(std::min(part.bottom + radius_.y, size_.y)),
        in_z_(static_cast<std::size_t>(end_row_ - first_row_) * row_.words * phases),
        in_y_(2 * phases * row_.pitch) {}

  void filter() {
    for_window(part_.front - 1, radius_.z, size_.z, [&](int z, Sum times) {
      for (int y = first_row_; y < end_row_; ++y)
        loops_.start_in_z(row_, rows_.input(y, z), times, in_z(y));
    });
    for (int z = part_.front; z < part_.back; ++z) filter_slice(z);
  }

 private:
  Sum* in_z(int y) {
    return &in_z_[static_cast<std::size_t>(y - first_row_) * row_.words * phases];
  }
  Sum* in_y(int y) {
    return &in_y_[(static_cast<std::size_t>(y & 1) * phases * row_.pitch) + row_.margin];
  }

  void filter_slice(int z) {
    int moved = -1;  // The last row whose sums in z are this slice's.
    const auto entering = [&](int y) { return rows_.input(y, z + radius_.z); };
    const auto leaving = [&](int y) {
      return std::exchange(moved, y) == y ? entering(y) : rows_.input(y, z - radius_.z - 1);
    };
    const auto finish = [&](int y) {
      rows_.write_row(y, z, part_.bottom, [&](T* means) { loops_.finish(row_, in_y(y), means); });
    };
    std::ranges::fill(in_y_, 0);
    for_window(part_.top - 1, radius_.y, size_.y, [&](int y, Sum times) {
      loops_.start_in_y(row_, entering(y), leaving(y), in_z(y), times, in_y(part_.top - 1));
    });
    for (int y = part_.top; y < part_.bottom; ++y) {
      const int last = std::min(y + radius_.y, size_.y - 1);
      loops_.move_on(row_, entering(last), leaving(last), in_z(last),
                     in_z(std::max(y - radius_.y - 1, 0)), in_y(y - 1), in_y(y));
      // A row later, since a load across two recent stores must wait for both.
      if (y > part_.top) finish(y - 1);
    }
    finish(part_.bottom - 1);
  }

  Triple size_, radius_;
  Part part_;
  RunningLoops<T> loops_ = RunningLoops<T>::best();
  RunningRow<T> row_;
  PaddedRows<T> rows_;
  int first_row_, end_row_;
  arrays::Array<Sum> in_z_, in_y_;
};

}  // namespace

template <class T>
void running_box(const Filter& filter, const T* input, const Part& part, T* output) {
  RunningBox<T>(filter, input, part, output).filter();
}

template void running_box(const Filter&, const U8*, const Part&, U8*);
template void running_box(const Filter&, const U16*, const Part&, U16*);

}  // namespace kerngauge::mean3d
