#include <benchmark/benchmark.h>

#include <string>

#include "words.hpp"

static std::string sample() {
  std::string text;
  for (int i = 0; i < 100; ++i) text += "the quick brown fox jumps over the lazy dog\n";
  return text;
}

static void words(benchmark::State& state) {
  const std::string text = sample();
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(count_words(text.c_str()));
}
BENCHMARK(words);

static void lines(benchmark::State& state) {
  const std::string text = sample();
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(count_lines(text.c_str()));
}
BENCHMARK(lines);
