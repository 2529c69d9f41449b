// A headless browser. Each is driven over the protocol that it has built in, since Debian packages
// no driver for Firefox.
#pragma once

#include <memory>

#include "tests/helpers/program.hpp"

namespace kerngauge::test {

struct Key {
  const char* name;
  int code;                ///< Its `keyCode`.
  const char* text;        ///< What it types.
  const char* web_driver;  ///< The character that stands for it in WebDriver.
  bool with_shift = false;
};
inline constexpr Key enter_key{"Enter", 13, "\r", "\uE006"}, space_key{" ", 32, " ", " "},
    tab_key{"Tab", 9, "", "\uE004"}, back_tab_key{"Tab", 9, "", "\uE004", true},
    up_key{"ArrowUp", 38, "", "\uE013"}, down_key{"ArrowDown", 40, "", "\uE015"};

class Browser {
 public:
  Browser() = default;
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  virtual ~Browser() = default;

  /// Loads the page anew, even if only the fragment differs from the last one's.
  virtual void open(const std::string& address) = 0;
  virtual void reload() = 0;
  /// The value of a JavaScript expression. If it throws, so does this.
  virtual Json evaluate(const std::string& expression) = 0;
  /// These two go to the element that has the focus.
  virtual void type(const std::string& ascii) = 0;
  virtual void press(const Key& key) = 0;
  /// Of the page, in CSS pixels.
  virtual void set_size(int width, int height) = 0;
  virtual void prefer_dark(bool dark) = 0;
  /// The pages' exceptions, console messages and attempts to load anything, since the last call.
  virtual Words take_complaints() = 0;
};

/// Each keeps its profile in the folder.
std::unique_ptr<Browser> start_chromium(const fs::path& folder);
std::unique_ptr<Browser> start_firefox(const fs::path& folder);

}  // namespace kerngauge::test
