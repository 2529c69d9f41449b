// The inner loops of convolutions and pools, over the windows of a `Filter`.
// Highway includes this file again for each instruction set.
#if defined(KERNGAUGE_WINDOW_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KERNGAUGE_WINDOW_INL
#undef KERNGAUGE_WINDOW_INL
#else
#define KERNGAUGE_WINDOW_INL
#endif

#include <algorithm>
#include <utility>

#include "kernels/dpu/runner/store-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kerngauge::dpu::HWY_NAMESPACE {

using cpu::HWY_NAMESPACE::many_registers;

// The sums of a tile of pixels stay in registers, beside a vector of weights for each column.
inline constexpr std::size_t block_vectors = many_registers ? 4 : 2;
constexpr std::size_t tile_pixels(std::size_t vectors) {
  if (vectors == 1) return 8;
  if (!many_registers) return 4;
  return vectors == 4 ? 6 : 8;
}

/// The places of successive pixels of a filter.
class Walk {
 public:
  Walk(const Filter& filter, const Byte* input, Byte* output, std::size_t pixel)
      : filter_(filter),
        input_(input + filter.input.origin),
        output_(output + filter.output.origin),
        row_(static_cast<std::ptrdiff_t>(pixel / filter.columns)),
        column_(static_cast<std::ptrdiff_t>(pixel % filter.columns)) {}

  [[nodiscard]] const Byte* input() const { return input_ + offset(filter_.input); }
  [[nodiscard]] Byte* output() const { return output_ + offset(filter_.output); }
  void advance(std::size_t pixels = 1) {
    column_ += static_cast<std::ptrdiff_t>(pixels);
    if (std::cmp_less(column_, filter_.columns)) return;
    column_ = 0;
    ++row_;
  }
  [[nodiscard]] std::size_t left_in_row() const {
    return filter_.columns - static_cast<std::size_t>(column_);
  }

 private:
  [[nodiscard]] std::ptrdiff_t offset(const Grid& grid) const {
    return (row_ * grid.row_step) + (column_ * grid.column_step);
  }

  const Filter& filter_;
  const Byte* input_;
  Byte* output_;
  std::ptrdiff_t row_, column_;
};

template <std::size_t Pixels>
struct Tile {
  /// With fewer pixels left, it repeats the last.
  Tile(Walk& walk, std::size_t left) {
    for (std::size_t p = 0; p < Pixels; ++p) {
      inputs[p] = p < left ? walk.input() : inputs[left - 1];
      outputs[p] = p < left ? walk.output() : outputs[left - 1];
      if (p < left) walk.advance();
    }
  }
  std::array<const Byte*, Pixels> inputs;
  std::array<Byte*, Pixels> outputs;
};

/// Stores the tile's vectors from `First` on, four at a time. `Together` of a pixel's vectors have
/// channels that follow each other.
template <std::size_t Together, std::size_t First, std::size_t Pixels, std::size_t Vectors>
HWY_INLINE void store_fours(const Narrowing& narrowing, const Sums (&sums)[Pixels][Vectors],
                            const auto& place) {
  constexpr std::size_t count = Pixels * Vectors;
  const auto at = [&](std::size_t i) HWY_ATTR {
    i = std::min(First + i, count - 1);
    return sums[i / Vectors][i % Vectors];
  };
  const Narrowing::Bytes bytes = narrowing.in_order(at(0), at(1), at(2), at(3));
  store_quarters<0, Together>(bytes, place(First));
  if constexpr (Together < 2 && First + 1 < count) store_quarters<1, 1>(bytes, place(First + 1));
  if constexpr (Together < 4 && First + 2 < count)
    store_quarters<2, Together>(bytes, place(First + 2));
  if constexpr (Together < 2 && First + 3 < count) store_quarters<3, 1>(bytes, place(First + 3));
  if constexpr (First + 4 < count) store_fours<Together, First + 4>(narrowing, sums, place);
}

/// For any rounding and any block, from sums in memory.
inline HWY_NOINLINE void store_spilled(const Rounding& rounding, const Block& block,
                                       const std::int32_t* sums, std::span<Byte* const> outputs,
                                       std::ptrdiff_t offset) {
  const AnyRounding any(rounding);
  const Block own = block;
  for (Byte* const output : outputs) {
    for (std::size_t v = 0; v < own.vectors; ++v, sums += lanes)
      any.store(sums, own.channels[v], own.lanes, output + offset + own.channels[v]);
  }
}

/// For a block whose vectors are full. `offset` is from the tile's own outputs.
template <std::size_t Pixels, std::size_t Vectors>
HWY_INLINE void store_full_tile(const Tile<Pixels>& tile, std::ptrdiff_t offset, const Block& block,
                                const Narrowing& narrowing, const Sums (&sums)[Pixels][Vectors]) {
  // A copy, since a store of bytes could change anything for all that the compiler knows.
  const auto channels = block.channels;
  const auto place = [&](std::size_t i) {
    return tile.outputs[i / Vectors] + offset + channels[i % Vectors];
  };
  if (channels[Vectors - 1] - channels[0] != (Vectors - 1) * lanes) {
    store_fours<1, 0>(narrowing, sums, place);
  } else if constexpr (Vectors == 3) {
#pragma GCC unroll 8
    for (std::size_t p = 0; p < Pixels; ++p)
      store_quarters<0, 3>(narrowing.in_order(sums[p][0], sums[p][1], sums[p][2], sums[p][2]),
                           place(3 * p));
  } else {
    store_fours<Vectors, 0>(narrowing, sums, place);
  }
}

template <std::size_t Pixels, std::size_t Vectors>
HWY_INLINE void store_tile(const Tile<Pixels>& tile, std::ptrdiff_t offset, const Block& block,
                           const Rounding& rounding, const Sums (&sums)[Pixels][Vectors]) {
  if (rounding.kind == Rounding::Kind::shift && block.lanes == lanes) {
    store_full_tile(tile, offset, block, Narrowing(rounding), sums);
    return;
  }
  HWY_ALIGN std::int32_t spilled[Pixels * Vectors][lanes];
#pragma GCC unroll 32
  for (std::size_t i = 0; i < Pixels * Vectors; ++i) {
    hn::Store(sums[i / Vectors][i % Vectors], tag, spilled[i]);
  }
  store_spilled(rounding, block, spilled[0], tile.outputs, offset);
}

/// The weights of the next block, which come from memory while the first tiles are computed.
struct Ahead {
  const std::int32_t *next, *end;
};

/// It does `repeats` tiles that follow each other in a row.
template <class Values, std::size_t Pixels, std::size_t Vectors>
HWY_NOINLINE void convolve_tiles(const Filter& filter, const Block& block, const Rounding& rounding,
                                 const Tile<Pixels>& tile, std::size_t repeats, Ahead& ahead) {
  const auto inputs = tile.inputs;
  const auto run = static_cast<std::ptrdiff_t>(filter.run * sizeof(std::int32_t));
  for (std::ptrdiff_t pixel = 0; repeats > 0; --repeats, pixel += Pixels) {
    const std::int32_t* words = &filter.words[block.first_word];
    const std::int32_t* fetched = ahead.next < ahead.end ? ahead.next : words;
    if (ahead.next < ahead.end) ahead.next += block.words / Vectors;
    Sums sums[Pixels][Vectors];
#pragma GCC unroll 32
    for (std::size_t i = 0; i < Pixels * Vectors; ++i) {
      sums[i / Vectors][i % Vectors] = hn::Load(tag, words + (i % Vectors * lanes));
    }
    for (const std::ptrdiff_t tap : filter.taps) {
      std::ptrdiff_t at = tap + (pixel * filter.input.column_step);
      const std::ptrdiff_t end = at + run;
      do {
        words += Vectors * lanes;
        __builtin_prefetch(fetched += lanes, 0, 2);
        Sums weights[Vectors];
#pragma GCC unroll 4
        for (std::size_t v = 0; v < Vectors; ++v) weights[v] = hn::Load(tag, words + (v * lanes));
#pragma GCC unroll 8
        for (std::size_t p = 0; p < Pixels; ++p) {
          std::int32_t word = 0;
          std::memcpy(&word, inputs[p] + at, sizeof word);
          const Sums values = hn::Set(tag, word);
#pragma GCC unroll 4
          for (std::size_t v = 0; v < Vectors; ++v)
            sums[p][v] = Values::add(sums[p][v], values, weights[v]);
        }
      } while ((at += sizeof *words) != end);
    }
    store_tile(tile, pixel * filter.output.column_step, block, rounding, sums);
  }
}

template <class Values, std::size_t Vectors>
void convolve_block(const Filter& filter, const Block& block, const Rounding& rounding, Walk walk,
                    std::size_t pixels) {
  constexpr std::size_t step = tile_pixels(Vectors);
  const std::int32_t* const next = &filter.words[block.first_word] + block.words;
  Ahead ahead{next, &block == &filter.blocks.back() ? next : next + block.words};
  while (pixels > 2) {
    const std::size_t repeats =
        std::max<std::size_t>(std::min(pixels, walk.left_in_row()) / step, 1);
    convolve_tiles<Values, step, Vectors>(filter, block, rounding, {walk, pixels}, repeats, ahead);
    walk.advance((repeats - 1) * step);
    pixels -= std::min(pixels, repeats * step);
  }
  for (; pixels > 0; --pixels)
    convolve_tiles<Values, 1, Vectors>(filter, block, rounding, {walk, 1}, 1, ahead);
}

template <class Values>
void convolve(const Filter& filter, const Block& block, const Rounding& rounding, const Byte* input,
              Byte* output, std::size_t first_pixel, std::size_t end_pixel) {
  constexpr std::array by_vectors{convolve_block<Values, 1>, convolve_block<Values, 2>,
                                  convolve_block<Values, std::min<std::size_t>(3, block_vectors)>,
                                  convolve_block<Values, block_vectors>};
  by_vectors[block.vectors - 1](filter, block, rounding, {filter, input, output, first_pixel},
                                end_pixel - first_pixel);
}

template <std::size_t Pixels>
HWY_NOINLINE void depthwise_tile(const Filter& filter, const Rounding& rounding,
                                 const Tile<Pixels>& tile) {
  const auto inputs = tile.inputs;
  for (const Block& block : filter.blocks) {
    const std::int32_t* words = &filter.words[block.first_word];
    Sums sums[Pixels][1];
#pragma GCC unroll 8
    for (std::size_t p = 0; p < Pixels; ++p) sums[p][0] = hn::Load(tag, words);
    for (const std::ptrdiff_t tap : filter.taps) {
      const Sums weights = hn::Load(tag, words += lanes);
      const std::ptrdiff_t at = tap + static_cast<std::ptrdiff_t>(block.channels[0]);
#pragma GCC unroll 8
      for (std::size_t p = 0; p < Pixels; ++p) {
        sums[p][0] = add_products(sums[p][0], load_bytes(inputs[p] + at), weights);
      }
    }
    store_tile(tile, 0, block, rounding, sums);
  }
}

inline void depthwise(const Filter& filter, const Rounding& rounding, const Byte* input,
                      Byte* output, std::size_t first_pixel, std::size_t end_pixel) {
  constexpr std::size_t step = tile_pixels(1);
  Walk walk(filter, input, output, first_pixel);
  std::size_t pixel = first_pixel;
  for (; pixel + 2 < end_pixel; pixel += step)
    depthwise_tile<step>(filter, rounding, {walk, end_pixel - pixel});
  for (; pixel < end_pixel; ++pixel) depthwise_tile<1>(filter, rounding, {walk, 1});
}

/// In vectors of at most `Width` channels, the last of which overlaps the one before it.
template <std::size_t Width>
void max_pool_by(const Filter& filter, std::size_t channels, Walk walk, std::size_t pixels) {
  const hn::CappedTag<Byte, Width> bytes;
  constexpr std::size_t width = hn::MaxLanes(decltype(bytes)());
  if constexpr (Width > 1) {
    if (channels < width) return max_pool_by<Width / 4>(filter, channels, walk, pixels);
  }
  for (std::size_t pixel = 0; pixel < pixels; ++pixel, walk.advance()) {
    const Byte* const window = walk.input();
    Byte* const out = walk.output();
    for (std::size_t next = 0; next < channels; next += width) {
      const std::size_t c = std::min(next, channels - width);
      auto largest = hn::Zero(bytes);
      for (const std::ptrdiff_t tap : filter.taps)
        largest = hn::Max(largest, hn::LoadU(bytes, window + tap + c));
      hn::StoreU(largest, bytes, out + c);
    }
  }
}

inline void max_pool(const Filter& filter, std::size_t channels, const Byte* input, Byte* output,
                     std::size_t first_pixel, std::size_t end_pixel) {
  max_pool_by<64>(filter, channels, {filter, input, output, first_pixel}, end_pixel - first_pixel);
}

}  // namespace kerngauge::dpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
