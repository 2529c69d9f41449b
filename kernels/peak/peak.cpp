#include "kernels/peak/peak.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace kerngauge::peak {
namespace {

constexpr std::array names{"f16",         "f32",      "f64",    "i32",         "i8",
                           "copy",        "triad",    "l1",     "l2",          "l3",
                           "upload",      "download", "launch", "tensor_tf32", "tensor_f16",
                           "tensor_bf16", "tensor_i8"};

/// n steps of x * a + b are x * a^n + b (1 + a + ... + a^(n-1)).
Word affine_answer(Word slot, Word multiplier, Word increment) {
  Word power = 1, series = 0;
  for (Word step = 0; step < steps; ++step) {
    series += power;
    power *= multiplier;
  }
  const Word starts = (chains * slot) + (chains * (chains - 1) / 2);
  return (starts * power) + (chains * increment * series);
}

/// For each of the four bytes, the sum of products is the product of the sums.
Word dot_product_answer(Word slot) {
  std::int64_t total = 0;
  for (Word shift = 0; shift < 32; shift += 8) {
    std::int64_t activation_sum = 0, weight_sum = 0;
    for (Word step = 0; step < steps; ++step)
      activation_sum += (activations(step) >> shift) & 0xFFU;
    for (Word chain = 0; chain < chains; ++chain) {
      weight_sum += static_cast<std::int8_t>(weights(slot, chain) >> shift);
    }
    total += activation_sum * weight_sum;
  }
  return static_cast<Word>(total);
}

Word answer(What what, Word slot) {
  if (what <= What::f64) return affine_answer(slot, 1, 1);
  if (what == What::i32) return affine_answer(slot, lcg_multiplier, lcg_increment);
  if (is_tensor(what)) return tensor_products * tensor_factor(slot);
  return what == What::i8 ? dot_product_answer(slot) : pattern(slot);
}

std::string tensor_obstacle(const Device& device) {
  const int generation = cuda_generation(device);
  if (generation < 8) return "the tensor ceilings need CUDA and compute capability 8.0 or later";
  // Older instructions run there too, but a library would pass a ceiling made of them.
  if (generation == 10 || generation == 11)
    return device.name + " needs tcgen05 for its tensor cores' rate, which kerngauge does not use";
  return "";
}

}  // namespace

What what_named(const std::string& name) {
  return static_cast<What>(std::ranges::find(names, name) - names.begin());
}

Cost cost_of(What what, std::size_t words, std::size_t repeats) {
  Cost cost{.ceiling = names.at(static_cast<std::size_t>(what))};
  const auto count = static_cast<double>(words * repeats);
  if (what <= What::i8) {
    cost.items = cost.operations = count * chains * steps * (what == What::i8 ? 8 : 2);
    cost.unit = what <= What::f64 ? "flop" : "op";
  } else if (is_tensor(what)) {
    cost.items = cost.operations = 2 * count * tensor_products;
    cost.unit = what == What::tensor_i8 ? "op" : "flop";
  } else if (what == What::launch) {
    cost.items = cost.operations = 1;
    cost.unit = "launches";
  } else {
    const int arrays = what == What::copy ? 2 : 1;
    cost.bytes = count * sizeof(Word) * (is_triad(what) ? 3 : arrays);
  }
  return cost;
}

int cuda_generation(const Device& device) {
  const auto capability = device.facts.find("compute_capability");
  return capability == device.facts.end() ? 0 : std::stoi(capability->second);
}

std::string obstacle(const Peak& problem, const Device& device) {
  if (is_tensor(problem.what)) return tensor_obstacle(device);
  const std::string name = names.at(static_cast<std::size_t>(problem.what));
  if (!is_triad(problem.what) || problem.what == What::triad ||
      std::ranges::count(device.caches, name, &Cache::name) > 0)
    return "";
  return device.name + " has no " + name +
         " that is known to keep data from one launch to the next";
}

Triad triad_for(What what, const Device& device, unsigned threads, std::size_t step,
                std::size_t beyond_caches, double moved) {
  if (what == What::triad) return {round_up(beyond_caches, step), 1};
  const auto cache =
      std::ranges::find(device.caches, names.at(static_cast<std::size_t>(what)), &Cache::name);
  if (cache == device.caches.end()) throw Unavailable(obstacle({what}, device));
  // The least that counts as this level's, since more would be no faster.
  double bytes = cache->bytes_for(threads) / (device.has_arena ? 2 : 4);
  if (cache != device.caches.begin())
    bytes = std::min(bytes, Cache::reach * cache[-1].bytes_for(threads));
  const std::size_t words = round_up(static_cast<std::size_t>(bytes) / (3 * sizeof(Word)), step);
  return {words, divide_up(static_cast<std::size_t>(moved), 3 * sizeof(Word) * words)};
}

std::vector<Expected> reference(const Peak& problem, const Peak::Input& /*input*/,
                                std::span<const std::size_t> indices) {
  std::vector<Expected> expected;
  for (const std::size_t index : indices) {
    expected.emplace_back(answer(problem.what, static_cast<Word>(index % problem.slots())));
  }
  return expected;
}

void summarise(const Job<Peak>& job, std::size_t words, const FetchWords& fetch) {
  const std::size_t slots = job.problem.slots();
  const std::span<Word> least = job.output.first(slots), greatest = job.output.last(slots);
  std::ranges::fill(least, std::numeric_limits<Word>::max());
  std::ranges::fill(greatest, 0);
  const std::size_t piece_length = slots * 4096;
  for (std::size_t first = 0; first < words; first += piece_length) {
    const std::span<const Word> piece = fetch(first, std::min(piece_length, words - first));
    for (std::size_t row = 0; row < piece.size(); row += slots) {
      const std::size_t length = std::min(slots, piece.size() - row);
      for (std::size_t slot = 0; slot < length; ++slot) {
        least[slot] = std::min(least[slot], piece[row + slot]);
        greatest[slot] = std::max(greatest[slot], piece[row + slot]);
      }
    }
  }
}

void fill_with_pattern(std::span<Word> words) {
  for (std::size_t row = 0; row < words.size(); row += period) {
    const auto length = static_cast<Word>(std::min<std::size_t>(period, words.size() - row));
    for (Word slot = 0; slot < length; ++slot) words[row + slot] = pattern(slot);
  }
}

}  // namespace kerngauge::peak
