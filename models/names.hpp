// Helps with a name that was mistyped.
#pragma once

#include <string>
#include <vector>

namespace kerngauge::models {

/// Throws UsageError: "unknown KIND 'given'", with the nearest of the valid names.
[[noreturn]] void refuse_name(const std::string& kind, const std::string& given,
                              std::vector<std::string> valid);

/// The same for a name that the published table lacks.
[[noreturn]] void refuse_model(const std::string& name);

}  // namespace kerngauge::models
