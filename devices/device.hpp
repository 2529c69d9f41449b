// A device, the queue that drives it, and the back end that finds it.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "support/errors.hpp"

namespace kerngauge {

/// Every binary that uses these headers carries this, and a plugin whose number differs is refused
/// before any of its code runs. Raise it when a layout or a virtual table here changes.
[[gnu::used]] inline constexpr char interface_mark[] = "kerngauge plugin interface 3.";

/// Fresh outputs are filled with this byte. It is a NaN in every floating-point type.
inline constexpr unsigned char poison = 0xFF;
/// What queues fill new memory with. It is `poison`, except while integers that equal that are
/// checked again.
std::atomic<unsigned char>& poison_in_use();

/// The `location`s that are not on a PCI bus.
inline constexpr const char* processor_location = "processor";
inline constexpr const char* board_location = "board";

struct Cache {
  std::string name;  ///< That of the `peak` which measures it: "l1", "l2" or "l3".
  double bytes = 0;
  unsigned count = 1;  ///< Of such caches, each for some of a processor's cores.

  /// Data of up to so many times a cache's size may find much of itself there.
  static constexpr double reach = 2;

  /// What an arena of so many threads can fill.
  [[nodiscard]] double bytes_for(unsigned threads) const {
    return bytes * std::min(threads, count);
  }

  static void fields(auto& self, auto visit) {
    visit("name", self.name);
    visit("bytes", self.bytes);
    visit("count", self.count);
  }
};

struct Device {
  std::string name;  ///< As in a case's name: "cpu", "cuda:0".
  std::string model;
  std::string hardware;  ///< What else must match for times to be comparable: cores and caches.
  /// The hardware that sensors watch, such as "0000:3b:00.0". Several devices may share it.
  std::string location;
  bool is_gpu = false;
  /// Whether `threads` is one variant on N threads. Otherwise it is N copies with a queue each.
  bool has_arena = false;
  double memory = 0, largest_buffer = 0;  ///< In bytes.
  int multiprocessors = 1;                ///< Or OpenCL's compute units.
  std::vector<Cache>
      caches;  ///< Those that keep data from one launch to the next, the nearest first.
  std::map<std::string, std::string> lacks;  ///< For each `peak` that it cannot run, why not.
  std::map<std::string, std::string> facts;  ///< Driver, instruction set and the like.

  static void fields(auto& self, auto visit) {
    visit("name", self.name);
    visit("model", self.model);
    visit("hardware", self.hardware);
    visit("location", self.location);
    visit("is_gpu", self.is_gpu);
    visit("has_arena", self.has_arena);
    visit("memory", self.memory);
    visit("largest_buffer", self.largest_buffer);
    visit("multiprocessors", self.multiprocessors);
    visit("caches", self.caches);
    visit("lacks", self.lacks);
    visit("facts", self.facts);
  }
};

using Action = std::function<void()>;

inline double wall_seconds(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// For each kernel's name, its "registers", "spill_bytes" and "shared_bytes".
using KernelResources = std::map<std::string, std::map<std::string, double>>;

/// An arena or a stream. It owns the clock and the wait. Work is enqueued from inside an action.
class Queue {
 public:
  Queue() = default;
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  virtual ~Queue() = default;

  /// Calls the action, on any thread, and waits for what it enqueued.
  virtual void run(const Action& action) = 0;
  /// The same, giving the seconds between its start and its end on the device's clock.
  virtual double time(const Action& action) = 0;
  /// The same, under a name that the device's profiler shows.
  virtual void run_in_range(const std::string& /*name*/, const Action& action) { run(action); }
  /// Waits, from inside an action.
  virtual void finish() = 0;
  /// Evicts the device's caches before the next work on this queue, which it need not wait for.
  virtual void flush_caches() = 0;
  /// Of the kernels launched so far, where the driver tells.
  [[nodiscard]] virtual KernelResources kernel_resources() const { return {}; }
  /// How the build may have cost those kernels speed on this device. Empty if it cannot have.
  [[nodiscard]] virtual std::string build_caveat() const { return ""; }
};

struct Backend {
  std::string name;
  /// In the order of their indices. Throws Unavailable, with what to install, if there are none.
  std::function<std::vector<Device>()> devices;
  /// Starts the driver if need be. `threads` sizes an arena.
  std::function<std::unique_ptr<Queue>(std::size_t index, unsigned threads)> open;
  /// Environment variables that stop drivers from reusing compiled kernels.
  std::map<std::string, std::string> uncached_environment;
};

/// Returns true, to initialise a constant in the back end's module.
bool add_backend(Backend backend);
/// Null unless its module is loaded.
const Backend* find_backend(const std::string& name);

/// That of a back end's own queue.
template <class BackendQueue>
Device device_of(const BackendQueue& queue) {
  return find_backend(BackendQueue::backend)->devices().at(queue.index());
}

/// Results record the version of each library that a module has added. Returns true.
bool add_library(const std::string& name, std::function<std::string()> version);
std::map<std::string, std::string> library_versions();

constexpr std::size_t divide_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step;
}
constexpr std::size_t round_up(std::size_t value, std::size_t step) {
  return divide_up(value, step) * step;
}

}  // namespace kerngauge
