// The parts of the name of one of kerngauge's own cases.
#pragma once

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

}  // namespace kerngauge
