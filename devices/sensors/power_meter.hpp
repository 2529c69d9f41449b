// Watches a sensor from a thread of its own while a load runs.
#pragma once

#include <thread>
#include <vector>

#include "devices/sensors/sensor.hpp"

namespace kerngauge {

struct PowerSample {
  double seconds, value;
};

/// A counter's rate is taken between the first and the last moment at which it was seen to move,
/// since it stands still in between. Nothing if that is too seldom, or the counter started again.
std::optional<double> mean_watts(const std::vector<PowerSample>& samples, bool counts_joules);

class PowerMeter {
 public:
  explicit PowerMeter(Sensor& sensor);

  /// The last reading under the load, with every throttle that was seen, and "watts" if known.
  Reading stop();

 private:
  std::optional<PowerSource> source_;
  std::vector<PowerSample> samples_;
  Reading seen_;
  std::jthread watcher_;
};

}  // namespace kerngauge
