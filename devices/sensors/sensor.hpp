// What a piece of hardware tells about itself. Nothing here changes a setting.
#pragma once

#include <optional>
#include <set>

#include "devices/device.hpp"

namespace kerngauge {

using Facts = std::map<std::string, std::string>;

/// A value that the hardware does not give is left out.
struct Reading {
  std::map<std::string, double> values;  ///< clock_mhz, memory_clock_mhz, temperature_c
  /// What holds the clock down now, or did since the last reading: "the power limit".
  std::set<std::string> throttles;
  unsigned processes = 0;  ///< That compute on it, this one included.
};

struct PowerSource {
  std::string name;  ///< "NVML", "RAPL" or "hwmon".
  /// How long a load takes to show, how long it must then last, and how often to look.
  double settle_seconds, window_seconds, poll_seconds;
  bool counts_joules;  ///< Otherwise it gives watts.
};

class Sensor {
 public:
  Sensor() = default;
  Sensor(const Sensor&) = delete;
  Sensor& operator=(const Sensor&) = delete;
  virtual ~Sensor() = default;

  /// What stays the same during a run: the driver, limits and modes.
  [[nodiscard]] virtual Facts settings() const { return {}; }
  virtual Reading read() = 0;
  [[nodiscard]] virtual std::optional<PowerSource> power_source() const = 0;
  /// Joules since some moment, or watts, as the source says.
  virtual std::optional<double> read_power() = 0;
};

/// For a `Device::location`. Null if there is no sensor, or KERNGAUGE_TELEMETRY is "off".
std::unique_ptr<Sensor> open_sensor(const std::string& location);

std::unique_ptr<Sensor> open_nvml(const std::string& pci_address);
std::unique_ptr<Sensor> open_sysfs(const std::string& location);

/// The fact that names a device's source of power readings, if it has one.
inline constexpr const char* power_sensor_fact = "power_sensor";

/// Adds to a device's facts its driver, its limits and its modes.
void add_sensor_facts(Device& device);

/// The operating system's settings that bear on timings: os, kernel, governor, boost, smt,
/// hugepages, cpu_quota and virtual_machine, where they are known.
Facts system_facts();

}  // namespace kerngauge
