// What the calls to a driver cost. A case's one output is a count that shows that its call had its
// effect: the bytes that arrived, the kernels that ran in order, or just 1.
#pragma once

#include <cstdint>

#include "devices/variant.hpp"

namespace kerngauge::runtime {

struct Runtime {
  struct Input {};
  using Output = std::uint64_t;

  std::string what;
  std::size_t bytes = 0;  ///< 0 for a call that has no size.

  [[nodiscard]] static std::size_t outputs() { return 1; }
};

/// A call that OpenCL has nothing like.
struct CudaRuntime : Runtime {};

/// The kernels in a chain, and in a graph.
inline constexpr std::uint32_t chain_length = 64;
/// The turns of a loop that keeps a GPU busy for some hundreds of microseconds.
inline constexpr std::uint32_t dawdling = 100000;

/// What goes with a call, and is not timed.
struct Around {
  /// Gives the count, and undoes the effect, so that the next call must have it anew.
  std::function<Runtime::Output()> effect;
  /// Comes before each burst of calls.
  Action pause = [] {};
  std::size_t burst = SIZE_MAX;
  /// Comes before a call that will be checked. It enqueues slow work, so that a wait must wait.
  Action hold_up = [] {};
};

/// Steps that are timed on the host, in a loop with nothing in it but the call.
struct Call {
  Call(const auto& call, Around given)
      : around(std::move(given)), once(call), repeated([call](std::size_t times) {
          const auto start = std::chrono::steady_clock::now();
          for (std::size_t i = 0; i < times; ++i) call();
          return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        }) {}

  [[nodiscard]] Steps steps(std::span<Runtime::Output> output) const;

  Around around;
  Action once;
  std::function<double(std::size_t)> repeated;
};

/// A back end's calls by their `what`.
template <class Queue>
using Calls = std::map<std::string, std::function<Call(Queue&, std::size_t bytes)>>;

/// For what a call makes. The next call first releases it, so that a call is one of each.
template <class T>
std::shared_ptr<T> place_for() {
  return std::make_shared<T>();
}

/// No byte of it is poison, and it does not repeat at any power of two.
void fill_with_pattern(std::span<std::byte> bytes);
/// Counts the bytes that have the pattern, and poisons them all.
std::size_t take_pattern(std::span<std::byte> bytes);

/// A number of ten digits that no earlier call in this process gave.
std::uint32_t next_salt();

}  // namespace kerngauge::runtime
