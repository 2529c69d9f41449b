#include "tests/helpers/browser.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "support/process/memory_file.hpp"

namespace kerngauge::test {

Browser::Browser(const fs::path& folder) {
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
  child_.emplace(command, Subprocess::Setting{.descriptors = {{STDERR_FILENO, chatter.descriptor()},
                                                              {3, ends[1]},
                                                              {4, ends[1]}},
                                              .own_group = true});
  close(ends[1]);
  const Json target = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
  session_ =
      call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}})["sessionId"].text();
  for (const std::string domain : {"Page", "Runtime", "Log", "Network"}) call(domain + ".enable");
}

Browser::~Browser() {
  close(socket_);  // It ends when its pipe does.
  if (child_) child_->wait(30);
}

void Browser::open(const fs::path& page, bool dark) {
  const Json scheme =
      Json::Object{{"name", "prefers-color-scheme"}, {"value", dark ? "dark" : "light"}};
  call("Emulation.setEmulatedMedia", {{"features", Json::Array{scheme}}});
  page_ = "file://" + page.string();
  call("Page.navigate", {{"url", page_}});
  while (evaluate("document.readyState + location.protocol").text() != "completefile:")
    usleep(10000);
}

Json Browser::evaluate(const std::string& expression) {
  const Json answer =
      call("Runtime.evaluate", {{"expression", expression}, {"returnByValue", true}});
  if (!answer["exceptionDetails"].is_null())
    throw std::runtime_error(expression + ": " + answer.compact());
  return answer["result"]["value"];
}

void Browser::type(const std::string& text) { call("Input.insertText", {{"text", text}}); }

Json Browser::call(const std::string& method, const Json::Object& parameters) {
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

Json Browser::receive() {
  while (unread_.find('\0') == std::string::npos) {
    std::array<char, 65536> chunk{};
    const ssize_t size = read(socket_, chunk.data(), chunk.size());
    if (size <= 0) throw std::runtime_error("Chromium has gone");
    unread_.append(chunk.data(), static_cast<std::size_t>(size));
  }
  Json message = Json::parse(unread_.substr(0, unread_.find('\0')));
  unread_.erase(0, unread_.find('\0') + 1);
  const std::string event = message["method"].text(),
                    url = message["params"]["request"]["url"].text();
  if (event == "Page.javascriptDialogOpening") throw std::runtime_error("a dialog opened");
  if (event == "Runtime.exceptionThrown" || event == "Runtime.consoleAPICalled" ||
      event == "Log.entryAdded")
    complaints.push_back(message.compact());
  if (event == "Network.requestWillBeSent" && url != page_) requests.push_back(url);
  return message;
}

}  // namespace kerngauge::test
