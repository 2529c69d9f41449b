// Firefox, over Marionette: WebDriver's commands as JSON, each behind its length and a colon.
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <utility>

#include "support/process/memory_file.hpp"
#include "support/process/subprocess.hpp"
#include "tests/page/browser.hpp"

namespace kerngauge::test {
namespace {

// Port 0 is any free one. With no name lookups, it cannot call home.
constexpr std::string_view firefox_settings = R"(
user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("dom.ipc.processPrelaunch.enabled", false);
user_pref("browser.startup.page", 0);
user_pref("general.smoothScroll", false);
)";

class Firefox : public Browser {
 public:
  explicit Firefox(const fs::path& folder)
      : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    write_file(folder / "user.js", firefox_settings);
    const MemoryFile chatter;
    const Command command{"env",
                          "HOME=" + folder.string(),
                          "MOZ_REMOTE_ALLOW_SYSTEM_ACCESS=1",
                          has_program("firefox-esr") ? "firefox-esr" : "firefox",
                          "--headless",
                          "--marionette",
                          "--no-remote",
                          "--profile",
                          folder};
    Subprocess& child = child_.emplace(
        command, Subprocess::Setting{.descriptors = {{STDOUT_FILENO, chatter.descriptor()},
                                                     {STDERR_FILENO, chatter.descriptor()}},
                                     .own_group = true});
    const fs::path port_file = folder / "MarionetteActivePort";
    while (!fs::exists(port_file) || fs::is_empty(port_file)) {
      if (child.wait(0.05)) throw std::runtime_error("Firefox ended: " + read_file(chatter.path()));
    }
    const sockaddr_in own{
        .sin_family = AF_INET,
        .sin_port = htons(static_cast<std::uint16_t>(std::stoi(read_file(port_file)))),
        .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (connect(socket_, reinterpret_cast<const sockaddr*>(&own), sizeof own) != 0)
      throw std::runtime_error("Firefox does not listen");
    receive();  // Its greeting.
    call("WebDriver:NewSession", {{"unhandledPromptBehavior", "dismiss and notify"},
                                  {"timeouts", Json::Object{{"script", 600000}}}});
  }
  ~Firefox() override { close(socket_); }

  void open(const std::string& address) override {
    const std::string file = address.substr(0, address.find('#'));
    if (std::exchange(file_, file) == file) call("WebDriver:Navigate", {{"url", "about:blank"}});
    call("WebDriver:Navigate", {{"url", address}});
  }
  void reload() override { call("WebDriver:Refresh", {}); }

  Json evaluate(const std::string& expression) override {
    return call("WebDriver:ExecuteScript",
                {{"script", "return " + expression}, {"args", Json::Array{}}})["value"];
  }

  void type(const std::string& ascii) override {
    Json::Array strokes;
    for (const char letter : ascii) {
      for (const char* motion : {"keyDown", "keyUp"}) strokes.push_back(stroke(motion, {letter}));
    }
    perform(strokes);
  }
  void press(const Key& key) override {
    constexpr const char* shift = "\uE008";
    Json::Array strokes{stroke("keyDown", key.web_driver), stroke("keyUp", key.web_driver)};
    if (key.with_shift) {
      strokes.insert(strokes.begin(), stroke("keyDown", shift));
      strokes.push_back(stroke("keyUp", shift));
    }
    perform(strokes);
  }

  /// A window cannot be as narrow as a phone, but the page's frame in it can.
  void set_size(int width, int height) override {
    evaluate_in_window(fmt::format(
        "void (gBrowser.selectedBrowser.style.cssText = 'min-width: {0}px; max-width: {0}px; "
        "min-height: {1}px; max-height: {1}px')",
        width, height));
  }
  void prefer_dark(bool dark) override {
    evaluate_in_window(fmt::format(
        "Services.prefs.setIntPref('layout.css.prefers-color-scheme.content-override', {})",
        dark ? 0 : 1));
  }
  /// The page's own policy turns any attempt to load into such a message.
  Words take_complaints() override {
    const Json messages = evaluate_in_window(R"((() => {
      const all = Services.console.getMessageArray().map(String);
      Services.console.reset();
      return all.filter((message) => message.includes('file: "file:'));
    })())");
    Words all;
    for (const Json& each : messages.elements()) all.push_back(each.text());
    return all;
  }

 private:
  static Json stroke(const char* motion, const std::string& key) {
    return Json::Object{{"type", motion}, {"value", key}};
  }
  void perform(const Json::Array& strokes) {
    const Json keyboard = Json::Object{{"type", "key"}, {"id", "keyboard"}, {"actions", strokes}};
    call("WebDriver:PerformActions", {{"actions", Json::Array{keyboard}}});
  }

  /// In the browser's own window, and not in the page.
  Json evaluate_in_window(const std::string& expression) {
    call("Marionette:SetContext", {{"value", "chrome"}});
    Json value = evaluate(expression);
    call("Marionette:SetContext", {{"value", "content"}});
    return value;
  }

  Json call(const std::string& command, const Json::Object& parameters) {
    const std::string request = Json(Json::Array{0, ++calls_, command, parameters}).compact();
    const std::string framed = fmt::format("{}:{}", request.size(), request);
    send(socket_, framed.data(), framed.size(), MSG_NOSIGNAL);
    const Json answer = receive();
    if (const Json& error = answer.elements().at(2); !error.is_null())
      throw std::runtime_error(request + ": " + error["message"].text());
    return answer.elements().at(3);
  }

  [[nodiscard]] std::string read_exactly(std::size_t size) const {
    std::string bytes(size, '\0');
    if (std::cmp_not_equal(recv(socket_, bytes.data(), size, MSG_WAITALL), size))
      throw std::runtime_error("Firefox has gone");
    return bytes;
  }
  Json receive() {
    std::string length;
    while (!length.ends_with(':')) length += read_exactly(1);
    return Json::parse(read_exactly(std::stoul(length)));
  }

  int socket_, calls_ = 0;
  std::optional<Subprocess> child_;
  std::string file_;
};

}  // namespace

std::unique_ptr<Browser> start_firefox(const fs::path& folder) {
  return std::make_unique<Firefox>(folder);
}

}  // namespace kerngauge::test
