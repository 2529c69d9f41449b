#include "kernels/peak/cpu_simd.hpp"

#include <hwy/cache_control.h>

#include <array>
#include <atomic>

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/peak/cpu_simd.cpp"
#include <hwy/foreach_target.h>
// It must come second.
#include <hwy/highway.h>

#include "devices/cpu/dot_product-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kerngauge::peak::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
constexpr std::size_t lanes = hn::MaxLanes(Tag<T>());

/// A vector of what the function gives for the slots of the words from `first` on.
template <class T, class OfSlot>
HWY_INLINE Vector<T> of_slots(std::size_t first, OfSlot of_slot) {
  std::array<T, lanes<T>> values{};
  for (std::size_t k = 0; k < lanes<T>; ++k) {
    values[k] = static_cast<T>(of_slot(static_cast<Word>((first + k) % period)));
  }
  return hn::LoadU(Tag<T>(), values.data());
}

template <class T, std::size_t count>
HWY_INLINE Vector<T> sum_of(const std::array<Vector<T>, count>& values) {
  Vector<T> sum = values[0];
#pragma GCC unroll 12
  for (std::size_t chain = 1; chain < count; ++chain) sum = sum + values[chain];
  return sum;
}

template <class T>
HWY_INLINE void store_words(Vector<T> vector, Word* words) {
  std::array<T, lanes<T>> values{};
  hn::StoreU(vector, Tag<T>(), values.data());
  for (std::size_t k = 0; k < lanes<T>; ++k) words[k] = static_cast<Word>(values[k]);
}

template <class T, Word multiplier, Word increment>
void multiply_add(Word* words, std::size_t first) {
  const Tag<T> tag;
  const auto a = hn::Set(tag, at_run_time<T>(multiplier));
  const auto b = hn::Set(tag, at_run_time<T>(increment));
  for (std::size_t at = first; at < first + words_per_task; at += lanes<T>) {
    const auto slots = of_slots<T>(at, std::identity{});
    std::array<Vector<T>, chains> x{};
#pragma GCC unroll 12
    for (Word chain = 0; chain < chains; ++chain) x[chain] = slots + hn::Set(tag, T(chain));
#pragma GCC unroll 2
    for (Word step = 0; step < steps; ++step) {
#pragma GCC unroll 12
      for (Word chain = 0; chain < chains; ++chain) {
        if constexpr (std::is_integral_v<T>) {
          x[chain] = (x[chain] * a) + b;
        } else {
          x[chain] = hn::MulAdd(x[chain], a, b);
        }
      }
    }
    store_words<T>(sum_of<T>(x), words + at);
  }
}

// Like a matrix product, the int8 loop keeps weights and reads activations that were laid out for
// the instruction beforehand. Four bytes make `parts` operands.
using Sum = std::int32_t;
constexpr Word parts = cpu::HWY_NAMESPACE::value_bytes;
// A chain takes two registers, for its sum and its weights, and none may spill.
constexpr Word at_once = cpu::HWY_NAMESPACE::many_registers ? chains : chains / 2;

template <class Byte>
constexpr Word part_of(Word bytes, Word part) {
  constexpr Word values = 4 / parts;
  constexpr Word mask = ~Word{0} >> (32 - (8 * parts));
  Word operand = 0;
  for (Word k = 0; k < values; ++k) {
    const auto value = static_cast<Byte>(bytes >> (8 * ((part * values) + k)));
    operand |= (static_cast<Word>(value) & mask) << (8 * parts * k);
  }
  return operand;
}

HWY_INLINE Vector<Sum> sum_of_products(const std::array<Sum, steps>& packed_activations,
                                       const std::array<Vector<Sum>, at_once>& held) {
  std::array<Vector<Sum>, at_once> sums;
#pragma GCC unroll 12
  for (Vector<Sum>& sum : sums) sum = hn::Zero(Tag<Sum>());  // On Neon, `{}` would not do it.
#pragma GCC unroll 4
  for (const Sum packed : packed_activations) {
    const auto activation = hn::Set(Tag<Sum>(), packed);
#pragma GCC unroll 12
    for (Word chain = 0; chain < at_once; ++chain) {
      sums[chain] = cpu::HWY_NAMESPACE::add_products(sums[chain], activation, held[chain]);
    }
  }
  return sum_of<Sum>(sums);
}

void dot_products(Word* words, std::size_t first) {
  static const auto packed_activations = [] {
    std::array<std::array<Sum, steps>, parts> table{};
    for (Word part = 0; part < parts; ++part) {
      for (Word step = 0; step < steps; ++step) {
        table[part][step] = static_cast<Sum>(part_of<std::uint8_t>(activations(step), part));
      }
    }
    return table;
  }();
  for (std::size_t at = first; at < first + words_per_task; at += lanes<Sum>) {
    Vector<Sum> total = hn::Zero(Tag<Sum>());
    for (Word part = 0; part < parts; ++part) {
      for (Word from = 0; from < chains; from += at_once) {
        std::array<Vector<Sum>, at_once> held{};
        for (Word chain = 0; chain < at_once; ++chain) {
          held[chain] = of_slots<Sum>(at, [&](Word slot) {
            return part_of<std::int8_t>(weights(slot, from + chain), part);
          });
        }
        total = total + sum_of_products(packed_activations[part], held);
      }
    }
    store_words<Sum>(total, words + at);
  }
}

ArithmeticTask task_for(What what) {
  if (what == What::f32) return multiply_add<float, 1, 1>;
  if (what == What::f64) return multiply_add<double, 1, 1>;
  if (what == What::i32) return multiply_add<Word, lcg_multiplier, lcg_increment>;
  return dot_products;
}

void copy_words(const Word* from, Word* to, std::size_t count) {
  const Tag<Word> tag;
  for (std::size_t i = 0; i < count; i += lanes<Word>)
    hn::Stream(hn::Load(tag, from + i), tag, to + i);
  hwy::FlushStream();
}

void add_words(const Word* one, const Word* other, Word* sums, std::size_t count,
               std::size_t repeats) {
  const Tag<Word> tag;
  const auto sum_at = [&](std::size_t i)
                          HWY_ATTR { return hn::Load(tag, one + i) + hn::Load(tag, other + i); };
  if (repeats == 1) {
    for (std::size_t i = 0; i < count; i += lanes<Word>) hn::Stream(sum_at(i), tag, sums + i);
    hwy::FlushStream();
    return;
  }
  for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
    for (std::size_t first = 0; first < count; first += words_per_task) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < words_per_task; i += lanes<Word>)
        hn::Store(sum_at(first + i), tag, sums + first + i);
    }
    std::atomic_signal_fence(std::memory_order_seq_cst);  // Or one repeat might do for all.
  }
}

}  // namespace
}  // namespace kerngauge::peak::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kerngauge::peak {

HWY_EXPORT(task_for);
HWY_EXPORT(copy_words);
HWY_EXPORT(add_words);

ArithmeticTask arithmetic_task(What what) { return HWY_DYNAMIC_DISPATCH(task_for)(what); }

void stream_copy(const Word* from, Word* to, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(copy_words)(from, to, count);
}

void add_arrays(const Word* one, const Word* other, Word* sums, std::size_t count,
                std::size_t repeats) {
  HWY_DYNAMIC_DISPATCH(add_words)(one, other, sums, count, repeats);
}

}  // namespace kerngauge::peak
#endif
