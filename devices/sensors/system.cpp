#include <fmt/ranges.h>
#include <sys/utsname.h>

#include <fstream>
#include <sstream>

#include "devices/sensors/sensor.hpp"
#include "devices/sensors/system_files.hpp"

namespace kerngauge {
namespace {

std::string system_line(const char* file) { return first_line(system_path(file)); }

std::string line_that_starts(const char* file, std::string_view start) {
  std::ifstream lines(system_path(file));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(start)) return line;
  }
  return "";
}

std::string between(const std::string& text, char open, char close) {
  const std::size_t first = text.find(open), last = text.rfind(close);
  return first < last && last != std::string::npos ? text.substr(first + 1, last - first - 1) : "";
}

std::string governors() {
  std::set<std::string> names;
  for (const auto& file : system_paths("sys/devices/system/cpu/cpu*/cpufreq/scaling_governor")) {
    names.insert(first_line(file));
  }
  return fmt::format("{}", fmt::join(names, " "));
}

std::string on_or_off(const std::string& value, const char* when_on) {
  if (value.empty()) return "";
  return value == when_on ? "on" : "off";
}

std::string cpu_quota() {
  double allowed = 0, period = 0;
  std::istringstream(system_line("sys/fs/cgroup/cpu.max") + ' ' +
                     system_line("sys/fs/cgroup/cpu/cpu.cfs_quota_us") + ' ' +
                     system_line("sys/fs/cgroup/cpu/cpu.cfs_period_us")) >>
      allowed >> period;
  return allowed > 0 && period > 0 ? fmt::format("{:.3g} cores", allowed / period) : "";
}

}  // namespace

Facts system_facts() {
  utsname kernel{};
  uname(&kernel);
  const std::string boost = on_or_off(system_line("sys/devices/system/cpu/cpufreq/boost"), "1");
  const bool is_guest =
      line_that_starts("proc/cpuinfo", "flags").find(" hypervisor") != std::string::npos;
  Facts facts{
      {"os", between(line_that_starts("etc/os-release", "PRETTY_NAME="), '"', '"')},
      {"kernel", static_cast<const char*>(kernel.release)},
      {"governor", governors()},
      {"boost", boost.empty()
                    ? on_or_off(system_line("sys/devices/system/cpu/intel_pstate/no_turbo"), "0")
                    : boost},
      {"smt", on_or_off(system_line("sys/devices/system/cpu/smt/active"), "1")},
      {"hugepages", between(system_line("sys/kernel/mm/transparent_hugepage/enabled"), '[', ']')},
      {"cpu_quota", cpu_quota()},
      {"virtual_machine", is_guest ? "yes" : ""}};
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  return facts;
}

}  // namespace kerngauge
