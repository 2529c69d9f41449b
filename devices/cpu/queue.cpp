#include "devices/cpu/queue.hpp"

#include <hwy/aligned_allocator.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <future>

#include "devices/cpu/processor.hpp"

namespace kerngauge::cpu {

struct Queue::Arena {
  explicit Arena(unsigned threads)
      : limit(tbb::global_control::max_allowed_parallelism, threads),
        arena(static_cast<int>(threads)) {}

  tbb::global_control limit;  // Without it, an arena silently gets no more threads than cores.
  tbb::task_arena arena;
};

Queue::Queue(unsigned threads) : threads_(threads), arena_(std::make_unique<Arena>(threads)) {}

Queue::~Queue() = default;

Buffer<std::uint8_t> Queue::allocate_bytes(std::size_t bytes) {
  // Later versions of Highway refuse a size of 0.
  Buffer<std::uint8_t> buffer = hwy::AllocateAligned<std::uint8_t>(std::max<std::size_t>(bytes, 1));
  if (!buffer) throw std::bad_alloc();
  std::memset(buffer.get(), poison_in_use(), bytes);
  return buffer;
}

#ifndef __SANITIZE_THREAD__
void Queue::for_each(std::size_t count, const std::function<void(std::size_t)>& body) {
  tbb::parallel_for(std::size_t{0}, count, body);
}

void Queue::for_each_thread(const std::function<void(std::size_t)>& body) const {
  tbb::parallel_for(std::size_t{0}, std::size_t{threads_}, body, tbb::static_partitioner{});
}

void Queue::run(const Action& action) { arena_->arena.execute(action); }

double Queue::time(const Action& action) {
  return arena_->arena.execute([&] { return wall_seconds(action); });
}
#else
// The sanitizer cannot see how oneTBB's library orders its work, so plain threads stand in for it.
void Queue::for_each(std::size_t count, const std::function<void(std::size_t)>& body) {
  constexpr std::size_t stand_ins = 3;
  std::vector<std::future<void> > shares;
  for (std::size_t first = 0; first < std::min(count, stand_ins); ++first) {
    shares.push_back(std::async(std::launch::async, [&, first] {
      for (std::size_t i = first; i < count; i += stand_ins) body(i);
    }));
  }
  for (std::future<void>& share : shares) share.get();
}
void Queue::for_each_thread(const std::function<void(std::size_t)>& body) const {
  for_each(threads_, body);
}
void Queue::run(const Action& action) { action(); }
double Queue::time(const Action& action) { return wall_seconds(action); }
#endif

void Queue::flush_caches() {
  const std::size_t words = 2 * processor().cache_of_one_core / sizeof(std::uint64_t);
  if (!eviction_buffer_) eviction_buffer_ = allocate<std::uint64_t>(words);
  // Reading leaves no dirty lines, whose write-back the next kernel would pay for.
  const volatile std::uint64_t* const buffer = eviction_buffer_.get();
  run([&] {
    for_each_thread([&](std::size_t /*thread*/) {
      constexpr std::size_t words_in_line = 8;
      for (std::size_t i = 0; i < words; i += words_in_line) static_cast<void>(buffer[i]);
    });
  });
}

}  // namespace kerngauge::cpu
