#include "cli/inputs.hpp"

#include "analysis/files.hpp"
#include "analysis/result_reader.hpp"

namespace kerngauge::cli {

std::vector<std::vector<std::filesystem::path>> result_files(const Arguments& arguments,
                                                             const std::string& out) {
  std::vector<std::vector<std::filesystem::path>> groups;
  for (const std::string& argument : arguments) {
    for (const auto& file : groups.emplace_back(run_files_at(argument))) {
      if (is_same_file(file, out))
        throw std::invalid_argument(out + " is being read, so it cannot be the output");
    }
  }
  require_writable(out);
  return groups;
}

}  // namespace kerngauge::cli
