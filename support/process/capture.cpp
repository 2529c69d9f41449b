#include "support/process/capture.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "support/files.hpp"
#include "support/process/memory_file.hpp"
#include "support/text.hpp"

namespace kerngauge {

Captured capture(const Command& command, std::string_view input) {
  const MemoryFile in, out, errors;
  std::ofstream(in.path()) << input;
  Subprocess tool(command, {{{STDIN_FILENO, in.descriptor()},
                             {STDOUT_FILENO, out.descriptor()},
                             {STDERR_FILENO, errors.descriptor()}}});
  const bool clean = tool.wait_to_end().clean;
  return {clean, out.text(), errors.text()};
}

bool is_on_path(const std::string& program) {
  const char* const path = std::getenv("PATH");
  return std::ranges::any_of(tokens(path != nullptr ? path : "", ":"), [&](const auto& folder) {
    return access((folder + '/' + program).c_str(), X_OK) == 0;
  });
}

}  // namespace kerngauge
