// An ordinary Google Benchmark program with twelve small cases, to try the gate on.
//   SLOW_CASE=sort SLOW_PERCENT=10   makes one case really do that much more work
//   -DUNRELATED_BYTES=N              adds code that never runs, which moves the rest
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

namespace {

#ifdef UNRELATED_BYTES
[[gnu::used]] void unrelated() { asm volatile(".skip %c0" : : "i"(UNRELATED_BYTES)); }
#endif

using Numbers = std::vector<unsigned>;

Numbers seeded(std::size_t count) {
  std::mt19937 random(count);
  Numbers numbers(count);
  std::ranges::generate(numbers, [&] { return static_cast<unsigned>(random()); });
  return numbers;
}

int extra_percent(const std::string& name) {
  const char* const slow = std::getenv("SLOW_CASE");
  const char* const percent = std::getenv("SLOW_PERCENT");
  return slow != nullptr && percent != nullptr && name == slow ? std::stoi(percent) : 0;
}

/// An iteration does the work ten times, and once more whenever the extra percents add up to ten.
template <class Work>
void add(const char* name, std::size_t count, Work work) {
  benchmark::RegisterBenchmark(name, [=](benchmark::State& state) {
    const Numbers input = seeded(count);
    Numbers scratch = input;
    const int percent = 100 + extra_percent(name);
    int owed = 0;
    for ([[maybe_unused]] auto iteration : state) {
      for (owed += percent; owed >= 10; owed -= 10) {
        auto result = work(input, scratch);
        benchmark::DoNotOptimize(result);
        benchmark::ClobberMemory();
      }
    }
  });
}

void add_arithmetic() {
  add("sum", 4096,
      [](const Numbers& in, Numbers&) { return std::accumulate(in.begin(), in.end(), 0U); });
  add("roots", 1024, [](const Numbers& in, Numbers&) {
    double sum = 0;
    for (const unsigned value : in) sum += std::sqrt(value);
    return sum;
  });
  add("logarithms", 1024, [](const Numbers& in, Numbers&) {
    double sum = 0;
    for (const unsigned value : in) sum += std::log1p(value);
    return sum;
  });
  add("hash", 4096, [](const Numbers& in, Numbers&) {
    unsigned hash = 0;
    for (const unsigned value : in) hash = (hash ^ value) * 16777619U;
    return hash;
  });
  add("gcd", 256, [](const Numbers& in, Numbers&) {
    unsigned sum = 0;
    for (const unsigned value : in) sum += std::gcd(value, 720720U);
    return sum;
  });
  add("matrix", 1024, [](const Numbers& in, Numbers& out) {
    constexpr std::size_t side = 32;
    for (std::size_t cell = 0; cell < in.size(); ++cell) {
      unsigned sum = 0;
      for (std::size_t k = 0; k < side; ++k)
        sum += in[(cell / side * side) + k] * in[(k * side) + (cell % side)];
      out[cell] = sum;
    }
    return out[0];
  });
}

void add_containers() {
  add("copy", 32768, [](const Numbers& in, Numbers& out) { return (out = in)[0]; });
  add("sort", 512, [](const Numbers& in, Numbers& out) {
    std::ranges::sort(out = in);
    return out[0];
  });
  add("histogram", 8192, [](const Numbers& in, Numbers& out) {
    for (const unsigned value : in) ++out[value % 256];
    return out[0];
  });
  add("map", 256, [](const Numbers& in, Numbers&) {
    std::map<unsigned, int> counts;
    for (const unsigned value : in) ++counts[value];
    return counts.size();
  });
  add("hash_map", 256, [](const Numbers& in, Numbers&) {
    std::unordered_map<unsigned, int> counts;
    for (const unsigned value : in) ++counts[value];
    return counts.size();
  });
  add("text", 256, [](const Numbers& in, Numbers&) {
    std::string text;
    for (const unsigned value : in) text += std::to_string(value);
    return text.size();
  });
}

}  // namespace

int main(int argc, char** argv) {
  add_arithmetic();
  add_containers();
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
