// The ellipsoid in one pass. For each row of the input, it sums in z to every half-depth. Those
// columns, side by side, are the ellipsoid's cut at some offset in y, which two rows of output
// need.
#include <array>

#include "kernels/mean3d/cpu_fused.hpp"
#include "kernels/mean3d/cpu_rows.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/mean3d/cpu_ellipsoid.cpp"
#include <hwy/foreach_target.h>
// It must come second.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kerngauge::mean3d::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
class EllipsoidKernel {
  using Sum = Narrow<T>;
  using Tag = hn::ScalableTag<Sum>;
  using Vector = hn::Vec<Tag>;
  static constexpr std::size_t lanes = hn::MaxLanes(Tag()), at_once = 4;

 public:
  EllipsoidKernel(const Filter& filter, const HalfDepths& depths, const T* input, T* output)
      : filter_(filter),
        reach_(filter.reach()),
        input_(input),
        output_(output),
        means_(filter, depths),
        length_(round_up(filter.width(), at_once * lanes)),
        margin_(round_up(static_cast<std::size_t>(reach_.x), lanes)),
        slots_((2 * static_cast<std::size_t>(reach_.y)) + 1),
        columns_(((static_cast<std::size_t>(reach_.z) + 1) * (length_ + margin_)) + margin_),
        totals_((slots_ + 1) * length_),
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
    const T* const centre = row_at(z);
    Sum* HWY_RESTRICT const first = columns_to(0);
    for (std::size_t x = 0; x < width; ++x) first[x] = as_term<Sum>(centre[x]);
    for (int depth = 1; depth <= reach_.z; ++depth) {
      deepen(columns_to(depth - 1), row_at(z - depth), row_at(z + depth),
             {columns_to(depth), width});
    }
    for (int dy = 0; dy <= reach_.y; ++dy) {
      add_cut(cuts_[static_cast<std::size_t>(dy)], total_of(part, y + dy),
              total_of(part, dy > 0 ? y - dy : -1));
    }
  }

  static void deepen(const Sum* HWY_RESTRICT shallower, const T* HWY_RESTRICT before,
                     const T* HWY_RESTRICT behind, std::span<Sum> columns) {
    for (std::size_t x = 0; x < columns.size(); ++x) {
      columns[x] = shallower[x] + (as_term<Sum>(before[x]) + as_term<Sum>(behind[x]));
    }
  }

  void add_cut(std::span<const Sum* const> cut, Sum* below, Sum* above) const {
    const Tag tag;
    for (std::size_t x = 0, length = length_; x < length; x += at_once * lanes) {
      std::array<Vector, at_once> sums;
      sums.fill(hn::Zero(tag));
      for (const Sum* const columns : cut) {
#pragma GCC unroll 4
        for (std::size_t v = 0; v < at_once; ++v)
          sums[v] += hn::LoadU(tag, columns + x + (v * lanes));
      }
#pragma GCC unroll 4
      for (std::size_t v = 0; v < at_once; ++v) {
        const std::size_t at = x + (v * lanes);
        hn::Store(hn::Load(tag, below + at) + sums[v], tag, below + at);
        hn::Store(hn::Load(tag, above + at) + sums[v], tag, above + at);
      }
    }
  }

  const Filter& filter_;
  Triple reach_;
  const T* input_;
  T* output_;
  EllipsoidMeans<T, Sum> means_;
  std::size_t length_, margin_, slots_;
  arrays::Array<Sum> columns_, totals_;
  std::vector<T> zeros_;
  std::vector<std::vector<const Sum*>> cuts_;  // For each offset in y.
};

template <class T>
void filter_part(const Filter& filter, const HalfDepths& depths, const T* input, const Part& part,
                 T* output) {
  EllipsoidKernel<T>(filter, depths, input, output).filter_part(part);
}

auto ellipsoid_kernels() {
  return std::tuple(&filter_part<U8>, &filter_part<U16>, &filter_part<float>);
}

}  // namespace
}  // namespace kerngauge::mean3d::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kerngauge::mean3d {

HWY_EXPORT(ellipsoid_kernels);

template <class T>
void fused_ellipsoid(const Filter& filter, const HalfDepths& depths, const T* input,
                     const Part& part, T* output) {
  std::get<decltype(&fused_ellipsoid<T>)>(HWY_DYNAMIC_DISPATCH(ellipsoid_kernels)())(
      filter, depths, input, part, output);
}

template void fused_ellipsoid(const Filter&, const HalfDepths&, const U8*, const Part&, U8*);
template void fused_ellipsoid(const Filter&, const HalfDepths&, const U16*, const Part&, U16*);
template void fused_ellipsoid(const Filter&, const HalfDepths&, const float*, const Part&, float*);

}  // namespace kerngauge::mean3d
#endif
