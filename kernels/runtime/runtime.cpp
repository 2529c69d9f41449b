#include "kernels/runtime/runtime.hpp"

#include <atomic>
#include <random>

namespace kerngauge::runtime {
namespace {

constexpr std::size_t pattern_period = 251;

}  // namespace

Steps Call::steps(std::span<Runtime::Output> output) const {
  const auto self = std::make_shared<Call>(*this);
  return {.launch =
              [self] {
                self->around.pause();
                self->around.hold_up();
                self->once();
              },
          .download = [self, output] { output[0] = self->around.effect(); },
          .time_on_host =
              [self](std::size_t calls) {
                double seconds = 0;
                for (std::size_t burst = 0; calls > 0; calls -= burst) {
                  burst = std::min(calls, self->around.burst);
                  self->around.pause();
                  seconds += self->repeated(burst);
                }
                return seconds;
              }};
}

void fill_with_pattern(std::span<std::byte> bytes) {
  for (std::size_t first = 0; first < bytes.size(); first += pattern_period) {
    const std::size_t count = std::min(pattern_period, bytes.size() - first);
    for (std::size_t i = 0; i < count; ++i) bytes[first + i] = static_cast<std::byte>(i);
  }
}

std::size_t take_pattern(std::span<std::byte> bytes) {
  std::size_t right = 0;
  for (std::size_t first = 0; first < bytes.size(); first += pattern_period) {
    const std::size_t count = std::min(pattern_period, bytes.size() - first);
    for (std::size_t i = 0; i < count; ++i)
      right += bytes[first + i] == static_cast<std::byte>(i) ? 1U : 0U;
  }
  std::ranges::fill(bytes, std::byte{poison});
  return right;
}

// It starts at random, so that not even a cache which could not be turned off has seen it.
std::uint32_t next_salt() {
  constexpr std::uint32_t least = 1'000'000'000;
  static std::atomic<std::uint32_t> next = least + (std::random_device()() % least);
  return next++;
}

}  // namespace kerngauge::runtime
