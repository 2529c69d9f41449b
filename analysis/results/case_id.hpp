// The parts of the name of one of kerngauge's own cases.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "support/axis_values.hpp"

namespace kerngauge {

/// What a case times. Another program's case has `none`.
enum class Phase : std::uint8_t { first, steady, cold, upload, download, roundtrip, none };
/// The phases' names, which JSON has in place of their numbers.
constexpr auto value_names(Phase /*any*/) {
  return std::array{"first", "steady", "cold", "upload", "download", "roundtrip", ""};
}
inline std::string phase_name(Phase phase) {
  return value_names(phase).at(static_cast<std::size_t>(phase));
}
/// The phase of that name, or `none` for a word that names no phase.
Phase phase_named(const std::string& name);
inline bool is_transfer(Phase phase) { return phase >= Phase::upload && phase <= Phase::roundtrip; }

struct CaseId {
  std::string workload, variant, device;
  AxisValues axes;
  unsigned threads = 1;
  Phase phase = Phase::none;

  /// The case's name: workload/variant/device/axis:value/.../threads:N/phase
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

/// The parts of a name, or nothing if it is not the name of one of kerngauge's cases.
std::optional<CaseId> parse_case_name(const std::string& name);
/// "NAME and 3 more". Where a terminal has no room for that, the name ends after its device.
std::string name_and_others(const std::string& name, std::size_t others);

/// The `peak` case that measures a ceiling.
CaseId ceiling_id(const std::string& device, const std::string& what, unsigned threads);
inline bool is_ceiling(const CaseId& id) { return id.workload == "peak"; }
/// The ceilings that every processor has, and that only its own speed moves.
inline constexpr std::array steady_ceilings{"f32", "f64", "i32", "copy"};

}  // namespace kerngauge
