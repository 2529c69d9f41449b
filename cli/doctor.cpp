#include <fmt/ranges.h>
#include <unistd.h>

#include "cli/verbs.hpp"
#include "devices/sensors/sensor.hpp"
#include "devices/sensors/system_files.hpp"
#include "fixtures/cases/case_list.hpp"
#include "fixtures/measure/telemetry.hpp"
#include "fixtures/worker/client.hpp"
#include "support/table.hpp"
#include "support/terminal.hpp"

namespace kerngauge::cli {
namespace {

struct Finding {
  std::string trouble, remedy;
};
using Findings = std::vector<Finding>;

std::string fact_in(const Facts& facts, const std::string& name) {
  const auto found = facts.find(name);
  return found != facts.end() ? found->second : "";
}

void examine_system(Findings& findings, const Facts& system) {
  if (const std::string governor = fact_in(system, "governor");
      !governor.empty() && governor != "performance") {
    findings.push_back(
        {fmt::format("The processor's governor is {}, so its clock follows the load", governor),
         "sudo cpupower frequency-set --governor performance"});
  }
  if (fact_in(system, "boost") == "on") {
    findings.push_back(
        {"Boost is on, so the processor's clock follows its temperature",
         "under /sys/devices/system/cpu, write 0 to cpufreq/boost or 1 to intel_pstate/no_turbo"});
  }
  if (fact_in(system, "smt") == "on") {
    findings.push_back(
        {"SMT is on, so a thread may share its core",
         "write off to /sys/devices/system/cpu/smt/control, or keep the machine otherwise idle"});
  }
  if (system.contains("cpu_quota")) {
    findings.push_back({fmt::format("A quota of {} pauses the process whenever it is used up",
                                    system.at("cpu_quota")),
                        "give the container whole cores (--cpuset-cpus) in place of a quota"});
  }
  if (system.contains("virtual_machine")) {
    findings.push_back(
        {"This is a virtual machine, so neighbours may take its caches and memory bandwidth",
         "gate with 'kerngauge ab', which times both sides under the same neighbours"});
  }
  const double load = first_number(system_path("proc/loadavg")).value_or(0);
  if (load > std::max(0.5, 0.1 * static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN)))) {
    findings.push_back(
        {fmt::format("Other work is running: the load of the last minute is {:.1f}", load),
         "stop it, or wait; 'top' shows what it is"});
  }
}

void examine_program(Findings& findings, const Facts& build) {
  if (const std::string type = fact_in(build, "build_type"); type == "Debug") {
    findings.push_back({"This is a Debug build", "build with 'cmake --preset release'"});
  }
  for (const auto& [variable, effect] :
       {std::pair("CUDA_LAUNCH_BLOCKING", "makes every CUDA launch wait"),
        std::pair("KERNGAUGE_GPU_MEBIBYTES", "may make mean3d run in slabs"),
        std::pair("KERNGAUGE_NO_MMA", "keeps networks off the tensor cores"),
        std::pair("KERNGAUGE_NO_NVRTC", "makes mean3d slow on CUDA"),
        std::pair("KERNGAUGE_NO_WGMMA", "slows Hopper's tensor ceilings and networks"),
        std::pair("KERNGAUGE_SIMD", "holds the processor to one instruction set"),
        std::pair("KERNGAUGE_TELEMETRY", "may hide throttling")}) {
    const char* const value = std::getenv(variable);
    if (value == nullptr || *value == '\0' || std::string_view(value) == "0") continue;
    findings.push_back(
        {fmt::format("{} is set, which {}", variable, effect), fmt::format("unset {}", variable)});
  }
}

void examine_settings(Findings& findings, const Device& device) {
  const auto fact = [&](const char* name) { return fact_in(device.facts, name); };
  const auto add = [&](const std::string& trouble, const std::string& remedy) {
    findings.push_back({fmt::format("{} {}", device.name, trouble), remedy});
  };
  if (fact("persistence_mode") == "off")
    add("has persistence mode off, so every new process starts its driver",
        "sudo nvidia-smi --persistence-mode=1");
  if (std::strtod(fact("power_limit").c_str(), nullptr) <
      std::strtod(fact("default_power_limit").c_str(), nullptr)) {
    add(fmt::format("is limited to {} of its usual {}", fact("power_limit"),
                    fact("default_power_limit")),
        "sudo nvidia-smi --power-limit=WATTS, unless that is intended");
  }
  if (fact("pcie_link").find(" of ") != std::string::npos) {
    add("has a narrow link, " + fact("pcie_link"),
        "check its slot and riser; transfers are slower until then");
  }
  if (fact("mig") == "on")
    add("is split by MIG, and its neighbours share its power and clock", "time on a whole GPU");
  if (fact("display") == "on")
    add("drives a display, which interrupts kernels", "time on another GPU, or stop the desktop");
  if (fact("code") == "compiled from PTX") {
    add("runs code that the driver compiles, so a new driver also changes the kernels",
        "build on this machine, or set CMAKE_CUDA_ARCHITECTURES to its GPU's");
  }
}

void examine_sensor(Findings& findings, const Device& device) {
  const std::unique_ptr<Sensor> sensor = open_sensor(device.location);
  if (!sensor) return;
  const Reading now = sensor->read();
  if (now.processes > 0) {
    findings.push_back({fmt::format("{} is in use by {} other process{}", device.name,
                                    now.processes, now.processes == 1 ? "" : "es"),
                        "'nvidia-smi' lists them"});
  }
  if (!now.throttles.empty()) {
    findings.push_back(
        {fmt::format("{} is being throttled by {}", device.name, fmt::join(now.throttles, " and ")),
         "check its cooling and power supply"});
  }
  const bool has_counters = device.location == processor_location &&
                            !system_paths("sys/class/powercap/intel-rapl:*").empty();
  if (has_counters && !device.facts.contains(power_sensor_fact)) {
    findings.push_back(
        {"The processor's energy counters cannot be read, so results will have no power for it",
         "sudo chmod a+r /sys/class/powercap/intel-rapl:*/energy_uj, where all users are trusted"});
  }
}

}  // namespace

ExitStatus doctor(const DoctorOptions& options) {
  const CaseList listing = list_devices(
      {.pattern = "^$", .devices = options.devices, .sources = {.plugins = options.plugins}},
      listing_in_workers());
  Findings findings;
  examine_system(findings, listing.system);
  examine_program(findings, listing.build);
  std::set<std::string> locations;
  std::vector<std::string> sensors;
  for (const Device& device : listing.devices) {
    if (!device.location.empty() && !locations.insert(device.location).second) continue;
    examine_settings(findings, device);
    examine_sensor(findings, device);
    const std::string sensor = fact_in(device.facts, power_sensor_fact);
    sensors.push_back(fmt::format("{} {}", device.name, sensor.empty() ? "none" : sensor));
  }
  std::string text;
  for (const auto& [trouble, remedy] : findings) {
    text += fmt::format("{}\n{}",
                        painted(printable(trouble) + '.', Tone::warning, takes_colour(stdout)),
                        wrapped("Remedy: " + remedy, "    "));
  }
  if (findings.empty()) text = "Nothing was found that will disturb timings.\n";
  print_result(fmt::format("{}Power sensors: {}.\n", text, fmt::join(sensors, ", ")));
  return ExitStatus::done;
}

}  // namespace kerngauge::cli
