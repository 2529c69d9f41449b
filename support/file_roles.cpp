#include "support/file_roles.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "support/files.hpp"
#include "support/text.hpp"

namespace kerngauge {
namespace {

namespace fs = std::filesystem;

using Identity = std::pair<dev_t, ino_t>;

struct Claims {
  std::mutex mutex;
  std::set<Identity> inputs;
  std::map<Identity, fs::path> old_outputs;  // The files that outputs will replace.
  std::set<fs::path> outputs;
};

Claims& claims() {
  static Claims all;
  return all;
}

/// The file's device and inode, or nothing unless it is a regular file.
std::optional<Identity> identity_of(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return Identity{status.st_dev, status.st_ino};
}

[[noreturn]] void refuse_output(const fs::path& output) {
  throw UsageError(output.string() + " is an input, so it cannot be an output");
}

}  // namespace

void claim_input(const fs::path& path) {
  const std::optional<Identity> identity = identity_of(path);
  if (!identity) return;
  const std::scoped_lock lock(claims().mutex);
  if (const auto output = claims().old_outputs.find(*identity);
      output != claims().old_outputs.end())
    refuse_output(output->second);
  claims().inputs.insert(*identity);
}

void claim_output(const fs::path& path, const std::string& format) {
  if (path.empty() || path == "-") return;
  const std::scoped_lock lock(claims().mutex);
  if (const std::optional<Identity> identity = identity_of(path)) {
    if (claims().inputs.contains(*identity)) refuse_output(path);
    claims().old_outputs.emplace(*identity, path);
  }
  if (is_stream(path)) return;
  static const std::set<std::string> known{".csv", ".gif", ".html", ".jpeg", ".jpg",  ".json",
                                           ".md",  ".pdf", ".png",  ".svg",  ".xlsx", ".xml"};
  if (const std::string ending = lower_case(path.extension());
      !format.empty() && ending != '.' + format && known.contains(ending)) {
    throw UsageError(
        fmt::format("this output is {0}, and not {1} as the name {2} says; end it in .{3}",
                    format == "md" ? "Markdown" : upper_case(format), upper_case(ending.substr(1)),
                    path.string(), format));
  }
  require_writable(path);
  if (!claims().outputs.insert(fs::weakly_canonical(fs::absolute(path))).second)
    throw UsageError("two outputs go to '" + path.string() + "'");
}

}  // namespace kerngauge
