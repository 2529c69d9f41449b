// A test double of a REST service, on this machine's loopback address.
#pragma once

#include <functional>
#include <thread>

#include "support/json.hpp"

namespace kerngauge::test {

class MockService {
 public:
  struct Request {
    std::string method, target, headers, body;
  };
  struct Reply {
    int status = 404;
    std::string body;
  };

  /// `answer` is called on another thread, for one request at a time.
  explicit MockService(std::function<Reply(const Request&)> answer);
  MockService(const MockService&) = delete;
  MockService& operator=(const MockService&) = delete;
  ~MockService();

  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  void serve(int connection) const;

  std::function<Reply(const Request&)> answer_;
  int listener_;
  std::string address_;
  std::thread server_;
};

}  // namespace kerngauge::test
