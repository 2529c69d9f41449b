#include "devices/sensors/system_files.hpp"

#include <glob.h>

#include <cstdlib>
#include <fstream>

namespace kerngauge {

namespace fs = std::filesystem;

fs::path system_path(const fs::path& relative) {
  const char* const root = std::getenv("KERNGAUGE_SYSTEM_ROOT");
  return fs::path(root != nullptr && *root != '\0' ? root : "/") / relative;
}

std::vector<fs::path> system_paths(const std::string& pattern) {
  glob_t found{};
  glob(system_path(pattern).c_str(), 0, nullptr, &found);
  const std::vector<fs::path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

std::string first_line(const fs::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

std::optional<double> first_number(const fs::path& file) {
  double number = 0;
  return std::ifstream(file) >> number ? std::optional(number) : std::nullopt;
}

}  // namespace kerngauge
