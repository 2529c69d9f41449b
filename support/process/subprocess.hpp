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
    std::map<int, int> descriptors;  ///< Each of the child's, with the one of ours that it gets.
    std::string variable;            ///< NAME=VALUE, to add to its environment.
    /// Ending it then ends its children too. Only one such child may live at a time.
    bool own_group = false;
  };
  struct Ending {
    bool clean;
    int signal;               ///< The one that ended it, or 0.
    std::string description;  ///< "exited with status 1"
    double cpu_seconds;
    bool was_stopped = false;  ///< By SIGSTOP or the like, at some time.
  };

  /// Throws UsageError if the program cannot be started. No shell runs.
  Subprocess(Command command, const Setting& setting);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  /// Kills it, if it is still running.
  ~Subprocess();

  /// Nothing if it is still running after that time.
  std::optional<Ending> wait(double seconds);
  /// How many threads it has now.
  [[nodiscard]] std::size_t threads() const;

 private:
  pid_t id_ = 0;
  pid_t group_;         // 0 if it is in ours.
  int life_line_ = -1;  // A pipe that the child holds open, so that waiting needs no polling.
  bool was_stopped_ = false;
  std::optional<Ending> ending_;
};

/// How often a measurement that was interrupted is made again.
inline constexpr int most_repeats = 2;

/// The command that starts this program, behind the launcher's words.
Command own_command(Command launcher = {});

}  // namespace kerngauge
