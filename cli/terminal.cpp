#include "cli/terminal.hpp"

#include <unistd.h>

#include <cstdlib>

#include "support/table.hpp"

namespace kerngauge::cli {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

bool is_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0 && variable("TERM") != "dumb";
}

bool takes_colour(std::FILE* stream) { return is_terminal(stream) && variable("NO_COLOR").empty(); }

void print_result(std::string_view text) { write_file("-", text); }

void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) print_note("warning: " + printable(warning) + '\n');
}

}  // namespace kerngauge::cli
