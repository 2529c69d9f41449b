#include "devices/sensors/sensor.hpp"

#include <cstdlib>

#include "devices/device.hpp"

namespace kerngauge {

std::unique_ptr<Sensor> open_sensor(const std::string& location) {
  const char* const wish = std::getenv("KERNGAUGE_TELEMETRY");
  if (location.empty() || (wish != nullptr && std::string_view(wish) == "off")) return nullptr;
  if (location != processor_location && location != board_location) {
    if (auto nvidia = open_nvml(location)) return nvidia;
  }
  return open_sysfs(location);
}

}  // namespace kerngauge
