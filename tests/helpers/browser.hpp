// Headless Chromium, driven over its debugging pipe.
#pragma once

#include "support/process/subprocess.hpp"
#include "tests/helpers/program.hpp"

namespace kerngauge::test {

class Browser {
 public:
  /// Keeps its profile in the folder.
  explicit Browser(const fs::path& folder);
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  void open(const fs::path& page, bool dark = false);
  /// The value of a JavaScript expression. If it throws, so does this.
  Json evaluate(const std::string& expression);
  /// Types into the element that has the focus.
  void type(const std::string& text);

  Words complaints;  ///< Console messages and exceptions.
  Words requests;    ///< For anything but the page itself.

 private:
  Json call(const std::string& method, const Json::Object& parameters = {});
  Json receive();

  int socket_ = -1, calls_ = 0;
  std::optional<Subprocess> child_;
  std::string session_, unread_, page_;
};

}  // namespace kerngauge::test
