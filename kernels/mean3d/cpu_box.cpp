// The box in one pass. Each of z, y and x is the same step: a few windows that overlap share their
// middle. Nothing is subtracted and nothing is carried over, so it suits floats and any radius.
//
// A 32-bit lane holds a word of 1, 2 or 4 voxels, and a row of sums is kept as that many phases:
// phase p has the sums of the voxels at p, p + phases, and so on. No shuffle is then needed.
#include <hwy/aligned_allocator.h>
#include <hwy/cache_control.h>

#include <array>
#include <cstring>

#include "kernels/mean3d/cpu_fused.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/mean3d/cpu_box.cpp"
#include <hwy/foreach_target.h>
// It must come second.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kerngauge::mean3d::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t block = box_block;

/// `count` sums, of the `length` terms from 0 on, from 1 on, and so forth.
template <std::size_t count, class Term>
HWY_INLINE auto window_sums(std::size_t length, const Term& term) {
  std::array<decltype(term(0)), count> sums;
  if (length < count) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
      sums[i] = term(i);
      for (std::size_t k = 1; k < length; ++k) sums[i] = sums[i] + term(i + k);
    }
    return sums;
  }
  auto middle = term(count - 1);
#pragma GCC unroll 7
  for (std::size_t k = count; k < length; ++k) middle = middle + term(k);
  sums[count - 1] = middle;
#pragma GCC unroll 4
  for (std::size_t i = count - 1; i > 0; --i) sums[i - 1] = sums[i] + term(i - 1);
  if constexpr (count > 1) {
    auto after = term(length);
    sums[1] = sums[1] + after;
#pragma GCC unroll 4
    for (std::size_t i = 2; i < count; ++i) {
      after = after + term(length + i - 1);
      sums[i] = sums[i] + after;
    }
  }
  return sums;
}

/// `fixed` is the window's length on all three axes, or 0 if they are known only at run time.
template <class T, std::size_t fixed>
class BoxKernel {
  using Sum = Narrow<T>;
  using Tag = hn::ScalableTag<Sum>;
  using Vector = hn::Vec<Tag>;
  static constexpr std::size_t phases = 4 / sizeof(T), lanes = hn::MaxLanes(Tag());
  static constexpr int bits = 8 * sizeof(T);

  /// Words shifted down to each of their voxels. The higher voxels are taken out after summing.
  struct Shifted {
    std::array<Vector, phases> by;

    HWY_INLINE Shifted operator+(Shifted other) const {
#pragma GCC unroll 4
      for (std::size_t p = 0; p < phases; ++p) other.by[p] = by[p] + other.by[p];
      return other;
    }
  };

 public:
  BoxKernel(const Filter& filter, const T* input, T* output)
      : filter_(filter),
        input_(input),
        output_(output),
        divider_(box_divider<T>(filter)),
        words_(round_up(divide_up(filter.width(), phases), lanes)),
        margin_(round_up(divide_up(length(filter.radius.x), 2 * phases), lanes)),
        slots_(std::min(length(filter.radius.y) + block - 1, filter.height())),
        in_z_(slots_ * block * phases * words_),
        in_y_(block * phases * (words_ + (2 * margin_))),
        slices_(length(filter.radius.z) + block - 1),
        rows_(length(filter.radius.y) + block - 1),
        voxels_(slices_.size()) {
    for (std::size_t k = 0; k < length(filter.radius.x) + phases - 1; ++k) {
      columns_.push_back(place_of(static_cast<int>(k) - filter.radius.x));
    }
    // Loads are whole vectors, so the last rows are read from a copy that has room after it.
    const std::size_t overreach = words_ * phases;
    tail_start_ = filter.outputs() - std::min(filter.outputs(), overreach - 1);
    tail_ = std::vector<T>(2 * overreach);
    std::copy(input + tail_start_, input + filter.outputs(), tail_.begin());
  }

  void filter_part(const Part& part) {
    const auto& [size, radius, source] = filter_;
    for (int z = part.front; z < part.back; z += box_block) {
      for (std::size_t k = 0; k < slices_.size(); ++k) {
        slices_[k] =
            filter_.row_start(0, std::clamp(z - radius.z + static_cast<int>(k), 0, size.z - 1));
      }
      int summed = std::max(part.top - radius.y, 0);
      for (int y = part.top; y < part.bottom; y += box_block) {
        for (; summed < std::min(y + box_block + radius.y, size.y); ++summed) sum_in_z(summed);
        for (std::size_t k = 0; k < rows_.size(); ++k) {
          rows_[k] = slot_of(std::clamp(y - radius.y + static_cast<int>(k), 0, size.y - 1));
        }
        for (int slice = 0; slice < std::min(box_block, part.back - z); ++slice) {
          sum_in_y(static_cast<std::size_t>(slice));
          for (int row = 0; row < std::min(box_block, part.bottom - y); ++row) {
            finish_row(row_in_y(static_cast<std::size_t>(row)),
                       output_ + filter_.row_start(y + row, z + slice));
          }
        }
      }
    }
  }

 private:
  static std::size_t length(int radius) {
    return fixed > 0 ? fixed : (2 * static_cast<std::size_t>(radius)) + 1;
  }
  /// A row's sums in z, for all the slices of the block.
  Sum* slot_of(int y) {
    return &in_z_[static_cast<std::size_t>(y) % slots_ * block * phases * words_];
  }
  Sum* row_in_y(std::size_t row) { return &in_y_[row * phases * (words_ + (2 * margin_))]; }
  /// Where in such a row the sum at x is.
  [[nodiscard]] std::size_t place_of(int x) const {
    const auto shifted =
        static_cast<std::size_t>(x + static_cast<std::ptrdiff_t>(margin_ * phases));
    return (shifted % phases * (words_ + (2 * margin_))) + (shifted / phases);
  }

  /// A copy that the compiler may keep in registers, where its length is known.
  template <std::size_t more, class Entry>
  HWY_INLINE static auto local(const std::vector<Entry>& list) {
    if constexpr (fixed == 0) {
      return list.data();
    } else {
      std::array<Entry, fixed + more - 1> copy;
      std::copy_n(list.begin(), copy.size(), copy.begin());
      return copy;
    }
  }

  HWY_INLINE static Shifted load_shifted(const T* from) {
    Shifted words;
#if HWY_TARGET == HWY_SCALAR
    std::memcpy(&words.by[0].raw, from, sizeof(Sum));
#else
    words.by[0] = hn::BitCast(Tag(), hn::LoadU(hn::Repartition<T, Tag>(), from));
#endif
    if constexpr (phases == 1) words.by[0] = words.by[0] * hn::Set(Tag(), 1 / float_headroom);
    if constexpr (phases > 1) {
#pragma GCC unroll 4
      for (std::size_t p = 1; p < phases; ++p) words.by[p] = hn::ShiftRight<bits>(words.by[p - 1]);
    }
    return words;
  }

  void sum_in_z(int y) {
    for (std::size_t k = 0; k < slices_.size(); ++k) {
      const std::size_t start = slices_[k] + filter_.row_start(y, 0);
      voxels_[k] = start < tail_start_ ? input_ + start : &tail_[start - tail_start_];
    }
    const auto rows = local<block>(voxels_);
    const std::size_t words = words_, terms = length(filter_.radius.z);
    Sum* const to = slot_of(y);
    for (std::size_t at = 0; at < words; at += lanes) {
      const auto sums = window_sums<block>(
          terms, [&](std::size_t k) HWY_ATTR { return load_shifted(rows[k] + (at * phases)); });
#pragma GCC unroll 16
      for (std::size_t i = 0; i < block * phases; ++i) {
        const auto& by = sums[i / phases].by;
        Vector sum = by[i % phases];
        if constexpr (phases > 1) {
          if ((i + 1) % phases != 0) sum = sum - hn::ShiftLeft<bits>(by[(i + 1) % phases]);
        }
        hn::Store(sum, Tag(), to + (at * block * phases) + (i * lanes));
      }
    }
  }

  void sum_in_y(std::size_t slice) {
    const auto rows = local<block>(rows_);
    const std::size_t words = words_, terms = length(filter_.radius.y),
                      pitch = words + (2 * margin_);
    Sum* const to = row_in_y(0) + margin_;
    for (std::size_t at = 0; at < words; at += lanes) {
#pragma GCC unroll 4
      for (std::size_t p = 0; p < phases; ++p) {
        const std::size_t from = (at * block * phases) + (((slice * phases) + p) * lanes);
        const auto sums = window_sums<block>(
            terms, [&](std::size_t k) HWY_ATTR { return hn::Load(Tag(), rows[k] + from); });
#pragma GCC unroll 4
        for (std::size_t row = 0; row < block; ++row) {
          hn::Store(sums[row], Tag(), to + (((row * phases) + p) * pitch) + at);
        }
      }
    }
    for (std::size_t row = 0; row < block; ++row) repeat_edges(row_in_y(row));
  }

  HWY_INLINE void repeat_edges(Sum* row) const {
    const int last = filter_.size.x - 1, radius = static_cast<int>(length(filter_.radius.x) / 2);
    const Sum left = row[place_of(0)], right = row[place_of(last)];
    for (int dx = 1; dx <= radius; ++dx) {
      row[place_of(-dx)] = left;
      row[place_of(last + dx)] = right;
    }
  }

  HWY_INLINE static Vector divided(Vector sums, const Divider<T>& divider) {
    const Tag tag;
    if constexpr (phases == 1) {
      return sums / hn::Set(tag, divider.count / float_headroom);
    } else {
#if HWY_TARGET == HWY_SCALAR
      return hn::Set(tag, divider(hn::GetLane(sums)));
#else
      const Vector raised = sums + hn::Set(tag, divider.bias),
                   by = hn::Set(tag, divider.multiplier);
      const Vector even = hn::BitCast(tag, hn::MulEven(raised, by));
      const Vector odd = hn::BitCast(tag, hn::MulEven(hn::Shuffle2301(raised), by));
      return hn::OddEven(odd, hn::Shuffle2301(even)) >> hn::Set(tag, divider.shift);
#endif
    }
  }

  void finish_row(const Sum* row, T* means) const {
    const auto columns = local<phases>(columns_);
    const Divider<T> divider = divider_;
    const std::size_t width = filter_.width(), terms = length(filter_.radius.x);
    for (std::size_t x = 0; x < width; x += lanes * phases) {
      const auto sums = window_sums<phases>(terms, [&](std::size_t k) HWY_ATTR {
        return hn::LoadU(Tag(), row + columns[k] + (x / phases));
      });
      Vector words = divided(sums[phases - 1], divider);
      if constexpr (phases > 1) {
#pragma GCC unroll 4
        for (std::size_t p = phases - 1; p > 0; --p) {
          words = hn::ShiftLeft<bits>(words) | divided(sums[p - 1], divider);
        }
      }
      if (x + (lanes * phases) <= width) {
        std::memcpy(means + x, &words, sizeof words);
      } else {
        const Vector last = words;
        std::memcpy(means + x, &last, (width - x) * sizeof(T));
      }
    }
  }

  const Filter& filter_;
  const T* input_;
  T* output_;
  Divider<T> divider_;
  std::size_t words_, margin_, slots_;
  arrays::Array<Sum> in_z_, in_y_;
  // The terms of the windows on each axis.
  std::vector<std::size_t> slices_, columns_;
  std::vector<const Sum*> rows_;
  std::vector<const T*> voxels_;
  std::size_t tail_start_;
  std::vector<T> tail_;
};

template <class T>
void filter_part(const Filter& filter, const T* input, const Part& part, T* output) {
  if (filter.radius == Triple{3, 3, 3} && !getenv("NOFIX")) {
    BoxKernel<T, 7>(filter, input, output).filter_part(part);
  } else {
    BoxKernel<T, 0>(filter, input, output).filter_part(part);
  }
}

auto box_kernels() { return std::tuple(&filter_part<U8>, &filter_part<U16>, &filter_part<float>); }

}  // namespace
}  // namespace kerngauge::mean3d::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kerngauge::mean3d {

HWY_EXPORT(box_kernels);

template <class T>
void fused_box(const Filter& filter, const T* input, const Part& part, T* output) {
  std::get<decltype(&fused_box<T>)>(HWY_DYNAMIC_DISPATCH(box_kernels)())(filter, input, part,
                                                                         output);
}

template void fused_box(const Filter&, const U8*, const Part&, U8*);
template void fused_box(const Filter&, const U16*, const Part&, U16*);
template void fused_box(const Filter&, const float*, const Part&, float*);

}  // namespace kerngauge::mean3d
#endif
