// A process that this one started.
#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kerngauge {

using Command = std::vector<std::string>;

class Subprocess {
 public:
  struct Setting {
    std::map<int, int> descriptors;  ///< Maps each descriptor of the child's to one of ours.
    std::string variable;            ///< NAME=VALUE, to add to the child's environment.
    bool own_group = false;          ///< Whether ending the child ends its children too.
  };
  struct Ending {
    bool clean;
    int signal;               ///< The signal that ended the child, or 0.
    std::string description;  ///< Such as "exited with status 1".
    double cpu_seconds;
    bool was_stopped = false;  ///< Whether SIGSTOP or the like ever paused the child.
  };

  /// Throws UsageError if the program cannot be started. No shell runs.
  Subprocess(Command command, const Setting& setting);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  /// Kills the child, if it is still running.
  ~Subprocess();

  /// How the child ended, or nothing if it is still running after that time.
  std::optional<Ending> wait(double seconds);
  Ending wait_to_end();
  /// How many threads the child has now.
  [[nodiscard]] std::size_t threads() const;

 private:
  pid_t id_ = 0;
  pid_t group_;         // The child's process group, or 0 if it is in ours.
  int life_line_ = -1;  // A pipe that the child holds open, so that waiting needs no polling.
  bool was_stopped_ = false;
  std::optional<Ending> ending_;
};

/// How often a measurement that was interrupted is made again.
inline constexpr int most_repeats = 2;

/// The command that starts this program, behind the launcher's words.
Command own_command(Command launcher = {});

}  // namespace kerngauge
