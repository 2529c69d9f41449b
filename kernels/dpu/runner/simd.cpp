#include "kernels/dpu/runner/simd.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <cstring>
#include <utility>

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dpu/runner/simd.cpp"
#include <hwy/foreach_target.h>
// It must come second.
#include <hwy/highway.h>

#include "devices/cpu/dot_product-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kerngauge::dpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using cpu::HWY_NAMESPACE::add_products;
using cpu::HWY_NAMESPACE::many_registers;
using cpu::HWY_NAMESPACE::Sums;
using cpu::HWY_NAMESPACE::value_bytes;

constexpr hn::ScalableTag<std::int32_t> tag;
constexpr hn::Rebind<Byte, decltype(tag)> byte_tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);

// The sums of a tile of pixels stay in registers, beside a vector of weights for each column.
constexpr std::size_t block_vectors = many_registers ? 4 : 2;
constexpr std::size_t tile_pixels(std::size_t vectors) {
  if (vectors == 1) return 8;
  if (!many_registers) return 4;
  return vectors == 4 ? 6 : 8;
}

HWY_INLINE Sums load_bytes(const Byte* bytes) {
  return hn::PromoteTo(tag, hn::LoadU(byte_tag, bytes));
}

HWY_INLINE void store_clamped(Sums values, Sums low, Sums high, Byte* out) {
  const Sums clamped = hn::Min(hn::Max(values, low), high);
#if HWY_TARGET <= HWY_AVX3
  // Highway 1.0.3's TruncateTo is wrong on AVX3_DL, and its DemoteTo takes four instructions.
  hn::StoreU(hn::Vec<decltype(byte_tag)>{_mm512_cvtepi32_epi8(clamped.raw)}, byte_tag, out);
#else
  hn::StoreU(hn::DemoteTo(byte_tag, clamped), byte_tag, out);
#endif
}

HWY_INLINE Sums leaky(const Rounding& rounding, Sums sums) {
  const auto rounded = [](Sums values, int shift) HWY_ATTR {
    return hn::ShiftRightSame(values + hn::Set(tag, (1 << shift) / 2), shift);
  };
  const Sums sloped = hn::Max(sums, hn::Set(tag, rounding.lowest)) * hn::Set(tag, rounding.slope);
  return hn::IfThenElse(sums < hn::Zero(tag), rounded(sloped, rounding.slope_shift),
                        rounded(sums, rounding.shift)) +
         hn::Set(tag, stored_zero);
}

/// For any rounding, and any number of lanes.
HWY_NOINLINE void store_slowly(const Rounding& rounding, const std::int32_t* sums,
                               std::size_t channel, std::size_t count, Byte* out) {
  std::array<Byte, lanes> bytes{};
  if (rounding.kind == Rounding::Kind::exactly) {
    for (std::size_t i = 0; i < count; ++i) {
      bytes[i] = static_cast<Byte>(rounding.exactly(sums[i], channel + i) + stored_zero);
    }
  } else {
    const Sums given = hn::LoadU(tag, sums);
    store_clamped(rounding.kind == Rounding::Kind::leaky
                      ? leaky(rounding, given)
                      : hn::ShiftRightSame(given, rounding.shift),
                  hn::Set(tag, rounding.low), hn::Set(tag, rounding.high),
                  count == lanes ? out : bytes.data());
    if (count == lanes) return;
  }
  std::memcpy(out, bytes.data(), count);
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
  void advance() {
    if (std::cmp_less(++column_, filter_.columns)) return;
    column_ = 0;
    ++row_;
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

template <std::size_t Pixels, std::size_t Vectors>
HWY_INLINE void store_tile(const Tile<Pixels>& tile, const Block& block, const Rounding& rounding,
                           const Sums (&sums)[Pixels][Vectors]) {
  if (rounding.kind == Rounding::Kind::shift && block.lanes == lanes) {
    // Copies, since a store of bytes could change anything for all that the compiler knows.
    const auto channels = block.channels;
    const int shift = rounding.shift;
    const Sums low = hn::Set(tag, rounding.low);
    const Sums high = hn::Set(tag, rounding.high);
#pragma GCC unroll 8
    for (std::size_t p = 0; p < Pixels; ++p) {
      Byte* const out = tile.outputs[p];
#pragma GCC unroll 4
      for (std::size_t v = 0; v < Vectors; ++v) {
        store_clamped(hn::ShiftRightSame(sums[p][v], shift), low, high, out + channels[v]);
      }
    }
    return;
  }
  HWY_ALIGN std::int32_t spilled[Pixels * Vectors][lanes];
#pragma GCC unroll 32
  for (std::size_t i = 0; i < Pixels * Vectors; ++i) {
    hn::Store(sums[i / Vectors][i % Vectors], tag, spilled[i]);
  }
  for (std::size_t i = 0; i < Pixels * Vectors; ++i) {
    const std::size_t channel = block.channels[i % Vectors];
    store_slowly(rounding, spilled[i], channel, block.lanes, tile.outputs[i / Vectors] + channel);
  }
}

/// It prefetches a cache line for each word of input, from `ahead` on.
template <std::size_t Pixels, std::size_t Vectors>
HWY_NOINLINE void convolve_tile(const Filter& filter, const Block& block, const Rounding& rounding,
                                const Tile<Pixels>& tile, const std::int32_t* ahead) {
  const std::int32_t* words = &filter.words[block.first_word];
  Sums sums[Pixels][Vectors];
#pragma GCC unroll 32
  for (std::size_t i = 0; i < Pixels * Vectors; ++i) {
    sums[i / Vectors][i % Vectors] = hn::Load(tag, words + (i % Vectors * lanes));
  }
  const auto inputs = tile.inputs;
  const auto run = static_cast<std::ptrdiff_t>(filter.run * sizeof *words);
  for (const std::ptrdiff_t tap : filter.taps) {
    for (std::ptrdiff_t at = tap; at != tap + run; at += sizeof *words, ahead += lanes) {
      words += Vectors * lanes;
      __builtin_prefetch(ahead, 0, 2);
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
          sums[p][v] = add_products(sums[p][v], values, weights[v]);
      }
    }
  }
  store_tile(tile, block, rounding, sums);
}

template <std::size_t Vectors>
void convolve_block(const Filter& filter, const Block& block, const Rounding& rounding, Walk walk,
                    std::size_t pixels) {
  constexpr std::size_t step = tile_pixels(Vectors);
  // The first tiles each fetch a part of the next block's weights, which come from memory.
  const std::int32_t* const own = &filter.words[block.first_word];
  const bool is_last = &block == &filter.blocks.back();
  for (std::size_t done = 0, tiles = 0; done < pixels; ++tiles) {
    const std::int32_t* const ahead =
        tiles < Vectors && !is_last ? own + block.words + (tiles * block.words / Vectors) : own;
    if (pixels - done > 2) {
      convolve_tile<step, Vectors>(filter, block, rounding, {walk, pixels - done}, ahead);
      done += step;
    } else {
      convolve_tile<1, Vectors>(filter, block, rounding, {walk, 1}, ahead);
      ++done;
    }
  }
}

void convolve(const Filter& filter, const Block& block, const Rounding& rounding, const Byte* input,
              Byte* output, std::size_t first_pixel, std::size_t end_pixel) {
  constexpr std::array by_vectors{convolve_block<1>, convolve_block<2>,
                                  convolve_block<std::min<std::size_t>(3, block_vectors)>,
                                  convolve_block<block_vectors>};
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
    store_tile(tile, block, rounding, sums);
  }
}

void depthwise(const Filter& filter, const Rounding& rounding, const Byte* input, Byte* output,
               std::size_t first_pixel, std::size_t end_pixel) {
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

void max_pool(const Filter& filter, std::size_t channels, const Byte* input, Byte* output,
              std::size_t first_pixel, std::size_t end_pixel) {
  max_pool_by<64>(filter, channels, {filter, input, output, first_pixel}, end_pixel - first_pixel);
}

/// Nearly every add: two inputs, neither of which loses bits. Gives where it stopped.
std::size_t add_two(Addend one, Addend other, std::int32_t start, const Rounding& rounding,
                    Byte* output, std::size_t first, std::size_t end) {
  const Sums offset =
      hn::Set(tag, start - (stored_zero << one.shift) - (stored_zero << other.shift));
  const Sums low = hn::Set(tag, rounding.low);
  const Sums high = hn::Set(tag, rounding.high);
  const int shift = rounding.shift;
  for (; first + lanes <= end; first += lanes) {
    const Sums sums = offset + hn::ShiftLeftSame(load_bytes(one.values + first), one.shift) +
                      hn::ShiftLeftSame(load_bytes(other.values + first), other.shift);
    store_clamped(hn::ShiftRightSame(sums, shift), low, high, output + first);
  }
  return first;
}

void combine(std::span<const Addend> addends, bool multiply, std::int32_t start,
             const Rounding& rounding, Byte* output, std::size_t first, std::size_t end) {
  if (!multiply && addends.size() == 2 && std::min(addends[0].shift, addends[1].shift) >= 0 &&
      rounding.kind == Rounding::Kind::shift) {
    first = add_two(addends[0], addends[1], start, rounding, output, first, end);
  }
  for (; first < end; first += lanes) {
    Sums sums = hn::Set(tag, multiply ? 1 : 0);
    for (const auto& [bytes, shift] : addends) {
      const Sums values = load_bytes(bytes + first) - hn::Set(tag, stored_zero);
      const Sums aligned =
          shift >= 0 ? hn::ShiftLeftSame(values, shift) : hn::ShiftRightSame(values, -shift);
      sums = multiply ? sums * values : sums + aligned;
    }
    HWY_ALIGN std::int32_t spilled[lanes];
    hn::Store(sums + hn::Set(tag, start), tag, spilled);
    store_slowly(rounding, spilled, 0, std::min(lanes, end - first), output + first);
  }
}

void round_sums(const Rounding& rounding, std::span<const std::int32_t> sums, Byte* output) {
  for (std::size_t i = 0; i < sums.size(); i += lanes)
    store_slowly(rounding, &sums[i], 0, std::min(lanes, sums.size() - i), output + i);
}

void widen(const Byte* HWY_RESTRICT from, std::size_t count, Byte* HWY_RESTRICT to) {
  for (std::size_t i = 0; i < count; ++i) {
    const hwy::UnsignedFromSize<value_bytes> value = from[i];
    std::memcpy(to + (i * value_bytes), &value, value_bytes);
  }
}

void flip(const Byte* HWY_RESTRICT from, std::size_t count, Byte* HWY_RESTRICT to) {
  for (std::size_t i = 0; i < count; ++i) to[i] = from[i] ^ stored_zero;
}

const Simd& functions() {
  constexpr std::size_t pixel_step = 24;
  static const Simd table{hwy::TargetName(HWY_TARGET),
                          lanes,
                          value_bytes,
                          block_vectors,
                          pixel_step,
                          convolve,
                          depthwise,
                          max_pool,
                          combine,
                          round_sums,
                          widen,
                          flip};
  return table;
}

}  // namespace
}  // namespace kerngauge::dpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kerngauge::dpu {

HWY_EXPORT(functions);

const Simd& simd() { return HWY_DYNAMIC_DISPATCH(functions)(); }

}  // namespace kerngauge::dpu
#endif
