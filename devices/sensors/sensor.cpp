#include "devices/sensors/sensor.hpp"

#include <cstdlib>

namespace kerngauge {

std::unique_ptr<Sensor> open_sensor(const std::string& location) {
  const char* const wish = std::getenv("KERNGAUGE_TELEMETRY");
  if (location.empty() || (wish != nullptr && std::string_view(wish) == "off")) return nullptr;
  if (location != processor_location && location != board_location) {
    if (auto nvidia = open_nvml(location)) return nvidia;
  }
  return open_sysfs(location);
}

void add_sensor_facts(Device& device) {
  const std::unique_ptr<Sensor> sensor = open_sensor(device.location);
  if (!sensor) return;
  device.facts.merge(sensor->settings());
  if (const auto source = sensor->power_source()) device.facts[power_sensor_fact] = source->name;
}

}  // namespace kerngauge
