#include "support/process/isolated.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>

#include "support/errors.hpp"
#include "support/process/memory_file.hpp"

namespace kerngauge {
namespace {

// The first character of the child's answer.
enum Ending : char { returned = 'r', bad_input = 'b', unavailable = 'u', failed = 'f' };

bool in_a_copy = false;

std::string attempt(const std::function<std::string()>& work) {
  const auto thrown = [](char ending, const std::exception& error) {
    return ending + std::string(error.what());
  };
  try {
    return char{returned} + work();
  } catch (const UsageError& fault) {
    return thrown(bad_input, fault);
  } catch (const Unavailable& reason) {
    return thrown(unavailable, reason);
  } catch (const std::exception& error) {
    return thrown(failed, error);
  }
}

[[noreturn]] void be_the_child(const std::function<std::string()>& work, const MemoryFile& answer,
                               const MemoryFile& log) noexcept {
  in_a_copy = true;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(log.descriptor(), STDERR_FILENO);
  const std::string text = attempt(work);
  const bool whole = write(answer.descriptor(), text.data(), text.size()) == std::ssize(text);
  _exit(whole ? EXIT_SUCCESS : EXIT_FAILURE);
}

/// glog starts a fatal line with F and the date, and ends its preamble with a bracket.
std::string fatal_message(const MemoryFile& log) {
  std::ifstream lines(log.path());
  for (std::string line; std::getline(lines, line);) {
    const std::size_t end = line.find("] ");
    if (end == std::string::npos || line[0] != 'F' || line[1] < '0' || line[1] > '9') continue;
    return line.substr(end + 2, line.find_last_not_of(' ') - end - 1);
  }
  return "";
}

}  // namespace

std::string run_isolated(const std::function<std::string()>& work) {
  const MemoryFile answer;
  const MemoryFile log;
  static_cast<void>(std::fflush(nullptr));  // Or a child's exit() would print our buffers again.
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) be_the_child(work, answer, log);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));

  std::ostringstream content;
  content << std::ifstream(answer.path()).rdbuf();
  const std::string text = content.str();
  if (status != 0 || text.empty()) {
    if (const std::string message = fatal_message(log); !message.empty()) throw Aborted(message);
    throw Aborted(WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                      : fmt::format("exit status {}", WEXITSTATUS(status)));
  }
  if (text[0] == bad_input) throw UsageError(text.substr(1));
  if (text[0] == unavailable) throw Unavailable(text.substr(1));
  if (text[0] == failed) throw std::runtime_error(text.substr(1));
  return text.substr(1);
}

bool is_isolated() { return in_a_copy; }

}  // namespace kerngauge
