// The times of the parts of each launch, for a variant that can tell them apart on the host.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace kerngauge {

/// A part of a launch that is timed only on request, such as a layer of a network.
struct LayerTime {
  std::string name, op;
  bool on_host = false;  ///< Whether the accelerator leaves it to the host.
  double operations = 0, seconds = 0;
  double effort = 1;  ///< As in `Steps`.
};

/// Its memory does not grow with the number of launches.
class Laps {
 public:
  explicit Laps(std::vector<std::string> parts);

  void start() { first_ = last_ = Clock::now(); }
  /// Charges the time since the last call to a part.
  void end_part(std::size_t part) {
    const Clock::time_point now = Clock::now();
    sums_[part] += now - last_;
    last_ = now;
  }
  /// The launch ended with its last part.
  void stop();

  void clear();
  void add(const Laps& other);
  /// In nanoseconds for one launch: latency_median_ns and latency_p99_ns, by nearest rank and to
  /// within 1%, latency_mean_ns, and the mean PART_ns of each part.
  [[nodiscard]] std::map<std::string, double> counters() const;

 private:
  using Clock = std::chrono::steady_clock;
  using Nanoseconds = std::chrono::duration<double, std::nano>;
  struct Bin {
    double count = 0, sum = 0;
  };

  std::vector<std::string> parts_;
  std::vector<Nanoseconds> sums_;
  std::map<std::uint32_t, Bin> latencies_;
  Clock::time_point first_, last_;
};

}  // namespace kerngauge
