#include "support/terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>

#include "support/files.hpp"
#include "support/text.hpp"

namespace kerngauge {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::size_t terminal_width(int descriptor) {
  constexpr std::size_t usual = 80;
  winsize size{};
  const std::size_t columns =
      ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0
          ? size.ws_col
          : std::strtoul(std::string(variable("COLUMNS")).c_str(), nullptr, 10);
  return columns == 0 ? usual : columns;
}

// A child that is forked to do the work keeps it, though its own output goes elsewhere.
const std::size_t columns_at_start = isatty(STDOUT_FILENO) != 0 ? terminal_width(STDOUT_FILENO) : 0;

}  // namespace

bool is_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0 && variable("TERM") != "dumb";
}

bool takes_colour(std::FILE* stream) { return is_terminal(stream) && variable("NO_COLOR").empty(); }

std::size_t output_columns() { return columns_at_start; }

void print_result(std::string_view text) {
  write_file("-",
             output_columns() > 0 ? with_lines_broken(text, output_columns()) : std::string(text));
}

void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) print_remark("warning: " + printable(warning) + '\n');
}

void print_remark(const std::string& text) {
  print_note(is_terminal(stderr) ? with_lines_broken(text, terminal_width(STDERR_FILENO)) : text);
}

ProgressBar::~ProgressBar() {
  if (drawn_ > 0) print_note('\r' + std::string(drawn_, ' ') + '\r');
}

double ProgressBar::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void ProgressBar::draw(double seconds_left, const std::string& activity) {
  if (!is_terminal(stderr)) return;
  constexpr std::size_t cells = 20;
  const double share = seconds_left < 0 ? 0 : elapsed() / (elapsed() + seconds_left);
  const std::string bar(static_cast<std::size_t>(share * cells), '#');
  const auto seconds = static_cast<long>(std::ceil(seconds_left));
  const std::string left =
      seconds < 0 ? "-:--" : fmt::format("{}:{:02}", seconds / 60, seconds % 60);
  std::string line = fmt::format("[{:<{}}] {} left  {}", bar, cells, left, printable(activity));
  drawn_ = terminal_width(STDERR_FILENO) - 1;
  line.resize(drawn_, ' ');
  print_note('\r' + line + '\r');
}

}  // namespace kerngauge
