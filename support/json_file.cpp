#include "support/json_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "support/pattern.hpp"
#include "support/text.hpp"

namespace kerngauge {
namespace {

constexpr std::string_view json_blanks = " \t\r\n";

std::string_view after_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(json_blanks), text.size()));
}

/// Where an object opens with one of the two keys of a result file. npos if none does.
std::size_t find_document(std::string_view text) {
  for (std::size_t at = text.find('{'); at != std::string_view::npos; at = text.find('{', at + 1)) {
    const std::string_view key = after_blanks(text.substr(at + 1));
    if (key.starts_with("\"context\"") || key.starts_with("\"benchmarks\"")) return at;
  }
  return std::string_view::npos;
}

std::string likely_cause(std::string_view text, std::size_t at) {
  const std::string_view before = text.substr(0, at), after = text.substr(at);
  if (after.find('}') == std::string_view::npos) return "it is cut short: the run did not finish";
  // The parser stops after the comma, or in a list after the 0 of "1,07".
  static const Pattern ends_in_decimal_comma(R"(\d,0?$)");
  if (std::isdigit(static_cast<unsigned char>(after.front())) != 0 &&
      ends_in_decimal_comma(std::string(before.substr(at - std::min<std::size_t>(at, 3))))) {
    return "numbers have a decimal comma; run the benchmark in the C locale (LC_ALL=C)";
  }
  return "";
}

[[noreturn]] void refuse_at(const std::string& source, std::string_view text, std::size_t at,
                            const std::string& cause) {
  const std::string_view before = text.substr(0, at);
  throw UsageError(fmt::format("{}, line {}, column {}: {}", source,
                               std::ranges::count(before, '\n') + 1, at - before.rfind('\n'),
                               cause));
}

}  // namespace

JsonFile parse_json_file(std::string bytes, const std::string& source, bool among_other_text,
                         const Json::RowTaker& take_row) {
  const std::string decoded = decoded_text(std::move(bytes), source);
  const std::string_view text = decoded;
  if (const std::size_t valid = valid_utf8_length(text); valid < text.size())
    refuse_at(source, text, valid, "this is not UTF-8 or UTF-16 text");
  if (after_blanks(text).empty()) {
    throw UsageError(source + " is empty" +
                     (among_other_text ? ", as when a filter matches no benchmark" : ""));
  }
  std::size_t start = among_other_text ? find_document(text) : 0;
  if (start == std::string_view::npos) {
    if (text.find("\"estimated\"") != std::string_view::npos) {
      throw UsageError(source +
                       " holds an estimate, and only measured results are compared or kept");
    }
    if (!after_blanks(text).starts_with('{')) {
      throw UsageError(source +
                       " is not Google Benchmark's JSON; write that with "
                       "--benchmark_out=FILE --benchmark_out_format=json");
    }
    start = 0;
  }
  std::string_view rest = text.substr(start);
  JsonFile file;
  try {
    file.value =
        among_other_text ? Json::parse_front(rest, take_row) : Json::parse(std::exchange(rest, {}));
  } catch (const JsonSyntaxError& error) {
    const std::size_t at = start + error.offset;
    const std::string cause = among_other_text ? likely_cause(text, at) : "";
    refuse_at(source, text, at, cause.empty() ? std::string("not JSON: ") + error.what() : cause);
  }
  if (const std::size_t second = find_document(rest); second != std::string_view::npos) {
    refuse_at(source, text, text.size() - rest.size() + second,
              "a second run starts here; give each run a file of its own, in one folder");
  }
  file.had_other_text = !after_blanks(text.substr(0, start)).empty() || !after_blanks(rest).empty();
  return file;
}

}  // namespace kerngauge
