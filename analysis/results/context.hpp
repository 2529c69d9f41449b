// Where and how a run was made, and what differs between two runs in that.
#pragma once

#include <map>
#include <set>
#include <span>

#include "analysis/results/metric.hpp"
#include "support/json.hpp"

namespace kerngauge {

/// A `context` key with one value in both files that `ab` writes. Their repetitions are pairs.
inline constexpr const char* interleaved_key = "interleaved";
/// A `context` key for why `ab` did not get as far as a pass needs, if it did not.
inline constexpr const char* unfinished_key = "unfinished";
/// A `context` key for a digest of the side's program, for `accept` rules if it names no commit.
inline constexpr const char* program_digest_key = "program_digest";

/// A `context` key for the --metric that the run was made with, unless that was the default.
inline constexpr const char* metrics_key = "kerngauge_metrics";
/// A `context` key for the "features", "libc" and "valgrind" that counts were taken with.
inline constexpr const char* counting_key = "counting";
/// A `context` key for what `run --program` knows of the machine: its "processor" and "system".
inline constexpr const char* machine_key = "machine";
/// A `context` key that says whether the time of Threads(n) was divided by n, if no version does.
inline constexpr const char* divides_key = "divides_by_threads";

struct Difference {
  std::string field, base, newer;
  bool is_hardware = false;
  bool is_software = false;   ///< The build, a library or a driver. What is neither is a setting.
  bool moves_counts = false;  ///< Whether counts cannot be compared across it.

  bool operator==(const Difference&) const = default;
};

struct Fact {
  std::string field, value;
  bool is_hardware = false, is_software = false, moves_counts = false;
};

struct RecordedDevice {
  std::string name, model, driver, cores;
  bool is_gpu = false;
  std::vector<Fact> facts;
};

/// The `context` of a result file, read once. What a file does not record is empty.
struct RunContext {
  RunContext() = default;
  RunContext(Json given);
  RunContext(Json::Object given) : RunContext(Json(std::move(given))) {}

  /// Changes a member of the JSON, and reads it again.
  void set(std::string_view key, Json value);
  /// The device's record, or an empty one if the run had no such device.
  [[nodiscard]] const RecordedDevice& device(const std::string& name) const;
  [[nodiscard]] std::set<std::string> device_names() const;
  /// All that is recorded of the machine and the build. Of the devices, only those named count.
  [[nodiscard]] std::vector<Fact> environment(const std::set<std::string>& names) const;

  Json json;  ///< The context as it is written, with whatever else another program put there.
  std::string date, host, executable, library_version, library_build_type;
  std::string commit;  ///< From a label, kerngauge's own build, or --benchmark_context=commit=...
  std::string interleaving, unfinished, program_digest;  ///< See the keys above.
  Metrics metrics;
  /// Whether the run is for its counts alone. What moves those is then all that counts as hardware.
  bool only_counts = false;
  std::vector<Fact> processor;    ///< All that another program's file tells of its hardware.
  std::vector<Fact> other_facts;  ///< The facts of the build, the system and the labels.

  bool is_ours = false;  ///< Whether kerngauge made the run. The rest is empty unless it did.
  std::string build_type;
  double planned_cases = 0, rounds = 0, min_time = 0;
  std::vector<RecordedDevice> devices;
  std::map<std::string, double> ceilings;  ///< The rate of each `peak` case.
  Json labels, selection, shard, soak;
};

/// What differs between two runs. Of kerngauge's devices, only those named count. A field that one
/// side does not record is no difference.
std::vector<Difference> differences(const RunContext& base, const RunContext& newer,
                                    const std::set<std::string>& devices);

/// So many nodes must have the same hardware, for each to be held against the others.
inline constexpr std::size_t fewest_alike = 3;

/// For each `context`, how it differs from most of those that have its hardware or, if those are
/// too few, the most common hardware. The majority's value is each difference's `base`.
std::vector<std::vector<Difference>> departures(std::span<const RunContext* const> contexts);

/// One text for all that counts as hardware.
std::string hardware_of(const RunContext& context, const std::set<std::string>& devices);
bool same_hardware(const RunContext& base, const RunContext& newer,
                   const std::set<std::string>& devices);

}  // namespace kerngauge
