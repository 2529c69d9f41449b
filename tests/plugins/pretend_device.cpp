// A test double: devices on which each step waits a known time, and a workload to run on them.
//   pretend:0  its clock counts exactly those times, however busy the machine is
//   pretend:1  its clock counts ticks of 40 ns and calls them nanoseconds
//   pretend:2  it has 1 MiB of memory, and no fp64
// PRETEND_* variables change them; see where each is read.
#include <fmt/ranges.h>

#include <barrier>
#include <csignal>
#include <fstream>
#include <thread>

#include "devices/cpu/queue.hpp"
#include "fixtures/workload.hpp"
#include "support/process/pinning.hpp"

namespace kerngauge::pretend {
namespace {

void sleep(int milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

std::string setting(const std::string& name, const char* otherwise = "") {
  const char* const value = std::getenv(("PRETEND_" + name).c_str());
  return value != nullptr ? value : otherwise;
}

/// Twice as long for the first PRETEND_SLOW_AT_FIRST set-ups that PRETEND_LOG records.
int launch_milliseconds(int earlier_set_ups) {
  const std::string log = setting("LOG", "/dev/null");
  std::ofstream(log, std::ios::app) << earlier_set_ups << '\n';
  std::ifstream lines(log);
  const auto logged = std::count(std::istreambuf_iterator<char>(lines), {}, '\n');
  return std::stoi(setting("LAUNCH_MS", "2")) *
         (logged <= std::stoi(setting("SLOW_AT_FIRST", "-1")) ? 2 : 1);
}

class Queue final : public kerngauge::Queue {
 public:
  static constexpr const char* backend = "pretend";
  explicit Queue(double clock_rate) : clock_rate_(clock_rate) {}

  void wait(int milliseconds) {
    waited_ += milliseconds;
    // A late wake-up is made up for, or on a busy machine this clock would seem to miss work.
    if (is_timing_) {
      std::this_thread::sleep_until(start_ + std::chrono::milliseconds(waited_));
    } else {
      sleep(milliseconds);
    }
  }
  bool take_cold() { return std::exchange(cold_, false); }

  void run(const Action& action) override { action(); }
  double time(const Action& action) override {
    waited_ = 0;
    start_ = std::chrono::steady_clock::now();
    is_timing_ = true;
    const double wall = wall_seconds(action);
    is_timing_ = false;
    if (!setting("EARLY_STAMP").empty() && waited_ > 0) return 1e-6;
    return clock_rate_ * (waited_ > 0 ? waited_ / 1e3 : wall);
  }
  void finish() override {}
  void flush_caches() override {
    wait(16);
    cold_ = true;
  }
  [[nodiscard]] std::string build_caveat() const override { return setting("BUILD"); }
  [[nodiscard]] KernelResources kernel_resources() const override {
    if (setting("REGISTERS").empty()) return {};
    return {
        {"waiting<float>", {{"registers", std::stod(setting("REGISTERS"))}, {"spill_bytes", 0}}}};
  }

 private:
  double clock_rate_;
  int waited_ = 0;
  std::chrono::steady_clock::time_point start_;
  bool cold_ = false, is_timing_ = false;
};

std::vector<Device> devices() {
  if (!setting("PROBE_DIES").empty()) static_cast<void>(std::raise(SIGKILL));
  const auto device = [](const char* name, double memory) {
    return Device{.name = name,
                  .model = setting("MODEL", "test double"),
                  .location = setting("LOCATION"),
                  .is_gpu = true,
                  .memory = memory,
                  .largest_buffer = memory / 4};
  };
  Device small = device("pretend:2", 1 << 20);
  small.lacks["f64"] = "it is pretending";
  Device exact = device("pretend:0", 1e9);
  if (!setting("NO_F64").empty()) exact.lacks = small.lacks;
  return {exact, device("pretend:1", 1e9), small};
}

std::unique_ptr<kerngauge::Queue> open(std::size_t index, unsigned /*threads*/) {
  sleep(30);
  return std::make_unique<Queue>(index == 1 ? 1.0 / 40 : 1);
}

struct Wait {
  using Input = int;
  using Output = int;
  std::size_t length;
  std::string dtype;
  [[nodiscard]] std::size_t outputs() const { return length; }
};

Workload<Wait> workload() {
  return {.axes = {Axis::choice("dtype", {"f32", "f64"}), {.name = "length", .quick = {4, 100000}}},
          .problem = [](const Point& at) { return Wait{at.size("length"), at.text("dtype")}; },
          .cost =
              [](const Wait& problem) {
                const double bytes = 4 * static_cast<double>(problem.length);
                return Cost{.items = 1,
                            .unit = "waits",
                            .operations = 1,
                            .ceiling = problem.dtype,
                            .input_bytes = 1000,
                            .largest_buffer = bytes};
              },
          .input = [](const Wait&) { return 7; },
          .reference =
              [](const Wait&, int input, std::span<const std::size_t> indices) {
                return std::vector<Expected>(indices.size(), input);
              },
          .layout = {.always_copies = !setting("COPIES").empty()}};
}

/// With PRETEND_MEET=N, a launch ends only once N of them are under way.
void meet() {
  static std::barrier all(std::stoi(setting("MEET", "1")));
  if (!setting("MEET").empty()) all.arrive_and_wait();
}

Steps known(Job<Wait> job, Queue& queue) {
  static int set_ups = 0;
  sleep(60);
  const int launch = launch_milliseconds(set_ups);
  return {
      .upload = [&] { queue.wait(1); },
      .launch =
          [launch, &queue] {
            // With PRETEND_STOPS, the set-ups that are slow at first are so for having been
            // stopped.
            if (!setting("STOPS").empty() && launch > std::stoi(setting("LAUNCH_MS", "2")))
              static_cast<void>(std::raise(SIGCONT));
            meet();
            queue.wait(queue.take_cold() ? 10 : launch);
          },
      .download =
          [job, &queue] {
            queue.wait(4);
            std::ranges::fill(job.output, setting("WRONG").empty() ? job.input : 0);
          },
      .notes = {{"earlier_set_ups", std::to_string(set_ups++)}, {"cache", setting("CACHE", "on")}}};
}

/// Two threads each add a line to PRETEND_LOG, with the processors that they may use.
void log_places(const cpu::Queue& queue) {
  static std::barrier both(2);
  queue.for_each_thread([](std::size_t /*thread*/) {
    both.arrive_and_wait();
    std::ofstream(setting("LOG"), std::ios::app) << fmt::format("{}\n", allowed_processors());
  });
}

Steps on_processor(Job<Wait> job, cpu::Queue& queue) {
  sleep(60);
  return {.launch = [job, &queue] {
    if (!setting("PLACES").empty()) log_places(queue);
    sleep(2);
    std::ranges::fill(job.output, job.input);
  }};
}

const bool added = add_backend({.name = Queue::backend,
                                .devices = devices,
                                .open = open,
                                .uncached_environment = {{"PRETEND_CACHE", "off"}}}) &&
                   add_workload("wait", workload()) && add_variant("known", known, on_processor);

}  // namespace
}  // namespace kerngauge::pretend
