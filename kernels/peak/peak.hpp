// A device's ceilings. Each variant sizes its work to the device and fills an array of 32-bit
// words. Word i must equal a value that depends only on its slot, i % slots:
//   f16, f32, f64  the sum of `chains` chains, each from slot + chain through `steps` of x * 1 + 1
//   i32            the same, through x * lcg_multiplier + lcg_increment
//   i8             the sum over chains and steps of dot4(activations(step), weights(slot, chain))
//   tensor_...     the sum of `tensor_products` products of tensor_factor(slot) and 1
//   triad, l1...   pattern(slot), as the sum of a word of each of two other arrays
//   the others     pattern(slot), which is copied or stored
// The multipliers reach the kernels at run time, so that no compiler can shorten a chain.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <variant>
#include <vector>

#include "devices/expected.hpp"
#include "devices/variant.hpp"

namespace kerngauge::peak {

enum class What : std::uint8_t {
  f16,
  f32,
  f64,
  i32,
  i8,
  copy,
  triad,
  l1,
  l2,
  l3,
  upload,
  download,
  launch,
  tensor_tf32,
  tensor_f16,
  tensor_bf16,
  tensor_i8
};

/// Whether it adds two arrays into a third, in memory or in a cache.
constexpr bool is_triad(What what) { return what >= What::triad && what <= What::l3; }
constexpr bool is_tensor(What what) { return what >= What::tensor_tf32; }
using Word = std::uint32_t;

inline constexpr Word period = 1021;  // A prime, so that a copy to the wrong offset shows.
inline constexpr Word chains = 12;    // Enough to hide latency, and they fit 16 registers.
inline constexpr Word steps = 1000;   // period + chains + steps stays exact in fp16.
inline constexpr Word lcg_multiplier = 1664525;
inline constexpr Word lcg_increment = 1013904223;
inline constexpr Word activation_stride = 0x9E3779B1;
inline constexpr Word weight_stride = 0x85EBCA6B;
inline constexpr Word tensor_products = Word{1} << 22U;

/// Four unsigned bytes.
constexpr Word activations(Word step) { return (step + 1) * activation_stride; }
/// Four signed bytes.
constexpr Word weights(Word slot, Word chain) {
  return ((slot * chains) + chain + 1) * weight_stride;
}
constexpr Word pattern(Word slot) { return (slot + 1) * weight_stride; }
/// Each type holds it exactly.
constexpr Word tensor_factor(Word slot) { return 1 + (slot % 127); }

struct Peak {
  using Input = std::monostate;
  using Output = Word;
  What what;

  [[nodiscard]] std::size_t slots() const { return what == What::launch ? 1 : period; }
  /// The least word of each slot, then the greatest: both are right only if every word is.
  [[nodiscard]] std::size_t outputs() const { return 2 * slots(); }
};

What what_named(const std::string& name);

/// Of a variant that fills that many words, so many times.
Cost cost_of(What what, std::size_t words, std::size_t repeats = 1);

/// The major number of its compute capability, or 0 unless it is a CUDA device.
int cuda_generation(const Device& device);

/// Why the device cannot measure it, or nothing.
std::string obstacle(const Peak& problem, const Device& device);

struct Triad {
  std::size_t words;  ///< In each array. `step` divides it.
  std::size_t repeats;
};
/// `beyond_caches` is the words for memory itself, and `moved` the bytes that a launch is to move.
Triad triad_for(What what, const Device& device, unsigned threads, std::size_t step,
                std::size_t beyond_caches, double moved);

std::vector<Expected> reference(const Peak& problem, const Peak::Input& input,
                                std::span<const std::size_t> indices);

/// Gives `count` words from `first` on, in host memory.
using FetchWords = std::function<std::span<const Word>(std::size_t first, std::size_t count)>;

/// Fills the job's output from all of a variant's words, a piece at a time.
void summarise(const Job<Peak>& job, std::size_t words, const FetchWords& fetch);

void fill_with_pattern(std::span<Word> words);

}  // namespace kerngauge::peak
