#include "tests/helpers/mock_service.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "support/text.hpp"

namespace kerngauge::test {

MockService::MockService(std::function<Reply(const Request&)> answer)
    : answer_(std::move(answer)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in place{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* const generic = reinterpret_cast<sockaddr*>(&place);
  socklen_t size = sizeof place;
  if (bind(listener_, generic, size) != 0 || listen(listener_, 8) != 0 ||
      getsockname(listener_, generic, &size) != 0)
    throw std::runtime_error("cannot listen on the loopback address");
  address_ = fmt::format("http://127.0.0.1:{}", ntohs(place.sin_port));
  server_ = std::thread([this] {
    for (int connection = 0; (connection = accept(listener_, nullptr, nullptr)) >= 0;
         close(connection))
      serve(connection);
  });
}

MockService::~MockService() {
  shutdown(listener_, SHUT_RDWR);
  server_.join();
  close(listener_);
}

void MockService::serve(int connection) const {
  constexpr std::string_view gap = "\r\n\r\n", length_field = "Content-Length: ";
  std::string text;
  const auto is_whole = [&] {
    const std::size_t end = text.find(gap), field = text.find(length_field);
    return end != std::string::npos &&
           text.size() >=
               end + gap.size() +
                   (field < end ? std::stoul(text.substr(field + length_field.size())) : 0);
  };
  for (std::array<char, 4096> part{}; !is_whole();) {
    const ssize_t length = read(connection, part.data(), part.size());
    if (length <= 0) return;
    text.append(part.data(), static_cast<std::size_t>(length));
  }
  const std::size_t end = text.find(gap);
  const std::vector<std::string> words = tokens(text.substr(0, text.find('\r')), " ");
  const Reply reply =
      answer_({words.at(0), words.at(1), text.substr(0, end + 2), text.substr(end + gap.size())});
  const std::string bytes =
      fmt::format("HTTP/1.1 {} X\r\nConnection: close\r\n{}{}{}{}", reply.status, length_field,
                  reply.body.size(), gap, reply.body);
  send(connection, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

}  // namespace kerngauge::test
