#include "kernels/dpu/runner/packing.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "devices/device.hpp"

namespace kerngauge::dpu {
namespace {

/// Full blocks, unless that leaves one vector alone, which makes poor use of each value loaded.
std::vector<Block> divide_channels(const Weights& weights, std::size_t lanes,
                                   std::size_t block_vectors) {
  const std::size_t vectors = divide_up(weights.channels, lanes);
  const std::size_t used = std::min(lanes, weights.channels);
  std::vector<Block> blocks(divide_up(vectors, block_vectors), {.lanes = used});
  for (std::size_t v = 0; v < vectors; ++v) {
    Block& block =
        blocks[vectors % block_vectors == 1 ? v * blocks.size() / vectors : v / block_vectors];
    block.channels.at(block.vectors++) =
        weights.first_channel + std::min(v * lanes, weights.channels - used);
  }
  return blocks;
}

/// Puts the values into every `stride`th word. Gives their sum.
template <class Value>
std::int32_t scatter(std::span<const std::int8_t> values, std::int32_t* words, std::size_t stride) {
  constexpr std::size_t word_bytes = sizeof *words;
  constexpr std::size_t in_word = word_bytes / sizeof(Value);
  std::size_t i = 0;
  for (; i + in_word <= values.size(); i += in_word, words += stride) {
    std::array<Value, in_word> word{};
    std::copy_n(&values[i], in_word, word.begin());
    std::memcpy(words, word.data(), sizeof word);
  }
  if (i < values.size()) {
    std::array<Value, in_word> word{};
    std::copy_n(&values[i], values.size() % in_word, word.begin());
    std::memcpy(words, word.data(), sizeof word);
  }
  return std::accumulate(values.begin(), values.end(), 0);
}

}  // namespace

hwy::AlignedFreeUniquePtr<std::int32_t[]> zeroed_words(std::size_t count) {
  auto words = hwy::AllocateAligned<std::int32_t>(count);
  if (!words) throw std::bad_alloc();
  std::fill_n(words.get(), count, 0);
  return words;
}

void pack(Filter& filter, const Weights& weights, std::span<const std::int32_t> starts,
          std::size_t block_vectors, const Simd& simd) {
  filter.run = divide_up(weights.per_tap * simd.value_bytes, sizeof(std::int32_t));
  filter.blocks = divide_channels(weights, simd.lanes, block_vectors);
  std::size_t words = 0;
  for (Block& block : filter.blocks) {
    block.first_word = words;
    words += block.words = block.vectors * simd.lanes * (1 + (filter.taps.size() * filter.run));
  }
  filter.words = zeroed_words(words);

  constexpr std::array scatters{scatter<std::int8_t>, scatter<std::int16_t>, scatter<std::int32_t>};
  for (const Block& block : filter.blocks) {
    const std::size_t stride = block.vectors * simd.lanes;
    for (std::size_t i = 0; i < block.vectors * block.lanes; ++i) {
      const std::size_t channel = block.channels.at(i / block.lanes) + (i % block.lanes);
      std::int32_t* const column = &filter.words[block.first_word + i];
      std::int64_t sum = 0;
      for (std::size_t tap = 0; tap < filter.taps.size(); ++tap) {
        sum +=
            scatters.at(simd.value_bytes / 2)({weights.at(channel, tap), weights.per_tap},
                                              column + ((1 + (tap * filter.run)) * stride), stride);
      }
      // This may wrap, and the products then wrap it back.
      *column = static_cast<std::int32_t>(starts[channel] - (simd.zero * sum));
    }
  }
}

}  // namespace kerngauge::dpu
