#include "devices/sensors/power_meter.hpp"

#include <algorithm>
#include <chrono>

namespace kerngauge {

std::optional<double> mean_watts(const std::vector<PowerSample>& samples, bool counts_joules) {
  if (samples.empty()) return std::nullopt;
  if (!counts_joules) {
    double sum = 0;
    for (const PowerSample& each : samples) sum += each.value;
    return sum / static_cast<double>(samples.size());
  }
  std::vector<PowerSample> moves;
  for (std::size_t i = 1; i < samples.size(); ++i) {
    if (samples[i].value < samples[i - 1].value) return std::nullopt;
    if (samples[i].value > samples[i - 1].value) moves.push_back(samples[i]);
  }
  if (moves.size() < 2) return std::nullopt;
  return (moves.back().value - moves.front().value) /
         (moves.back().seconds - moves.front().seconds);
}

PowerMeter::PowerMeter(Sensor& sensor)
    : source_(sensor.power_source()), watcher_([this, &sensor](const std::stop_token& stop) {
        using Clock = std::chrono::steady_clock;
        constexpr double seconds_between_readings = 0.25;
        const Clock::time_point start = Clock::now();
        const auto elapsed = [&] {
          return std::chrono::duration<double>(Clock::now() - start).count();
        };
        for (double next_reading = 0; !stop.stop_requested();) {
          if (elapsed() >= next_reading) {
            Reading now = sensor.read();
            now.throttles.merge(seen_.throttles);
            now.processes = std::max(now.processes, seen_.processes);
            seen_ = std::move(now);
            next_reading += seconds_between_readings;
          }
          if (const auto value = source_ ? sensor.read_power() : std::nullopt) {
            samples_.push_back({elapsed(), *value});
          }
          std::this_thread::sleep_for(
              std::chrono::duration<double>(source_ ? source_->poll_seconds : 0.05));
        }
      }) {}

Reading PowerMeter::stop() {
  watcher_.request_stop();
  watcher_.join();
  if (const auto watts = mean_watts(samples_, source_ && source_->counts_joules); watts > 0) {
    seen_.values["watts"] = watts.value_or(0);
  }
  return seen_;
}

}  // namespace kerngauge
