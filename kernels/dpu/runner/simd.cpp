#include "kernels/dpu/runner/simd.hpp"

#include <algorithm>
#include <cstring>

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dpu/runner/simd.cpp"
#include <hwy/foreach_target.h>
// It must come second.
#include <hwy/highway.h>

#include "kernels/dpu/lookup-inl.hpp"
#include "kernels/dpu/runner/stacked-inl.hpp"
#include "kernels/dpu/runner/store-inl.hpp"
#include "kernels/dpu/runner/window-inl.hpp"
#include "kernels/dpu/runner/winograd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kerngauge::dpu::HWY_NAMESPACE {
namespace {

/// Goes four vectors at a time, and gives where it stopped.
std::size_t combine_two(const Byte* one, const Byte* other, const Rounding& rounding, Byte* output,
                        std::size_t first, std::size_t end, auto function) {
  const Narrowing narrowing(rounding);
  for (; first + Narrowing::bytes <= end; first += Narrowing::bytes) {
    const auto at = [&](std::size_t v) HWY_ATTR {
      return function(load_bytes(one + first + (v * lanes)),
                      load_bytes(other + first + (v * lanes)));
    };
    store_quarters<0, 4>(narrowing.in_order(at(0), at(1), at(2), at(3)), output + first);
  }
  return first;
}

void combine(std::span<const Addend> addends, bool multiply, std::int32_t start,
             const Rounding& rounding, Byte* output, std::size_t first, std::size_t end) {
  // Nearly always there are two inputs, neither of which loses bits.
  const Addend one = addends.front(), other = addends.back();
  const bool usual = addends.size() == 2 && rounding.kind == Rounding::Kind::shift;
  if (usual && multiply) {
    first = combine_two(
        one.values, other.values, rounding, output, first, end, [=](Sums a, Sums b) HWY_ATTR {
          return ((a - hn::Set(tag, stored_zero)) * (b - hn::Set(tag, stored_zero))) +
                 hn::Set(tag, start);
        });
  } else if (usual && std::min(one.shift, other.shift) >= 0) {
    const std::int32_t offset = start - (stored_zero << one.shift) - (stored_zero << other.shift);
    first = combine_two(one.values, other.values, rounding, output, first, end,
                        [=](Sums a, Sums b) HWY_ATTR {
                          return hn::ShiftLeftSame(a, one.shift) +
                                 hn::ShiftLeftSame(b, other.shift) + hn::Set(tag, offset);
                        });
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
    AnyRounding(rounding).store(spilled, 0, std::min(lanes, end - first), output + first);
  }
}

void round_sums(const Rounding& rounding, std::span<const std::int32_t> sums, Byte* output) {
  const AnyRounding any(rounding);
  for (std::size_t i = 0; i < sums.size(); i += lanes)
    any.store(&sums[i], 0, std::min(lanes, sums.size() - i), output + i);
}

void sum_pixels(const Byte* input, std::size_t pixels, std::size_t channels, std::int32_t* sums) {
  constexpr std::size_t at_once = 64;  // They stay in the cache while the channels go by.
  for (std::size_t first = 0; first < pixels; first += at_once) {
    const std::size_t end = std::min(first + at_once, pixels);
    for (std::size_t c = 0; c < channels; c += lanes) {
      Sums sum = hn::LoadU(tag, sums + c);
#pragma GCC unroll 4
      for (std::size_t pixel = first; pixel < end; ++pixel)
        sum += load_bytes(input + (pixel * channels) + c);
      hn::StoreU(sum, tag, sums + c);
    }
  }
}

void look_up(const Byte* table, const Byte* from, std::size_t count, Byte* to) {
  look_up_bytes(table, 0, from, count, to);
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

template <class Values>
const Simd& functions_for() {
  constexpr std::size_t pixel_step = 24;
  constexpr bool as_stored = Values::zero == stored_zero;
  static const Simd table{hwy::TargetName(HWY_TARGET),
                          lanes,
                          Values::bytes,
                          block_vectors,
                          pixel_step,
                          Values::zero,
                          as_stored ? 1 : 0.75,
                          functions_for<NonNegativeValues>,
                          convolve<Values>,
                          depthwise,
#if HWY_TARGET == HWY_SCALAR
                          nullptr,
#else
                          filter_stacked<Values>,
#endif
#if HWY_TARGET >= HWY_AVX3 && HWY_TARGET != HWY_SCALAR
                          filter_winograd,
#else
                          nullptr,
#endif
                          sum_pixels,
                          max_pool,
                          combine,
                          round_sums,
                          look_up,
                          as_stored ? widen : flip,
                          flip};
  return table;
}

const Simd& functions() { return functions_for<AnyValues>(); }

}  // namespace
}  // namespace kerngauge::dpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kerngauge::dpu {

HWY_EXPORT(functions);

const Simd& simd() { return HWY_DYNAMIC_DISPATCH(functions)(); }

}  // namespace kerngauge::dpu
#endif
