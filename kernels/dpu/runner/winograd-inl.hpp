// The inner loops of a 3x3 convolution by Winograd's method: see `WinogradFilter`.
// Highway includes this file again for each instruction set.
#if defined(KERNGAUGE_WINOGRAD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KERNGAUGE_WINOGRAD_INL
#undef KERNGAUGE_WINOGRAD_INL
#else
#define KERNGAUGE_WINOGRAD_INL
#endif

#include "kernels/dpu/runner/store-inl.hpp"

#if HWY_TARGET >= HWY_AVX3 && HWY_TARGET != HWY_SCALAR  // Those that multiply in 16 bits.
HWY_BEFORE_NAMESPACE();
namespace kerngauge::dpu::HWY_NAMESPACE {

inline constexpr std::size_t winograd_points = WinogradFilter::points;

/// The pixel of a map, or `outside` if it has none there.
template <class Value>
HWY_INLINE Value* pixel_or(Value* map, const models::Shape& shape, int y, int x, Value* outside) {
  if (y < 0 || y >= shape.height || x < 0 || x >= shape.width) return outside;
  return map + (((std::ptrdiff_t{y} * shape.width) + x) * shape.channels);
}

/// A tile's 4x4 inputs become its sixteen points, which lie `point_step` words apart.
inline HWY_NOINLINE void transform_input(const WinogradFilter& filter, const Byte* input, int tile,
                                         std::int32_t* points, std::size_t point_step) {
  const hn::Repartition<std::int16_t, decltype(tag)> shorts;
  const hn::Rebind<Byte, decltype(shorts)> bytes;
  const int y = (tile / filter.tiles_across() * 2) - filter.pad_top,
            x = (tile % filter.tiles_across() * 2) - filter.pad_left;
  std::array<const Byte*, winograd_points> pixels{};
  for (std::size_t i = 0; i < pixels.size(); ++i)
    pixels[i] = pixel_or(input, filter.input, y + static_cast<int>(i / 4),
                         x + static_cast<int>(i % 4), filter.zeros.data());
  for (std::size_t word = 0, words = filter.words_of_input; word < words; word += lanes) {
    hn::Vec<decltype(shorts)> rows[4][4];
#pragma GCC unroll 4
    for (std::size_t row = 0; row < 4; ++row) {
      const auto at = [&](std::size_t column) HWY_ATTR {
        return hn::PromoteTo(shorts, hn::LoadU(bytes, pixels[(4 * row) + column] + (2 * word)));
      };
      const auto b = at(1), c = at(2);
      rows[row][0] = at(0) - c;
      rows[row][1] = b + c - hn::Set(shorts, 2 * stored_zero);
      rows[row][2] = c - b;
      rows[row][3] = b - at(3);
    }
#pragma GCC unroll 4
    for (std::size_t column = 0; column < 4; ++column) {
      const auto put = [&](std::size_t row, auto value) HWY_ATTR {
        hn::Store(hn::BitCast(tag, value), tag,
                  points + (((4 * row) + column) * point_step) + word);
      };
      put(0, rows[0][column] - rows[2][column]);
      put(1, rows[1][column] + rows[2][column]);
      put(2, rows[2][column] - rows[1][column]);
      put(3, rows[1][column] - rows[3][column]);
    }
  }
}

/// For one point of some tiles, the sums of two vectors of output channels.
template <std::size_t Tiles>
HWY_NOINLINE void multiply_points(const std::int32_t* values, std::size_t words,
                                  const std::int32_t* weights, const std::int32_t* ahead,
                                  std::int32_t* out) {
  Sums sums[Tiles][2];
#pragma GCC unroll 16
  for (std::size_t i = 0; i < 2 * Tiles; ++i) sums[i / 2][i % 2] = hn::Zero(tag);
  const std::int32_t* const end = values + words;
  do {
    const Sums one = hn::Load(tag, weights), other = hn::Load(tag, weights + lanes);
    weights += 2 * lanes;
    __builtin_prefetch(ahead += lanes / 2, 0, 2);
#pragma GCC unroll 8
    for (std::size_t tile = 0; tile < Tiles; ++tile) {
      const Sums pair = hn::Set(tag, values[tile * words]);
      sums[tile][0] = add_products(sums[tile][0], pair, one);
      sums[tile][1] = add_products(sums[tile][1], pair, other);
    }
  } while (++values != end);
#pragma GCC unroll 16
  for (std::size_t i = 0; i < 2 * Tiles; ++i) hn::Store(sums[i / 2][i % 2], tag, out + (i * lanes));
}

/// A tile's sixteen points become its 2x2 outputs, for two vectors of channels.
inline HWY_NOINLINE void transform_output(const WinogradFilter& filter, const Rounding& rounding,
                                          const std::int32_t* points, std::size_t point_step,
                                          int tile, std::size_t channel, Byte* output) {
  HWY_ALIGN std::int32_t sums[4][2 * lanes];
#pragma GCC unroll 2
  for (std::size_t lane = 0; lane < 2 * lanes; lane += lanes) {
    Sums rows[4][2];
#pragma GCC unroll 4
    for (std::size_t row = 0; row < 4; ++row) {
      const auto at = [&](std::size_t column) HWY_ATTR {
        return hn::Load(tag, points + (((4 * row) + column) * point_step) + lane);
      };
      rows[row][0] = at(0) + at(1) + at(2);
      rows[row][1] = at(1) - at(2) - at(3);
    }
    const Sums start = hn::LoadU(tag, &filter.starts[channel + lane]);
#pragma GCC unroll 2
    for (std::size_t x = 0; x < 2; ++x) {
      hn::Store(hn::ShiftRight<2>(rows[0][x] + rows[1][x] + rows[2][x]) + start, tag,
                &sums[x][lane]);
      hn::Store(hn::ShiftRight<2>(rows[1][x] - rows[2][x] - rows[3][x]) + start, tag,
                &sums[2 + x][lane]);
    }
  }
  const int top = tile / filter.tiles_across() * 2, left = tile % filter.tiles_across() * 2;
  Byte unused[2 * lanes];
  const auto place = [&](std::size_t i) {
    return pixel_or(output + channel, filter.output, top + static_cast<int>(i / 2),
                    left + static_cast<int>(i % 2), &unused[0]);
  };
  if (rounding.kind != Rounding::Kind::shift) {
    const AnyRounding any(rounding);
    for (std::size_t i = 0; i < 8; ++i)
      any.store(&sums[i / 2][i % 2 * lanes], channel + (i % 2 * lanes), lanes,
                place(i / 2) + (i % 2 * lanes));
    return;
  }
  const Narrowing narrowing(rounding);
#pragma GCC unroll 2
  for (std::size_t i = 0; i < 4; i += 2) {
    const Narrowing::Bytes bytes =
        narrowing.in_order(hn::Load(tag, sums[i]), hn::Load(tag, &sums[i][lanes]),
                           hn::Load(tag, sums[i + 1]), hn::Load(tag, &sums[i + 1][lanes]));
    store_quarters<0, 2>(bytes, place(i));
    store_quarters<2, 2>(bytes, place(i + 1));
  }
}

inline void filter_winograd(const WinogradFilter& filter, const Rounding& rounding,
                            const Byte* input, Byte* output, int first_tile, int end_tile,
                            std::int32_t* scratch) {
  constexpr std::size_t at_once = cpu::HWY_NAMESPACE::many_registers ? 8 : 4, width = 2 * lanes;
  const auto tiles = static_cast<std::size_t>(end_tile - first_tile), words = filter.words_of_input,
             channels = static_cast<std::size_t>(filter.output.channels);
  const std::size_t value_step = WinogradFilter::point_step(tiles * words),
                    sum_step = WinogradFilter::point_step(tiles * width);
  std::int32_t *const values = scratch, *const sums = scratch + (winograd_points * value_step);
  for (std::size_t tile = 0; tile < tiles; ++tile)
    transform_input(filter, input, first_tile + static_cast<int>(tile), values + (tile * words),
                    value_step);
  const std::int32_t* weights = filter.words.get();
  for (std::size_t next = 0; next < channels; next += width) {
    for (std::size_t point = 0; point < winograd_points; ++point, weights += words * width) {
      for (std::size_t tile = 0; tile < tiles;) {
        // Each of the first four calls fetches a quarter of the next point's weights.
        const std::int32_t* const ahead =
            weights + (words * width) + (tile / at_once % 4 * words * width / 4);
        const bool full = tile + at_once <= tiles;
        (full ? multiply_points<at_once>
              : multiply_points<1>)(values + (point * value_step) + (tile * words), words, weights,
                                    ahead, sums + (point * sum_step) + (tile * width));
        tile += full ? at_once : 1;
      }
    }
    for (std::size_t tile = 0; tile < tiles; ++tile)
      transform_output(filter, rounding, sums + (tile * width), sum_step,
                       first_tile + static_cast<int>(tile), std::min(next, channels - width),
                       output);
  }
}

}  // namespace kerngauge::dpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
