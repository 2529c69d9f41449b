#include "support/process/subprocess.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <thread>

#include "support/errors.hpp"

namespace kerngauge {
namespace {

/// The group that a program is put in, and the one that it may found, as `timeout` does. 0 is none.
using Groups = std::array<pid_t, 2>;

void kill_groups(const Groups& groups) {
  for (const pid_t group : groups) {
    if (group != 0) kill(-group, SIGKILL);
  }
}

/// Tells the guardian of one child's groups, which are none once that child has ended.
struct Ward {
  pid_t key;
  Groups groups;
};

/// Kills the groups that it was told of, once the other end of its socket closes.
[[noreturn]] void be_the_guardian(int socket) {
  setsid();
  for (int descriptor = 0; descriptor < FD_SETSIZE; ++descriptor) {
    if (descriptor != socket) close(descriptor);
  }
  std::array<Ward, CPU_SETSIZE>
      wards{};  // A process that was forked from threads must not allocate.
  for (Ward news{}; TEMP_FAILURE_RETRY(read(socket, &news, sizeof news)) > 0;) {
    auto* place = std::ranges::find(wards, news.key, &Ward::key);
    if (place == wards.end()) place = std::ranges::find(wards, Groups{}, &Ward::groups);
    if (place != wards.end()) *place = news;
  }
  for (const Ward& ward : wards) kill_groups(ward.groups);
  _exit(EXIT_SUCCESS);
}

/// A child in its own group does not get the terminal's Ctrl-C, and no handler of ours sees a
/// SIGKILL. So a guardian process ends the group when this process goes.
void watch_over(const Ward& ward) {
  static const int guardian = [] {
    std::array ends{-1, -1};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) == 0 && fork() == 0)
      be_the_guardian(ends[1]);
    close(ends[1]);
    return ends[0];
  }();
  send(guardian, &ward, sizeof ward, MSG_NOSIGNAL);
}

/// A group for the guardian to know before any program is in it, as this process may be killed just
/// as one starts. Its only member has ended, and keeps it in being until it is waited for.
pid_t open_watched_group() {
  const pid_t founder = fork();
  if (founder == 0) _exit(setpgid(0, 0));
  if (founder < 0) throw std::system_error(errno, std::generic_category(), "fork");
  siginfo_t ending{};
  TEMP_FAILURE_RETRY(waitid(P_PID, static_cast<id_t>(founder), &ending, WEXITED | WNOWAIT));
  watch_over({founder, {founder}});
  return founder;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

double as_seconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
}

Subprocess::Ending describe(int status, const rusage& usage) {
  const bool by_signal = WIFSIGNALED(status);
  return {status == 0, by_signal ? WTERMSIG(status) : 0,
          by_signal ? fmt::format("was ended by signal {} ({})", WTERMSIG(status),
                                  strsignal(WTERMSIG(status)))
                    : fmt::format("exited with status {}", WEXITSTATUS(status)),
          as_seconds(usage.ru_utime) + as_seconds(usage.ru_stime)};
}

}  // namespace

Subprocess::Subprocess(Command command, const Setting& setting)
    : group_(setting.own_group ? open_watched_group() : 0) {
  std::vector<std::string> environment;
  if (!setting.variable.empty()) environment.push_back(setting.variable);
  for (char* const* entry = environ; *entry != nullptr; ++entry) environment.emplace_back(*entry);
  std::array<int, 2> pipe_ends{};
  if (pipe2(pipe_ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "pipe");

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, pipe_ends[1], pipe_ends[1]);
  for (const auto& [theirs, ours] : setting.descriptors)
    posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (group_ != 0) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawnattr_setpgroup(&attributes, group_);
  }
  const int error = posix_spawnp(&id_, command.at(0).c_str(), &actions, &attributes,
                                 pointers_to(command).data(), pointers_to(environment).data());
  if (group_ != 0) waitpid(group_, nullptr, 0);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(pipe_ends[1]);
  life_line_ = pipe_ends[0];
  if (error != 0) {
    if (group_ != 0) watch_over({group_});
    close(life_line_);
    throw UsageError(fmt::format("cannot start {}: {}", command.front(),
                                 std::generic_category().message(error)));
  }
  if (group_ != 0) watch_over({group_, {group_, id_}});
}

Subprocess::~Subprocess() {
  if (!ending_) {
    if (group_ != 0) kill_groups({group_, id_});
    kill(id_, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
  }
  if (group_ != 0) watch_over({group_});
  close(life_line_);
}

std::optional<Subprocess::Ending> Subprocess::wait(double seconds) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::duration<double>(seconds);
  while (!ending_) {
    int status = 0;
    rusage usage{};
    const double left = std::chrono::duration<double>(deadline - Clock::now()).count();
    const bool has_news = wait4(id_, &status, WNOHANG | WUNTRACED | WCONTINUED, &usage) != 0;
    if (has_news && (WIFSTOPPED(status) || WIFCONTINUED(status))) {
      was_stopped_ = true;
    } else if (has_news) {
      ending_ = describe(status, usage);
      ending_->was_stopped = was_stopped_;
    } else if (left <= 0) {
      break;
    } else if (pollfd line{.fd = life_line_};
               poll(&line, 1, 1 + static_cast<int>(std::min(left, 0.05) * 1000)) > 0) {
      // The child is on its way out, or has closed the pipe that it inherited.
      std::this_thread::sleep_for(std::chrono::microseconds(300));
    }
  }
  return ending_;
}

Subprocess::Ending Subprocess::wait_to_end() {
  while (true) {
    if (const std::optional<Ending> ending = wait(60)) return *ending;
  }
}

std::size_t Subprocess::threads() const {
  std::error_code gone;
  std::size_t count = 0;
  for (std::filesystem::directory_iterator task(fmt::format("/proc/{}/task", id_), gone), end;
       !gone && task != end; task.increment(gone)) {
    ++count;
  }
  return count;
}

Command own_command(Command launcher) {
  static const std::string program = std::filesystem::read_symlink("/proc/self/exe");
  launcher.push_back(program);
  return launcher;
}

}  // namespace kerngauge
