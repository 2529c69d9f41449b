// `peak` on the processor.
#include <algorithm>

#include "devices/cpu/processor.hpp"
#include "devices/cpu/queue.hpp"
#include "devices/host.hpp"
#include "kernels/peak/cpu_simd.hpp"

namespace kerngauge::peak {
namespace {

/// The steps of a kernel that fills an array of `count` words, given its address.
Steps filling(const Job<Peak>& job, std::size_t count, const std::function<void(Word*)>& kernel) {
  const auto words = cpu::Queue::allocate<Word>(count);
  const FetchWords fetch = [words](std::size_t first, std::size_t length) {
    return std::span<const Word>(words.get() + first, length);
  };
  return {.launch = [=] { kernel(words.get()); },
          .download = [=] { summarise(job, count, fetch); },
          .cost = cost_of(job.problem.what, count)};
}

Steps arithmetic(const Job<Peak>& job, const cpu::Queue& queue) {
  // A few milliseconds, beside which waking the threads is nothing.
  const std::size_t tasks = std::size_t{256} * queue.threads();
  const What what = job.problem.what;
  const ArithmeticTask task = what == What::f16 ? f16_task : arithmetic_task(what);
  return filling(job, tasks * words_per_task, [=](Word* words) {
    cpu::Queue::for_each(tasks, [&](std::size_t index) { task(words, index * words_per_task); });
  });
}

constexpr std::size_t mebibyte = std::size_t{1} << 20U, piece = mebibyte / sizeof(Word);

std::size_t pieces_beyond_caches() {
  const std::size_t most = std::min(256 * mebibyte, static_cast<std::size_t>(host_memory() / 8));
  return (std::min(2 * cpu::processor().cache_of_all_cores, most) / mebibyte) + 1;
}

Steps copy(const Job<Peak>& job) {
  const std::size_t pieces = pieces_beyond_caches();
  const auto source = cpu::Queue::allocate<Word>(pieces * piece);
  fill_with_pattern({source.get(), pieces * piece});
  return filling(job, pieces * piece, [=](Word* words) {
    cpu::Queue::for_each(pieces, [&](std::size_t index) {
      stream_copy(source.get() + (index * piece), words + (index * piece), piece);
    });
  });
}

Steps triad(const Job<Peak>& job, const cpu::Queue& queue) {
  const unsigned threads = queue.threads();
  const Triad size =
      triad_for(job.problem.what, device_of(queue), threads, words_per_task * threads,
                pieces_beyond_caches() * piece, 1e8 * threads);
  const auto one = cpu::Queue::allocate<Word>(size.words),
             other = cpu::Queue::allocate<Word>(size.words);
  for (std::size_t i = 0; i < size.words; ++i) {
    other.get()[i] = static_cast<Word>(i);
    one.get()[i] = pattern(static_cast<Word>(i % period)) - static_cast<Word>(i);
  }
  Steps steps = filling(job, size.words, [=, &queue](Word* words) {
    queue.for_each_thread([&, own = size.words / threads](std::size_t thread) {
      add_arrays(one.get() + (thread * own), other.get() + (thread * own), words + (thread * own),
                 own, size.repeats);
    });
  });
  steps.cost = cost_of(job.problem.what, size.words, size.repeats);
  return steps;
}

Steps tuned(Job<Peak> job, cpu::Queue& queue) {
  if (job.problem.what <= What::i8) return arithmetic(job, queue);
  if (job.problem.what == What::copy) return copy(job);
  if (is_triad(job.problem.what)) return triad(job, queue);
  if (job.problem.what != What::launch) throw Unavailable("the processor has no transfers");
  return filling(job, queue.threads(), [&queue](Word* words) {
    queue.for_each_thread([&](std::size_t thread) { words[thread] = pattern(0); });
  });
}

const bool added = add_variant("tuned", tuned);

}  // namespace
}  // namespace kerngauge::peak
