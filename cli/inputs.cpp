#include "cli/inputs.hpp"

#include <algorithm>

#include "analysis/results/reader.hpp"
#include "support/file_roles.hpp"

namespace kerngauge::cli {

std::vector<std::vector<std::filesystem::path>> result_files(const Arguments& arguments,
                                                             const std::string& out,
                                                             const std::string& format) {
  std::vector<std::vector<std::filesystem::path>> groups;
  groups.reserve(arguments.size());
  for (const std::string& argument : arguments) groups.push_back(run_files_at(argument));
  for (const auto& files : groups) std::ranges::for_each(files, claim_input);
  claim_output(out, format);
  return groups;
}

}  // namespace kerngauge::cli
