// n-body variants that are wrong on purpose, each in its own way.
#include <sys/resource.h>

#include <cmath>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>

#include "devices/cpu/queue.hpp"
#include "kernels/nbody/nbody.hpp"

namespace kerngauge::nbody {
namespace {

using Single = Job<NBody<float>>;

Steps sound(const Single& job, cpu::Queue& queue) {
  return find_variant(typeid(NBody<float>), "cpu", "tiled").prepare(job, queue);
}

/// A sound launch, and then the damage.
template <auto damage>
Steps damaged(Single job, cpu::Queue& queue) {
  return {.launch = [job, launch = sound(job, queue).launch] {
    launch();
    damage(job);
  }};
}

void crash(const Single& /*job*/) {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  static_cast<void>(std::raise(SIGSEGV));
}

void hang(const Single& /*job*/) {
  if (const char* file = std::getenv("HANGING_PROCESS_FILE"))
    std::ofstream(file) << getpid() << '\n';
  std::this_thread::sleep_for(std::chrono::minutes(10));
}

void one_wrong(const Single& job) { job.output[50] *= 1.01F; }
void overrun(const Single& job) { *(job.output.data() + job.output.size()) = 0; }
void not_a_number(const Single& job) { job.output[job.problem.positions_at() / 2] = std::nanf(""); }
void not_moved(const Single& job) {
  std::memcpy(job.problem.positions(job.output).data(), job.input.positions.data(),
              job.problem.bodies * sizeof(Quad<float>));
}
void throwing(const Single& /*job*/) { throw std::runtime_error("out of cheese"); }
void chatty(const Single& /*job*/) { std::cout << "{a driver's banner}\n" << std::flush; }

/// Sound in the first worker that runs it, and crashes in the next.
void crash_in_second_round(const Single& job) {
  static const bool ran_before = !std::filesystem::create_directory(std::getenv("ROUND_MARKER"));
  if (ran_before) crash(job);
}

Steps no_gravity(Single job, cpu::Queue& queue) {
  const auto massless = std::make_shared<State<float>>(job.input);
  for (Quad<float>& body : massless->positions) body.w = 0;
  return {.launch = [job, massless,
                     launch = sound({job.problem, *massless, job.output}, queue).launch] {
    launch();
    for (std::size_t i = 0; i < job.problem.bodies; ++i) {
      job.problem.positions(job.output)[(4 * i) + 3] = job.input.positions[i].w;
    }
  }};
}

Steps unwritten(Single job, cpu::Queue& queue) {
  const auto all = std::make_shared<std::vector<float>>(job.output.size());
  return {.launch = [job, all, launch = sound({job.problem, job.input, *all}, queue).launch] {
    launch();
    for (std::size_t i = 0; i < all->size(); ++i) {
      if (i != 100) job.output[i] = (*all)[i];
    }
  }};
}

/// Like a kernel that forgets to clear its sums.
Steps right_once(Single job, cpu::Queue& queue) {
  return {.launch = [job, launch = sound(job, queue).launch, launches = 0.0F]() mutable {
    launch();
    job.output[0] *= ++launches;
  }};
}

Steps unwilling(Single /*job*/, cpu::Queue& /*queue*/) {
  throw Unavailable("it needs a quantum unit");
}

const bool added =
    add_variant("no_gravity", no_gravity) && add_variant("one_wrong", damaged<one_wrong>) &&
    add_variant("overrun", damaged<overrun>) && add_variant("unwritten", unwritten) &&
    add_variant("nan", damaged<not_a_number>) && add_variant("not_moved", damaged<not_moved>) &&
    add_variant("right_once", right_once) && add_variant("crash", damaged<crash>) &&
    add_variant("hang", damaged<hang>) && add_variant("throwing", damaged<throwing>) &&
    add_variant("unwilling", unwilling) &&
    add_variant("late_crash", damaged<crash_in_second_round>) &&
    add_variant("chatty", damaged<chatty>);

}  // namespace
}  // namespace kerngauge::nbody
