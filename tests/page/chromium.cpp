// Chromium, over its debugging pipe.
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "support/process/memory_file.hpp"
#include "support/process/subprocess.hpp"
#include "tests/page/browser.hpp"

namespace kerngauge::test {
namespace {

class Chromium : public Browser {
 public:
  explicit Chromium(const fs::path& folder) {
    std::array<int, 2> ends{};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    socket_ = ends[0];
    // It opens only our own page, and its sandbox cannot start as root or in most containers.
    const Command command{"chromium",
                          "--headless",
                          "--no-sandbox",
                          "--disable-gpu",
                          "--no-first-run",
                          "--disable-background-networking",
                          "--disable-component-update",
                          "--host-resolver-rules=MAP * ~NOTFOUND",
                          "--remote-debugging-pipe",
                          "--user-data-dir=" + folder.string(),
                          "about:blank"};
    const MemoryFile chatter;
    child_.emplace(
        command,
        Subprocess::Setting{
            .descriptors = {{STDERR_FILENO, chatter.descriptor()}, {3, ends[1]}, {4, ends[1]}},
            .own_group = true});
    close(ends[1]);
    const Json target = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
    session_ = call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}})["sessionId"]
                   .text();
    for (const std::string domain : {"Page", "Runtime", "Log", "Network"}) call(domain + ".enable");
    call("Emulation.setFocusEmulationEnabled", {{"enabled", true}});
  }
  ~Chromium() override {
    close(socket_);  // It ends when its pipe does.
    if (child_) child_->wait(30);
  }

  void open(const std::string& address) override {
    const std::string file = address.substr(0, address.find('#'));
    if (std::exchange(file_, file) == file) load("Page.navigate", {{"url", "about:blank"}});
    load("Page.navigate", {{"url", address}});
  }
  void reload() override { load("Page.reload", {}); }

  Json evaluate(const std::string& expression) override {
    const Json answer =
        call("Runtime.evaluate",
             {{"expression", expression}, {"returnByValue", true}, {"awaitPromise", true}});
    if (!answer["exceptionDetails"].is_null())
      throw std::runtime_error(expression + ": " + answer.compact());
    return answer["result"]["value"];
  }

  void type(const std::string& ascii) override { call("Input.insertText", {{"text", ascii}}); }
  void press(const Key& key) override {
    constexpr int shift = 8;
    for (const char* type : {"keyDown", "keyUp"}) {
      call("Input.dispatchKeyEvent", {{"type", type},
                                      {"key", key.name},
                                      {"text", key.text},
                                      {"windowsVirtualKeyCode", key.code},
                                      {"modifiers", key.with_shift ? shift : 0}});
    }
  }

  void set_size(int width, int height) override {
    call("Emulation.setDeviceMetricsOverride",
         {{"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}});
  }
  void prefer_dark(bool dark) override {
    const Json scheme =
        Json::Object{{"name", "prefers-color-scheme"}, {"value", dark ? "dark" : "light"}};
    call("Emulation.setEmulatedMedia", {{"features", Json::Array{scheme}}});
  }
  Words take_complaints() override { return std::exchange(complaints_, {}); }

 private:
  void load(const std::string& method, const Json::Object& parameters) {
    has_loaded_ = false;
    call(method, parameters);
    while (!has_loaded_) receive();
  }

  Json call(const std::string& method, const Json::Object& parameters = {}) {
    Json request = Json::Object{{"id", ++calls_}, {"method", method}, {"params", parameters}};
    if (!session_.empty()) request.set("sessionId", session_);
    const std::string text = request.compact();
    send(socket_, text.c_str(), text.size() + 1, MSG_NOSIGNAL);
    for (;;) {
      const Json message = receive();
      if (!message["error"].is_null()) throw std::runtime_error(method + ": " + message.compact());
      if (message["id"] == request["id"]) return message["result"];
    }
  }

  Json receive() {
    while (unread_.find('\0') == std::string::npos) {
      std::array<char, 65536> chunk{};
      const ssize_t size = read(socket_, chunk.data(), chunk.size());
      if (size <= 0) throw std::runtime_error("Chromium has gone");
      unread_.append(chunk.data(), static_cast<std::size_t>(size));
    }
    Json message = Json::parse(unread_.substr(0, unread_.find('\0')));
    unread_.erase(0, unread_.find('\0') + 1);
    const std::string event = message["method"].text();
    if (event == "Page.javascriptDialogOpening") throw std::runtime_error("a dialog opened");
    if (event == "Page.loadEventFired") has_loaded_ = true;
    const bool loads_more =
        event == "Network.requestWillBeSent" && message["params"]["request"]["url"].text() != file_;
    if (loads_more || event == "Runtime.exceptionThrown" || event == "Runtime.consoleAPICalled" ||
        event == "Log.entryAdded")
      complaints_.push_back(message.compact());
    return message;
  }

  int socket_ = -1, calls_ = 0;
  bool has_loaded_ = false;
  std::optional<Subprocess> child_;
  std::string session_, unread_, file_;
  Words complaints_;
};

}  // namespace

std::unique_ptr<Browser> start_chromium(const fs::path& folder) {
  return std::make_unique<Chromium>(folder);
}

}  // namespace kerngauge::test
