// The processor: a oneTBB arena, timed by the host's clock.
#pragma once

#include <cstdint>
#include <cstring>

#include "devices/variant.hpp"

namespace kerngauge::cpu {

/// An array that steps share. It is aligned for any vector.
template <class T>
using Buffer = std::shared_ptr<T[]>;

class Queue final : public kerngauge::Queue {
 public:
  static constexpr const char* backend = "cpu";

  explicit Queue(unsigned threads);
  ~Queue() override;

  template <class T>
  static Buffer<T> allocate(std::size_t count) {
    return std::reinterpret_pointer_cast<T[]>(allocate_bytes(count * sizeof(T)));
  }

  /// Calls `body` with each index below `count`, on the arena's threads.
  static void for_each(std::size_t count, const std::function<void(std::size_t)>& body);
  /// Calls `body` once for each thread of the arena, giving each thread one call if it can.
  void for_each_thread(const std::function<void(std::size_t)>& body) const;
  [[nodiscard]] static std::size_t index() { return 0; }
  [[nodiscard]] unsigned threads() const { return threads_; }

  void run(const Action& action) override;
  double time(const Action& action) override;
  void finish() override {}
  void flush_caches() override;

 private:
  static Buffer<std::uint8_t> allocate_bytes(std::size_t bytes);

  struct Arena;  // Keeps oneTBB's headers out of the kernels, which are compiled for each target.
  unsigned threads_;
  std::unique_ptr<Arena> arena_;
  Buffer<std::uint64_t> eviction_buffer_;
};

}  // namespace kerngauge::cpu
