// A Google Benchmark program whose times are scripted, so that tests of `ab` need no quiet machine.
// Each argument NAME=WHAT is a case, and `behaviours` has what WHAT can be beside a time in
// milliseconds. The options:
//   --log=FILE       records each run of a case, with the processors that it may use
//   --banner=TEXT    prints that first, with no newline
//   --file-reporter  gives the library a file reporter of its own
#include <benchmark/benchmark.h>
#include <fmt/ranges.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iostream>
#include <span>
#include <thread>

#include "support/process/pinning.hpp"

namespace {

std::string log_file = "/dev/null";
bool is_filled = false;

/// True in every other process.
bool takes_turn() {
  const std::filesystem::path marker = log_file + ".turn";
  return std::filesystem::create_directory(marker) || !std::filesystem::remove(marker);
}

[[noreturn]] void crash() {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::abort();
}

/// Gives the milliseconds of a call, from the number after the colon and the calls before it.
using Behaviour = std::function<double(double number, double calls)>;

const std::map<std::string, Behaviour> behaviours{
    {"alternating", [](double, double) { return takes_turn() ? 5 : 20; }},
    {"crash", [](double, double) -> double { crash(); }},
    {"hang",
     [](double, double) {
       std::this_thread::sleep_for(std::chrono::minutes(10));
       return 1;
     }},
    // Every other process is stopped for a moment, and then takes ten times as long.
    {"stopped",
     [](double time, double) {
       if (!takes_turn()) return time;
       if (const pid_t stopped = getpid(); fork() == 0) {
         while (usleep(100'000) == 0 && getppid() == stopped) kill(stopped, SIGCONT);
         _exit(0);
       }
       static_cast<void>(raise(SIGSTOP));
       return 10 * time;
     }},
    {"fills",
     [](double time, double) {
       is_filled = true;
       return time;
     }},
    {"reads", [](double time, double) { return is_filled ? time : 1; }},
    {"chokes",
     [](double time, double) -> double {
       if (is_filled) crash();
       return time;
     }},
    // The library chooses how often these are called.
    {"lazy", [](double time, double calls) { return calls == 0 ? 50 : time; }},
    {"stalls",
     [](double time, double calls) { return std::fmod(calls, 500) == 499 ? 1501 * time : time; }},
    {"grows", [](double time, double calls) { return time * (1 + std::floor(calls / 500)); }},
    {"steady", [](double time, double) { return time; }},
    // It takes minutes, but only at the length that the library gives it by itself.
    {"drags", [](double time, double calls) {
       if (calls * time > 100) std::this_thread::sleep_for(std::chrono::minutes(10));
       return time;
     }}};

void add_case(const std::string& name, const std::string& what) {
  const std::string kind = what.substr(0, what.find(':'));
  const double number = std::strtod(&what[what.find(':') + 1], nullptr);
  const auto play = [=, calls = std::make_shared<double>()](benchmark::State& state) {
    std::ofstream(log_file, std::ios::app)
        << fmt::format("{}={} {}\n", name, what, fmt::join(kerngauge::allowed_processors(), ","));
    if (kind == "error") state.SkipWithError("it went wrong");
    for ([[maybe_unused]] auto iteration : state) {
      const auto known = behaviours.find(kind);
      state.SetIterationTime(
          (known != behaviours.end() ? known->second(number, (*calls)++) : number) / 1e3);
    }
    state.counters["rms"] = 0.25;  // A complexity row has a field of this name.
  };
  auto* const added = benchmark::RegisterBenchmark(name.c_str(), play)->UseManualTime();
  if (!std::set<std::string>{"lazy", "stalls", "grows", "steady", "drags"}.contains(kind))
    added->Iterations(1);
}

}  // namespace

int main(int argc, char** argv) {
  std::cout << "a banner {with a brace}\n";
  benchmark::Initialize(&argc, argv);
  benchmark::ConsoleReporter screen;
  std::unique_ptr<benchmark::JSONReporter> file;
  for (const std::string argument : std::span(argv, static_cast<std::size_t>(argc)).subspan(1)) {
    const std::string name = argument.substr(0, argument.rfind('=')),
                      what = argument.substr(argument.rfind('=') + 1);
    if (name == "--log") {
      log_file = what;
    } else if (name == "--banner") {
      std::cout << what;
    } else if (name == "--file-reporter") {
      file = std::make_unique<benchmark::JSONReporter>();
    } else {
      add_case(name, what);
    }
  }
  benchmark::RunSpecifiedBenchmarks(&screen, file.get());
}
