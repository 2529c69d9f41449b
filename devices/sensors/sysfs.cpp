// Processors, boards and other makers' GPUs, through the kernel's powercap, hwmon and cpufreq.
#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <utility>

#include "devices/device.hpp"
#include "devices/sensors/sensor.hpp"
#include "devices/sensors/system_files.hpp"

namespace kerngauge {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

/// The folders of the chips whose names start with one of these.
Paths hwmon_chips(std::initializer_list<const char*> starts) {
  Paths chips = system_paths("sys/class/hwmon/*");
  std::erase_if(chips, [&](const fs::path& chip) {
    const std::string name = first_line(chip / "name");
    return std::ranges::none_of(starts, [&](const char* start) { return name.starts_with(start); });
  });
  return chips;
}

class Sysfs final : public Sensor {
 public:
  explicit Sysfs(const std::string& location) {
    if (location == processor_location) {
      find_processor();
    } else if (location == board_location) {
      // A board has a current monitor on each of its rails.
      for (const fs::path& chip : hwmon_chips({"ina"})) add_meter(chip / "power1_input");
    } else {
      for (const fs::path& chip : system_paths("sys/bus/pci/devices/" + location + "/hwmon/*")) {
        find_card(chip);
      }
    }
    throttle_events_ = count_throttle_events();
  }

  Reading read() override {
    Reading now;
    const auto add = [&](const char* name, const fs::path& file, double unit) {
      if (const auto value = first_number(file)) now.values[name] = *value * unit;
    };
    add("temperature_c", temperature_, 1e-3);
    if (is_processor_) {
      add("clock_mhz",
          system_path(
              fmt::format("sys/devices/system/cpu/cpu{}/cpufreq/scaling_cur_freq", sched_getcpu())),
          1e-3);
    } else if (!card_.empty()) {
      add("clock_mhz", card_ / "freq1_input", 1e-6);
      add("memory_clock_mhz", card_ / "freq2_input", 1e-6);
    }
    const double events = count_throttle_events();
    if (events > std::exchange(throttle_events_, events)) now.throttles.insert("heat");
    return now;
  }

  [[nodiscard]] std::optional<PowerSource> power_source() const override {
    if (meters_.empty()) return std::nullopt;
    // RAPL counts in steps of a millisecond. A hwmon chip may take a second to show a change.
    if (meters_.front().file.filename() == "energy_uj")
      return PowerSource{"RAPL", 0.05, 0.2, 0.04, true};
    return PowerSource{"hwmon", 1, 1, 0.05, counts_joules()};
  }

  std::optional<double> read_power() override {
    double millionths = 0;
    for (Meter& meter : meters_) {
      const std::optional<double> value = first_number(meter.file);
      if (!value) return std::nullopt;
      if (*value < std::exchange(meter.last, *value)) meter.wrapped += meter.range;
      millionths += *value + meter.wrapped;
    }
    return millionths / 1e6;
  }

 private:
  /// In millionths of a joule or of a watt.
  struct Meter {
    fs::path file;
    double range;  ///< Where a counter starts again, or 0.
    double last = 0, wrapped = 0;
  };

  [[nodiscard]] bool counts_joules() const {
    return meters_.front().file.filename().string().starts_with("energy");
  }

  /// Since Linux 5.10 only root may read the processor's counters, unless that is changed.
  void add_meter(const fs::path& file, double range = 0) {
    if (first_number(file)) meters_.push_back({file, range});
  }

  void find_processor() {
    is_processor_ = true;
    // AMD's have the same name. The other zones are parts of a package, or the whole platform.
    for (const fs::path& zone : system_paths("sys/class/powercap/intel-rapl:*")) {
      if (!first_line(zone / "name").starts_with("package")) continue;
      add_meter(zone / "energy_uj", first_number(zone / "max_energy_range_uj").value_or(0));
    }
    if (meters_.empty()) {
      for (const fs::path& chip : hwmon_chips({"fam15h_power"})) add_meter(chip / "power1_input");
    }
    if (const Paths chips = hwmon_chips({"coretemp", "k10temp", "cpu_thermal"}); !chips.empty()) {
      temperature_ = chips.front() / "temp1_input";
    }
    throttle_counts_ =
        system_paths("sys/devices/system/cpu/cpu*/thermal_throttle/*_throttle_count");
  }

  void find_card(const fs::path& chip) {
    if (!meters_.empty()) return;
    card_ = chip;
    temperature_ = chip / "temp1_input";
    for (const char* name : {"energy1_input", "power1_average", "power1_input"}) {
      if (meters_.empty()) add_meter(chip / name);
    }
  }

  [[nodiscard]] double count_throttle_events() const {
    double events = 0;
    for (const fs::path& file : throttle_counts_) events += first_number(file).value_or(0);
    return events;
  }

  bool is_processor_ = false;
  fs::path temperature_, card_;
  std::vector<Meter> meters_;
  Paths throttle_counts_;
  double throttle_events_ = 0;
};

}  // namespace

std::unique_ptr<Sensor> open_sysfs(const std::string& location) {
  return std::make_unique<Sysfs>(location);
}

}  // namespace kerngauge
