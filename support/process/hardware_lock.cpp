#include "support/process/hardware_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "support/files.hpp"

namespace kerngauge {
namespace {

constexpr const char* folder_variable = "KERNGAUGE_LOCKS";

int open_lock(const std::filesystem::path& file) {
  // In /tmp, O_CREAT is refused on another user's file, though reading it is not.
  constexpr int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  constexpr mode_t for_all_to_read = 0444;
  const int made = open(file.c_str(), flags | O_CREAT | O_EXCL, for_all_to_read);
  if (made < 0) return errno == EEXIST ? open(file.c_str(), flags) : made;
  fchmod(made, for_all_to_read);
  return made;
}

}  // namespace

void wait_for_hardware(const std::set<std::string>& names) {
  // The folder is not TMPDIR, which differs between users and between jobs.
  const char* const given = std::getenv(folder_variable);
  const std::filesystem::path folder = given != nullptr && *given != '\0' ? given : "/tmp";
  if (folder == "off") return;
  for (const std::string& name : names) {  // In order, so that two runs cannot wait for each other.
    const std::filesystem::path file = folder / fmt::format("kerngauge-{}.lock", name);
    const int lock = open_lock(file);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0) continue;
    if (lock >= 0 && errno == EWOULDBLOCK) {
      print_note(fmt::format("Waiting for another kerngauge run to finish with the {}{}\n",
                             name == "processor" ? "" : "device ", name));
      if (TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) == 0) continue;
    }
    print_note(fmt::format("warning: cannot lock {}: {}; another run may disturb this one\n",
                           file.string(), std::strerror(errno)));
  }
  setenv(folder_variable, "off", 1);  // A kerngauge that this one starts is part of its turn.
}

}  // namespace kerngauge
