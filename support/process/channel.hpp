// JSON messages between two processes, one a line, over a socket.
#pragma once

#include <optional>

#include "support/json.hpp"

namespace kerngauge {

class Channel {
 public:
  /// A worker's end of the socket. Its standard output is left to drivers and variants.
  static constexpr int worker_descriptor = 3;

  explicit Channel(int descriptor) : descriptor_(descriptor) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  /// Returns false if the other side has gone.
  [[nodiscard]] bool send(const Json& message) const;
  /// Waits for a whole message. Nothing if the other side has finished or gone.
  [[nodiscard]] std::optional<Json> receive() const;
  /// Whether a message or a hang-up arrives for `receive` within that time.
  [[nodiscard]] bool wait(double seconds) const;
  /// Tells the other side that nothing more will be sent.
  void finish_sending() const;
  /// Returns when the other side has gone altogether.
  static void wait_for_hang_up(int descriptor);

 private:
  int descriptor_;
};

}  // namespace kerngauge
