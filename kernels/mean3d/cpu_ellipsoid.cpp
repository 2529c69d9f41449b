// The ellipsoid in one pass. For each row of the input, it sums in z to every half-depth. Those
// columns, side by side, are the ellipsoid's cut at some offset in y, which two rows of output
// need.
#include "kernels/mean3d/cpu_fused.hpp"
#include "kernels/mean3d/cpu_rows.hpp"

namespace kerngauge::mean3d {
namespace {

template <class T>
class EllipsoidKernel {
  using Sum = Narrow<T>;

 public:
  EllipsoidKernel(const Filter& filter, const HalfDepths& depths, const T* input, T* output)
      : filter_(filter),
        reach_(filter.reach()),
        input_(input),
        output_(output),
        means_(filter, depths),
        length_(round_up(filter.width(), row_block)),
        margin_(round_up(static_cast<std::size_t>(reach_.x), 64 / sizeof(Sum))),
        slots_((2 * static_cast<std::size_t>(reach_.y)) + 1),
        columns_(((static_cast<std::size_t>(reach_.z) + 1) * (length_ + margin_)) + margin_),
        totals_((slots_ + 1) * length_),
        no_sums_(length_),
        zeros_(filter.width()) {
    for (int dy = 0; dy <= reach_.y; ++dy) {
      std::vector<const Sum*>& cut = cuts_.emplace_back();
      for (int dx = -reach_.x; dx <= reach_.x; ++dx) {
        if (depths.at(dx, dy) >= 0) cut.push_back(columns_to(depths.at(dx, dy)) + dx);
      }
    }
  }

  void filter_part(const Part& part) {
    for (int z = part.front; z < part.back; ++z) {
      for (int y = std::max(part.top - reach_.y, 0); y < part.bottom + reach_.y; ++y) {
        if (y < filter_.size.y) add_row(part, y, z);
        const int done = y - reach_.y;
        if (done < part.top) continue;
        Sum* const total = total_of(part, done);
        means_.write(total, done, z, output_ + filter_.row_start(done, z));
        std::fill_n(total, length_, Sum{0});
      }
    }
  }

 private:
  /// It has zeros on both sides.
  Sum* columns_to(int depth) {
    return &columns_[margin_ + (static_cast<std::size_t>(depth) * (length_ + margin_))];
  }
  /// Rows outside the part share a slot that is never read.
  Sum* total_of(const Part& part, int y) {
    const bool wanted = y >= part.top && y < part.bottom;
    return &totals_[(wanted ? static_cast<std::size_t>(y) % slots_ : slots_) * length_];
  }

  void add_row(const Part& part, int y, int z) {
    const auto row_at = [&](int slice) {
      const bool inside = slice >= 0 && slice < filter_.size.z;
      return inside ? input_ + filter_.row_start(y, slice) : zeros_.data();
    };
    const std::size_t width = filter_.width();
    loops_.deepen(no_sums_.data(), row_at(z), zeros_.data(), {columns_to(0), width});
    for (int depth = 1; depth <= reach_.z; ++depth) {
      loops_.deepen(columns_to(depth - 1), row_at(z - depth), row_at(z + depth),
                    {columns_to(depth), width});
    }
    for (int dy = 0; dy <= reach_.y; ++dy) {
      loops_.add_to_both(cuts_[static_cast<std::size_t>(dy)], length_, total_of(part, y + dy),
                         total_of(part, dy > 0 ? y - dy : -1));
    }
  }

  const Filter& filter_;
  Triple reach_;
  const T* input_;
  T* output_;
  RowLoops<T, Sum> loops_ = RowLoops<T, Sum>::best();
  EllipsoidMeans<T, Sum> means_;
  std::size_t length_, margin_, slots_;
  arrays::Array<Sum> columns_, totals_, no_sums_;
  std::vector<T> zeros_;
  std::vector<std::vector<const Sum*>> cuts_;  // For each offset in y.
};

}  // namespace

template <class T>
void fused_ellipsoid(const Filter& filter, const HalfDepths& depths, const T* input,
                     const Part& part, T* output) {
  EllipsoidKernel<T>(filter, depths, input, output).filter_part(part);
}

template void fused_ellipsoid(const Filter&, const HalfDepths&, const U8*, const Part&, U8*);
template void fused_ellipsoid(const Filter&, const HalfDepths&, const U16*, const Part&, U16*);
template void fused_ellipsoid(const Filter&, const HalfDepths&, const float*, const Part&, float*);

}  // namespace kerngauge::mean3d
