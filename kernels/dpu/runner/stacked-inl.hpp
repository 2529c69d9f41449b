// The inner loops of a depthwise convolution whose window's rows are stacked: see `StackedFilter`.
// They go from the last row up, since the layer before has left that one in the cache.
// Highway includes this file again for each instruction set.
#if defined(KERNGAUGE_STACKED_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KERNGAUGE_STACKED_INL
#undef KERNGAUGE_STACKED_INL
#else
#define KERNGAUGE_STACKED_INL
#endif

#include "kernels/dpu/runner/store-inl.hpp"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace kerngauge::dpu::HWY_NAMESPACE {

/// One of a stack's four vectors.
HWY_INLINE Byte* plane_of(Byte* stacks, std::size_t plane) {
  return stacks + (plane * StackedFilter::plane_bytes);
}

using Rows = std::array<const Byte*, 4>;
/// For each of a vector's channels, one word with its values in some rows.
struct Stack {
  Sums planes[4];
};

/// The rows from `row` on, at the first of a vector of channels.
HWY_INLINE Rows rows_from(const StackedFilter& filter, const Byte* channels, int row) {
  Rows rows{};
#pragma GCC unroll 4
  for (const Byte*& each : rows) {
    const bool inside = row >= 0 && row < filter.input.height;
    each = inside ? channels + (std::ptrdiff_t{row} * filter.input.channels * filter.input.width)
                  : filter.zeros.data();
    row += filter.y.dilation;
  }
  return rows;
}

/// Of the first `Count` rows, which `load` reads. The weights of the others must be zero.
template <class Values, std::size_t Count = 4 / Values::bytes>
HWY_INLINE Stack stack_of(const auto& load) {
  constexpr auto full = Narrowing::full;
  const hn::Repartition<std::uint16_t, decltype(tag)> pairs;
  std::array<Narrowing::Bytes, 4> bytes{hn::Zero(full), hn::Zero(full), hn::Zero(full),
                                        hn::Zero(full)};
#pragma GCC unroll 4
  for (std::size_t row = 0; row < Count; ++row)
    bytes[row * Values::bytes] = load(row) ^ hn::Set(full, stored_zero - Values::zero);
  const auto a = hn::BitCast(pairs, hn::InterleaveLower(full, bytes[0], bytes[1])),
             b = hn::BitCast(pairs, hn::InterleaveLower(full, bytes[2], bytes[3])),
             c = hn::BitCast(pairs, hn::InterleaveUpper(full, bytes[0], bytes[1])),
             d = hn::BitCast(pairs, hn::InterleaveUpper(full, bytes[2], bytes[3]));
  return {hn::BitCast(tag, hn::InterleaveLower(pairs, a, b)),
          hn::BitCast(tag, hn::InterleaveUpper(pairs, a, b)),
          hn::BitCast(tag, hn::InterleaveLower(pairs, c, d)),
          hn::BitCast(tag, hn::InterleaveUpper(pairs, c, d))};
}

template <class Values>
HWY_INLINE Stack stack_of_zeros() {
  const Sums zeros = hn::BitCast(
      tag, hn::Set(hn::Repartition<hwy::UnsignedFromSize<Values::bytes>, decltype(tag)>(),
                   Values::zero));
  return {zeros, zeros, zeros, zeros};
}

/// Stacks `count` columns from `first` on.
template <class Values>
HWY_INLINE void stack_columns(const StackedFilter& filter, const Rows rows, int first, int count,
                              Byte* stacks) {
  const std::ptrdiff_t pitch = filter.pitch, pixel = filter.input.channels;
  const int end = first + count, step = filter.pixels, width = filter.input.width;
  const auto put = [&](const Stack& stack, int x) HWY_ATTR {
#pragma GCC unroll 4
    for (std::size_t plane = 0; plane < 4; ++plane) {
      hn::StoreU(hn::BitCast(Narrowing::full, stack.planes[plane]), Narrowing::full,
                 plane_of(stacks, plane) + ((x - first) * pitch));
    }
  };
  // In this order, each overwrites what the one before stored past its end.
  for (int x = first; x < std::min(0, end); x += step) put(stack_of_zeros<Values>(), x);
  for (int x = std::max(first, 0); x < std::min(end, width); x += step)
    put(stack_of<Values>([&](std::size_t row) HWY_ATTR {
          return hn::LoadU(Narrowing::full, rows[row] + (x * pixel));
        }),
        x);
  for (int x = std::max(first, width); x < end; x += step) put(stack_of_zeros<Values>(), x);
}

/// `Taps` is the filter's number of them, or 0 for any. A few have their weights in registers.
template <class Values, std::size_t Taps>
HWY_INLINE void filter_stacks(const StackedFilter& filter, const Narrowing& narrowing,
                              const std::int32_t* words, Byte* stacks, int count, Byte* out) {
  constexpr std::size_t held = 4 * (Taps + 1);
  Sums constants[held];
  std::array<std::ptrdiff_t, Taps> offsets{};
#pragma GCC unroll 32
  for (std::size_t i = 0; i < held; ++i) constants[i] = hn::Load(tag, words + (i * lanes));
  std::copy_n(filter.taps.begin(), Taps, offsets.begin());
  const std::span<const std::ptrdiff_t> taps =
      Taps > 0 ? offsets : std::span<const std::ptrdiff_t>(filter.taps);
  const std::ptrdiff_t pixel = filter.input.channels,
                       step = std::ptrdiff_t{filter.x.stride} * filter.pitch;
  const int pixels = filter.pixels;
  const std::size_t tap_count = taps.size();
  for (int next = 0; next < count; next += pixels) {
    const int x = std::min(next, count - pixels);  // The last may overlap the one before it.
    Sums sums[4] = {constants[0], constants[1], constants[2], constants[3]};
#pragma GCC unroll 6
    for (std::size_t tap = 0; tap < tap_count; ++tap) {
      Byte* const stack = stacks + (x * step) + taps[tap];
#pragma GCC unroll 4
      for (std::size_t plane = 0, word = 4 * (tap + 1); plane < 4; ++plane, ++word) {
        sums[plane] = Values::add(
            sums[plane], hn::BitCast(tag, hn::LoadU(Narrowing::full, plane_of(stack, plane))),
            Taps > 0 ? constants[word] : hn::Load(tag, words + (word * lanes)));
      }
    }
    store_quarters<0, 4>(narrowing.by_blocks(sums[0], sums[1], sums[2], sums[3]),
                         out + (x * pixel));
  }
}

template <class Values, std::size_t Taps>
HWY_NOINLINE void filter_stacked_rows(const StackedFilter& filter, const Rounding& rounding,
                                      const Byte* input, Byte* output, int first_row, int end_row) {
  constexpr int stacked = 4 / Values::bytes, width = Narrowing::bytes;
  HWY_ALIGN_MAX Byte stacks[4 * StackedFilter::plane_bytes];
  const Narrowing narrowing(rounding);
  const auto [height, columns, channels] = filter.output;
  for (int y = end_row; y-- > first_row;) {
    for (int next = 0; next < columns; next += filter.strip) {
      const int x = std::min(next, columns - filter.strip);
      const std::int32_t* words = filter.words.get();
      for (int chunk = 0; chunk < channels;
           chunk += width, words += width * (1 + filter.taps.size())) {
        const int channel = std::max(std::min(chunk, channels - width), 0);
        Byte* group = stacks;
        for (int tap = 0; tap < filter.y.kernel; tap += stacked, group += filter.group_bytes) {
          const int row = (y * filter.y.stride) + (tap * filter.y.dilation) - filter.y.pad_before;
          stack_columns<Values>(filter, rows_from(filter, input + channel, row),
                                (x * filter.x.stride) - filter.x.pad_before, filter.strip_inputs(),
                                group);
        }
        filter_stacks<Values, Taps>(
            filter, narrowing, words, stacks, filter.strip,
            output + (((std::ptrdiff_t{y} * columns) + x) * channels) + channel);
      }
    }
  }
}

#if HWY_TARGET < HWY_AVX3  // With VNNI, one stack holds all the rows of a 3x3 window.
/// One row of a 3x3 window's outputs, for one vector of channels. `load` gives a row's vector at an
/// offset, and `store` takes the outputs at one. The window's columns stay in registers.
template <int Stride>
HWY_INLINE void slide_along_row(const StackedFilter& filter, const Narrowing& narrowing,
                                const std::int32_t* words, const auto& load, const auto& store) {
  const std::ptrdiff_t channels = filter.input.channels, end = channels * filter.output.width;
  const auto row_bytes = static_cast<std::size_t>(channels * filter.input.width);
  std::ptrdiff_t at = -(filter.x.pad_before + 1) * channels;
  const auto next_stack = [&]() HWY_ATTR {
    if (HWY_UNLIKELY(static_cast<std::size_t>(at += channels) >= row_bytes))
      return stack_of_zeros<AnyValues>();
    return stack_of<AnyValues, 3>([&](std::size_t row) HWY_ATTR { return load(row, at); });
  };
  Sums weights[12];
#pragma GCC unroll 12
  for (std::size_t i = 0; i < 12; ++i) weights[i] = hn::Load(tag, words + ((4 + i) * lanes));
  const auto add = [&](Stack& sums, const Stack& stack, std::size_t tap) HWY_ATTR {
#pragma GCC unroll 4
    for (std::size_t plane = 0; plane < 4; ++plane) {
      const Sums start = tap == 0 ? hn::Load(tag, words + (plane * lanes)) : sums.planes[plane];
      sums.planes[plane] = add_products(start, stack.planes[plane], weights[(4 * tap) + plane]);
    }
  };
  // A column is the last of one window, and a part of the next one or two.
  Stack oldest, newer;
  add(oldest, next_stack(), 0);
  if constexpr (Stride == 1) {
    const Stack stack = next_stack();
    add(oldest, stack, 1);
    add(newer, stack, 0);
  }
  for (std::ptrdiff_t out = 0; out != end; out += channels) {
    if constexpr (Stride == 2) add(oldest, next_stack(), 1);
    const Stack stack = next_stack();
    add(oldest, stack, 2);
    const Narrowing::Bytes bytes =
        narrowing.by_blocks(oldest.planes[0], oldest.planes[1], oldest.planes[2], oldest.planes[3]);
    if constexpr (Stride == 1) add(oldest = newer, stack, 1);
    add(Stride == 1 ? newer : oldest, stack, 0);
    store(bytes, out);
  }
}

template <int Stride>
HWY_NOINLINE void slide_3x3(const StackedFilter& filter, const Rounding& rounding,
                            const Byte* input, Byte* output, int first_row, int end_row) {
  constexpr std::ptrdiff_t width = Narrowing::bytes;
  const Narrowing narrowing(rounding);
  const std::ptrdiff_t channels = filter.input.channels, row_bytes = channels * filter.input.width;
  for (int y = end_row; y-- > first_row;) {
    const std::int32_t* words = filter.words.get();
    for (std::ptrdiff_t chunk = 0; chunk < channels; chunk += width, words += 16 * lanes) {
      const std::ptrdiff_t channel = std::min(chunk, channels - width);
      const Rows rows = rows_from(filter, input + channel, (y * Stride) - filter.y.pad_before);
      Byte* const out = output + (y * channels * filter.output.width) + channel;
      const auto load = [&](std::size_t row, std::ptrdiff_t at) HWY_ATTR {
        if (row < Stride) __builtin_prefetch(rows[row] + at - (Stride * row_bytes), 0, 2);
        return hn::LoadU(Narrowing::full, rows[row] + at);
      };
      slide_along_row<Stride>(filter, narrowing, words, load,
                              [&](Narrowing::Bytes bytes, std::ptrdiff_t at)
                                  HWY_ATTR { store_quarters<0, 4>(bytes, out + at); });
    }
  }
}

/// For channels that fill half a vector. The other half has the next row.
inline HWY_NOINLINE void slide_3x3_in_pairs(const StackedFilter& filter, const Rounding& rounding,
                                            const Byte* input, Byte* output, int first_row,
                                            int end_row) {
  const hn::Half<decltype(Narrowing::full)> half;
  const Narrowing narrowing(rounding);
  const std::ptrdiff_t row_bytes = std::ptrdiff_t{filter.output.channels} * filter.output.width;
  for (int end = end_row; end > first_row; end -= 2) {
    const int y = std::max(end - 2, first_row);
    const Rows rows = rows_from(filter, input, y - filter.y.pad_before);
    Byte* const out = output + (y * row_bytes);
    const auto load = [&](std::size_t row, std::ptrdiff_t at) HWY_ATTR {
      return hn::Combine(Narrowing::full, hn::LoadU(half, rows[row + 1] + at),
                         hn::LoadU(half, rows[row] + at));
    };
    slide_along_row<1>(filter, narrowing, filter.words.get(), load,
                       [&](Narrowing::Bytes bytes, std::ptrdiff_t at) HWY_ATTR {
                         store_quarters<0, 2>(bytes, out + at);
                         store_quarters<2, 2>(bytes, out + row_bytes + at);
                       });
  }
}

#endif

template <class Values>
void filter_stacked(const StackedFilter& filter, const Rounding& rounding, const Byte* input,
                    Byte* output, int first_row, int end_row) {
  constexpr std::size_t of_3x3 = 3 * Values::bytes;
  auto* loop = filter.taps.size() == of_3x3 ? filter_stacked_rows<Values, of_3x3>
                                            : filter_stacked_rows<Values, 0>;
#if HWY_TARGET < HWY_AVX3
  const models::Slide &y = filter.y, &x = filter.x;
  if (y.kernel == 3 && x.kernel == 3 && y.dilation * x.dilation == 1 && y.stride == x.stride &&
      x.stride <= 2) {
    if (filter.pixels == 1) loop = x.stride == 1 ? slide_3x3<1> : slide_3x3<2>;
    if (filter.pixels == 2 && end_row - first_row > 1) loop = slide_3x3_in_pairs;
  }
#endif
  loop(filter, rounding, input, output, first_row, end_row);
}

}  // namespace kerngauge::dpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
