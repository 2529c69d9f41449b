// NVIDIA's GPUs. The library comes with the driver, and its header is missing from many toolkits.
#include <dlfcn.h>
#include <fmt/format.h>

#include <array>

#include "devices/sensors/sensor.hpp"

namespace kerngauge {
namespace {

using Handle = void*;
using Counter = unsigned long long;
constexpr int success = 0, list_is_longer = 7, no_such_function = 13;
constexpr int core_clock = 1, memory_clock = 2, die_temperature = 0;

template <class... Arguments>
int call(const char* function, Arguments... arguments) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  void* const address = library != nullptr ? dlsym(library, function) : nullptr;
  return address != nullptr ? reinterpret_cast<int (*)(Arguments...)>(address)(arguments...)
                            : no_such_function;
}

class Nvml final : public Sensor {
 public:
  explicit Nvml(Handle device) : device_(device) {}

  [[nodiscard]] Facts settings() const override {
    Facts facts;
    if (std::array<char, 96> text{};
        call("nvmlSystemGetDriverVersion", text.data(), unsigned{text.size()}) == success) {
      facts["driver"] = text.data();
    }
    // The link's present generation drops whenever the GPU idles, so the highest is the setting.
    const auto generation = ask("nvmlDeviceGetMaxPcieLinkGeneration");
    const auto width = ask("nvmlDeviceGetCurrPcieLinkWidth");
    const auto widest = ask("nvmlDeviceGetMaxPcieLinkWidth");
    if (generation && width) {
      facts["pcie_link"] = fmt::format("gen {} x{}", *generation, *width) +
                           (widest > width ? fmt::format(" of x{}", widest.value_or(0)) : "");
    }
    for (const auto& [fact, function] :
         {std::pair("power_limit", "nvmlDeviceGetEnforcedPowerLimit"),
          std::pair("default_power_limit", "nvmlDeviceGetPowerManagementDefaultLimit")}) {
      if (const auto milliwatts = ask(function))
        facts[fact] = fmt::format("{} W", *milliwatts / 1000);
    }
    for (const auto& [fact, function] :
         {std::pair("max_clocks", "nvmlDeviceGetMaxClockInfo"),
          std::pair("application_clocks", "nvmlDeviceGetApplicationsClock")}) {
      const auto core = ask(function, core_clock), memory = ask(function, memory_clock);
      if (core && memory) facts[fact] = fmt::format("{} MHz, memory {} MHz", *core, *memory);
    }
    for (const auto& [fact, state] :
         {std::pair("persistence_mode", ask("nvmlDeviceGetPersistenceMode")),
          std::pair("display", ask("nvmlDeviceGetDisplayActive")),
          std::pair("ecc", present_mode("nvmlDeviceGetEccMode")),
          std::pair("mig", present_mode("nvmlDeviceGetMigMode"))}) {
      if (state) facts[fact] = *state != 0 ? "on" : "off";
    }
    return facts;
  }

  Reading read() override {
    Reading now;
    for (const auto& [name, value] :
         {std::pair("clock_mhz", ask("nvmlDeviceGetClockInfo", core_clock)),
          std::pair("memory_clock_mhz", ask("nvmlDeviceGetClockInfo", memory_clock)),
          std::pair("temperature_c", ask("nvmlDeviceGetTemperature", die_temperature))}) {
      if (value) now.values[name] = *value;
    }
    // Idling and clocks that were set on purpose are reasons too, but no disturbance.
    const Counter reasons = ask<Counter>("nvmlDeviceGetCurrentClocksThrottleReasons").value_or(0);
    for (const auto& [bits, cause] :
         {std::pair(0x04U, "the power limit"), std::pair(0x08U, "a hardware slowdown"),
          std::pair(0x10U, "its sync boost group"), std::pair(0x60U, "heat"),
          std::pair(0x80U, "the power supply's brake")}) {
      if ((reasons & bits) != 0) now.throttles.insert(cause);
    }
    // They are counted, since a container sees the host's process ids and not its own.
    unsigned count = 0;
    if (call("nvmlDeviceGetComputeRunningProcesses_v3", device_, &count, Handle{}) ==
        list_is_longer) {
      now.processes = count;
    }
    return now;
  }

  [[nodiscard]] std::optional<PowerSource> power_source() const override {
    // The counter moves about ten times a second. Before Volta there is none, and watts lag.
    if (ask<Counter>("nvmlDeviceGetTotalEnergyConsumption")) {
      return PowerSource{"NVML", 0.3, 0.7, 0.005, true};
    }
    if (ask("nvmlDeviceGetPowerUsage")) return PowerSource{"NVML", 1, 1, 0.02, false};
    return std::nullopt;
  }

  std::optional<double> read_power() override {
    if (const auto millijoules = ask<Counter>("nvmlDeviceGetTotalEnergyConsumption")) {
      had_counter_ = true;
      return static_cast<double>(*millijoules) / 1e3;
    }
    const auto milliwatts = had_counter_ ? std::nullopt : ask("nvmlDeviceGetPowerUsage");
    return milliwatts ? std::optional(*milliwatts / 1e3) : std::nullopt;
  }

 private:
  template <class Value = unsigned, class... Arguments>
  [[nodiscard]] std::optional<Value> ask(const char* function, Arguments... arguments) const {
    Value value{};
    if (call(function, device_, arguments..., &value) != success) return std::nullopt;
    return value;
  }

  [[nodiscard]] std::optional<unsigned> present_mode(const char* function) const {
    unsigned present = 0;
    return ask(function, &present) ? std::optional(present) : std::nullopt;
  }

  Handle device_;
  bool had_counter_ = false;
};

}  // namespace

std::unique_ptr<Sensor> open_nvml(const std::string& pci_address) {
  static const bool started = call("nvmlInit_v2") == success;
  Handle device = nullptr;
  if (!started ||
      call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &device) != success) {
    return nullptr;
  }
  return std::make_unique<Nvml>(device);
}

}  // namespace kerngauge
