// `tuned` and `fused` on the processor.
#include <hwy/cache_control.h>

#include <algorithm>
#include <array>

#include "devices/cpu/queue.hpp"
#include "kernels/multiply/multiply.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/multiply/cpu.cpp"
#include <hwy/foreach_target.h>
// It must come second.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kerngauge::multiply::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Bytes are multiplied in 16-bit lanes, two to a lane.
template <class T>
using Lane = std::conditional_t<sizeof(T) == 1, U16, T>;
template <class T>
using Tag = hn::ScalableTag<Lane<T>>;
template <class T>
using Vector = hn::Vec<Tag<T>>;

template <class T>
HWY_INLINE Vector<T> product_of(Vector<T> a, Vector<T> b) {
  const Tag<T> tag;
  if constexpr (std::is_same_v<T, U8>) {
    return hn::Min(a * b, hn::Set(tag, 0xFF));
  } else if constexpr (std::is_same_v<T, U16>) {
    return hn::IfThenElse(hn::MulHigh(a, b) == hn::Zero(tag), a * b, hn::Set(tag, 0xFFFF));
  } else {
    return a * b;
  }
}

/// Enough independent products to hide a multiply's latency.
constexpr std::size_t chains = 8;
template <class T>
constexpr std::size_t vectors_in_block = chains * sizeof(T) / sizeof(Lane<T>);
template <class T>
constexpr std::size_t block_length = chains * hn::MaxLanes(Tag<T>());

template <class T>
HWY_INLINE std::array<Vector<T>, chains> load_block(const T* pixels) {
  const Tag<T> tag;
  std::array<Vector<T>, chains> values;
#pragma GCC unroll 8
  for (std::size_t v = 0; v < vectors_in_block<T>; ++v) {
    values[v] = hn::LoadU(tag, reinterpret_cast<const Lane<T>*>(pixels) + (v * hn::Lanes(tag)));
    if constexpr (sizeof(T) == 1) {
      values[v + (chains / 2)] = hn::ShiftRight<8>(values[v]);
      values[v] = values[v] & hn::Set(tag, 0xFF);
    }
  }
  return values;
}

template <class T, bool streaming>
HWY_INLINE void multiply_block(const T* first, const T* factor, T* product, unsigned repeats) {
  const Tag<T> tag;
  auto values = load_block(first);
  const auto factors = load_block(factor);
  for (unsigned repeat = 0; repeat < repeats; ++repeat) {
#pragma GCC unroll 8
    for (std::size_t v = 0; v < chains; ++v) values[v] = product_of<T>(values[v], factors[v]);
  }
#pragma GCC unroll 8
  for (std::size_t v = 0; v < vectors_in_block<T>; ++v) {
    if constexpr (sizeof(T) == 1)
      values[v] = values[v] | hn::ShiftLeft<8>(values[v + (chains / 2)]);
    Lane<T>* const to = reinterpret_cast<Lane<T>*>(product) + (v * hn::Lanes(tag));
    if constexpr (streaming) {
      hn::Stream(values[v], tag, to);
    } else {
      hn::StoreU(values[v], tag, to);
    }
  }
}

template <class T>
void multiply_span(const T* first, const T* factor, std::span<T> product, unsigned repeats,
                   bool streaming) {
  constexpr std::size_t block = block_length<T>;
  std::size_t at = 0;
  for (; at + block <= product.size(); at += block) {
    if (streaming) {
      multiply_block<T, true>(first + at, factor + at, &product[at], repeats);
    } else {
      multiply_block<T, false>(first + at, factor + at, &product[at], repeats);
    }
  }
  if (streaming) hwy::FlushStream();
  if (const std::size_t rest = product.size() - at; rest > 0) {
    HWY_ALIGN std::array<T, block> values{}, factors{};
    std::copy_n(first + at, rest, values.begin());
    std::copy_n(factor + at, rest, factors.begin());
    multiply_block<T, false>(values.data(), factors.data(), values.data(), repeats);
    std::copy_n(values.begin(), rest, &product[at]);
  }
}

auto span_kernels() {
  return std::tuple(&multiply_span<U8>, &multiply_span<U16>, &multiply_span<float>);
}

}  // namespace
}  // namespace kerngauge::multiply::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "devices/cpu/processor.hpp"

namespace kerngauge::multiply {
namespace {

HWY_EXPORT(span_kernels);

template <class P>
Steps ours(Job<P> job, cpu::Queue& queue) {
  using T = typename P::Output;
  const auto kernel = std::get<void (*)(const T*, const T*, std::span<T>, unsigned, bool)>(
      HWY_DYNAMIC_DISPATCH(span_kernels)());
  const std::size_t pixels = job.output.size();
  // A page's multiple keeps each thread's part as aligned as the whole.
  const std::size_t part = round_up(divide_up(pixels, queue.threads()), 4096);
  const bool streaming = cpu::outgrows_caches(3 * job.output.size_bytes());
  const Action launch = [=, &queue] {
    queue.for_each_thread([&](std::size_t thread) {
      const std::size_t at = std::min(thread * part, pixels);
      kernel(job.input.first.data() + at, job.input.factor.data() + at,
             job.output.subspan(at, std::min(part, pixels - at)), job.problem.repeats, streaming);
    });
  };
  return counting_repeats({.launch = launch}, job.problem);
}

const bool added =
    add_variant("tuned", ours<Multiply<U8>>, ours<Multiply<U16>>, ours<Multiply<float>>) &&
    add_variant("fused", ours<Fused<U8>>, ours<Fused<U16>>, ours<Fused<float>>);

}  // namespace
}  // namespace kerngauge::multiply
#endif
