// A Google Benchmark program whose work is known, for the tests of counts and of sampling.
// The variable MORE adds that many percent to `hash_slowly`, and BY_COLUMNS turns `sum_matrix`.
#include <benchmark/benchmark.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <ctime>
#include <ios>
#include <semaphore>
#include <thread>
#include <vector>

namespace {

long setting(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? std::strtol(value, nullptr, 10) : 0;
}

const long more_percent = setting("MORE");
constexpr long steps = 20'000;

[[gnu::always_inline]] inline void stir(long count, unsigned factor) {
  unsigned hash = 1;
  for (long i = 0; i < count; ++i) benchmark::DoNotOptimize(hash = (hash * factor) + 1);
}

[[gnu::noinline]] void hash_steadily() { stir(steps, 33); }
[[gnu::noinline]] void hash_slowly() { stir(steps + (2 * steps * more_percent / 100), 17); }

void work() {
  hash_steadily();
  hash_slowly();
}

[[gnu::noinline]] void sum_matrix(const std::vector<int>& cells, std::size_t outer,
                                  std::size_t inner) {
  int sum = 0;
  for (std::size_t i = 0; i < 1024; ++i) {
    for (std::size_t k = 0; k < 1024; ++k)
      benchmark::DoNotOptimize(sum += cells[(i * outer) + (k * inner)]);
  }
}

template <class Body>
auto* add(const char* name, Body body) {
  return benchmark::RegisterBenchmark(name, [=](benchmark::State& state) {
    for ([[maybe_unused]] auto iteration : state) body(state);
  });
}

void on_a_pool(benchmark::State& state) {
  std::binary_semaphore asked(0), done(0);
  std::atomic<bool> ends = false;
  std::thread worker([&] {
    for (asked.acquire(); !ends; asked.acquire()) {
      work();
      done.release();
    }
  });
  for ([[maybe_unused]] auto iteration : state) {
    asked.release();
    done.acquire();
  }
  ends = true;
  asked.release();
  worker.join();
}

/// Nobody waits for the worker until the timer has stopped. With `spins`, it never sleeps.
void on_a_worker(benchmark::State& state, bool spins) {
  std::atomic<long> asked = 0;
  std::thread worker([&] {
    for (long done = 0; done < state.max_iterations + 1; ++done) {
      while (asked <= done) {
        if (!spins) asked.wait(done);
      }
      work();
    }
  });
  const auto ask = [&] {
    ++asked;
    asked.notify_one();
  };
  for ([[maybe_unused]] auto iteration : state) ask();
  ask();
  worker.join();
}

void over_a_matrix(benchmark::State& state) {
  const std::vector<int> cells(1 << 20, 1);
  const bool by_columns = setting("BY_COLUMNS") != 0;
  for ([[maybe_unused]] auto iteration : state) {
    for (int i = 0; i < 20; ++i) hash_steadily();
    sum_matrix(cells, by_columns ? 1 : 1024, by_columns ? 1024 : 1);
  }
}

void add_cases_of_equal_work() {
  using benchmark::State;
  add("plain", [](State&) { work(); });
  add("paused", [](State& state) {
    state.PauseTiming();
    work();
    state.ResumeTiming();
    work();
  });
  add("reads_clock", [](State&) {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    work();
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  });
  add("fixed", [](State&) { work(); })->Iterations(3);
  add("threads", [](State&) { work(); })->Threads(2)->UseRealTime()->MeasureProcessCPUTime();
  add("lazy", [](State&) {
    [[maybe_unused]] static const bool once = (stir(100 * steps, 3), true);
    work();
  });
  benchmark::RegisterBenchmark("unawaited", on_a_worker, false)->Iterations(10);
  benchmark::RegisterBenchmark("pool", on_a_pool)->UseRealTime();
}

void add_odd_cases() {
  using benchmark::State;
  benchmark::RegisterBenchmark("matrix", over_a_matrix);
  benchmark::RegisterBenchmark("spins", on_a_worker, true)->Iterations(1);
  add("allocates", [](State&) {
    work();
    for (long i = 0; i < setting("ALLOCATIONS"); ++i) {
      std::vector<int> numbers(8);
      benchmark::DoNotOptimize(numbers);
    }
  });
  // No two processes in a row have the same number, and so the same work.
  add("unseeded", [](State&) { stir(steps + (getpid() % 97 * 20L), 5); });
  add("forks", [](State&) {
    if (fork() == 0) _exit(0);
    wait(nullptr);
  })->Iterations(2);
  add("shy", [](State&) {
    const char* const preloaded = std::getenv("LD_PRELOAD");
    if (preloaded != nullptr && *preloaded != '\0') _exit(0);
  });
}

}  // namespace

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);  // Which gives the library's log a buffer.
  add_cases_of_equal_work();
  add_odd_cases();
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
