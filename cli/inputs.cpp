#include "cli/inputs.hpp"

#include "analysis/results/reader.hpp"
#include "support/file_roles.hpp"

namespace kerngauge::cli {

std::vector<std::vector<std::filesystem::path>> result_files(const Arguments& arguments,
                                                             const std::string& out,
                                                             const std::string& format) {
  std::vector<std::vector<std::filesystem::path>> groups;
  groups.reserve(arguments.size());
  for (const std::string& argument : arguments) groups.push_back(run_files_at(argument));
  claim_output(out, format);
  return groups;
}

}  // namespace kerngauge::cli
