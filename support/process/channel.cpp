#include "support/process/channel.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace kerngauge {

Channel::~Channel() { close(descriptor_); }

bool Channel::send(const Json& message) const {
  const std::string line = message.compact() + '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t sent =
        TEMP_FAILURE_RETRY(::send(descriptor_, rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent < 0) return false;
    rest.remove_prefix(static_cast<std::size_t>(sent));
  }
  return true;
}

std::optional<Json> Channel::receive() const {
  std::string line;
  std::array<char, 65536> chunk{};
  // The sides take turns, so a newline is always the last byte that has arrived.
  while (!line.ends_with('\n')) {
    const ssize_t size = TEMP_FAILURE_RETRY(read(descriptor_, chunk.data(), chunk.size()));
    if (size <= 0) return std::nullopt;
    line.append(chunk.data(), static_cast<std::size_t>(size));
  }
  return Json::parse(line);
}

bool Channel::wait(double seconds) const {
  pollfd watched{.fd = descriptor_, .events = POLLIN};
  return poll(&watched, 1, static_cast<int>(seconds * 1000)) > 0;
}

void Channel::finish_sending() const { shutdown(descriptor_, SHUT_WR); }

void Channel::wait_for_hang_up(int descriptor) {
  pollfd watched{.fd = descriptor, .events = 0};
  TEMP_FAILURE_RETRY(poll(&watched, 1, -1));
}

}  // namespace kerngauge
