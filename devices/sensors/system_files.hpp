// The kernel's files under /sys and /proc. KERNGAUGE_SYSTEM_ROOT says where else they are mounted.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace kerngauge {

/// For a path such as "sys/class/hwmon".
std::filesystem::path system_path(const std::filesystem::path& relative);
/// Those that match a pattern such as "sys/class/hwmon/*", by name.
std::vector<std::filesystem::path> system_paths(const std::string& pattern);

/// Empty if it cannot be read.
std::string first_line(const std::filesystem::path& file);
std::optional<double> first_number(const std::filesystem::path& file);

}  // namespace kerngauge
