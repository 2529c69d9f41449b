// What a run found out about each case.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace kerngauge {

/// Axis names with their values, in the order of a case's name.
using AxisValues = std::vector<std::pair<std::string, std::string>>;

struct CaseId {
  std::string workload, variant, device;
  AxisValues axes;
  unsigned threads = 1;
  std::string phase;

  /// workload/variant/device/axis:value/.../threads:N/phase
  [[nodiscard]] std::string name() const;
  bool operator==(const CaseId&) const = default;

  static void fields(auto& self, auto visit) {
    visit("workload", self.workload);
    visit("variant", self.variant);
    visit("device", self.device);
    visit("axes", self.axes);
    visit("threads", self.threads);
    visit("phase", self.phase);
  }
};

/// Nothing if it is not the name of one of kerngauge's cases.
std::optional<CaseId> parse_case_name(const std::string& name);

/// The `peak` case that measures a ceiling.
CaseId ceiling_id(const std::string& device, const std::string& what, unsigned threads);

/// `unavailable` is no failure: the variant found only at set-up that it cannot run here.
enum class Status : std::uint8_t { ok, unavailable, wrong, error, crashed, timeout };
std::string status_name(Status status);

/// Further measurements of a round, by name.
using Counters = std::map<std::string, double>;

/// The times of one operation, averaged over `iterations` of them.
struct Round {
  double iterations = 0, seconds = 0, cpu_seconds = 0;
  Counters counters;
  /// What may have spoiled it: "throttled by the power limit".
  std::vector<std::string> disturbances;

  static void fields(auto& self, auto visit) {
    visit("iterations", self.iterations);
    visit("seconds", self.seconds);
    visit("cpu_seconds", self.cpu_seconds);
    visit("counters", self.counters);
    visit("disturbances", self.disturbances);
  }
};

/// What one timed operation does.
struct Work {
  double items = 0;
  std::string unit;
  double operations = 0, bytes = 0;
  std::string ceiling;  ///< The `peak` case that bounds it.

  /// Bytes or operations: whichever the ceiling counts.
  [[nodiscard]] double load() const;
  /// For one operation that takes `amount` of `per`: "2.13 G voxels/s", "5.20 GB/J".
  [[nodiscard]] std::string rate_text(double amount, const char* per) const;

  static void fields(auto& self, auto visit) {
    visit("items", self.items);
    visit("unit", self.unit);
    visit("operations", self.operations);
    visit("bytes", self.bytes);
    visit("ceiling", self.ceiling);
  }
};

/// For each kernel's name, its "registers", "spill_bytes" and "shared_bytes".
using Kernels = std::map<std::string, Counters>;

/// The note of a result that has times although its output could not be confirmed. It says why.
inline constexpr const char* unverified_note = "unverified";

struct CaseResult {
  CaseId id;
  Status status = Status::ok;
  std::string message;  ///< Why the status is not `ok`.
  double error = 0, tolerance = 0;
  Work work;
  std::vector<Round> rounds;  ///< Empty unless the status is `ok`.
  std::map<std::string, std::string> notes;
  Kernels kernels;
  /// A load long enough for the sensor, with the counter "watts". No iterations if there was none.
  Round sustained;
  double ceiling_rate = 0;  ///< Load per second. 0 where it was not measured.
  std::string plainest;     ///< The variant that this one's speed-up is counted from.
  std::string input_digest;

  [[nodiscard]] bool failed() const { return status > Status::unavailable; }
  [[nodiscard]] bool unverified() const {
    return status == Status::ok && notes.contains(unverified_note);
  }
  /// The status's name, or "unverified".
  [[nodiscard]] std::string outcome() const;
  [[nodiscard]] std::vector<double> times() const;

  /// 0 where power was not measured.
  [[nodiscard]] double watts() const;

  /// The part that a worker reports.
  static void fields(auto& self, auto visit) {
    visit("status", self.status);
    visit("message", self.message);
    visit("error", self.error);
    visit("tolerance", self.tolerance);
    visit("work", self.work);
    visit("rounds", self.rounds);
    visit("notes", self.notes);
    visit("kernels", self.kernels);
    visit("sustained", self.sustained);
  }
};

/// Adds later rounds to a result. A failure among them takes all its times away.
void absorb(CaseResult& total, CaseResult later);

}  // namespace kerngauge
