#include "support/process/shell_words.hpp"

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "support/errors.hpp"

namespace kerngauge {

std::vector<std::string> split_words(const std::string& command) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = '\0';
  for (std::size_t i = 0; i < command.size(); ++i) {
    const char c = command[i];
    if (quote == '\0' && (c == ' ' || c == '\t' || c == '\n')) {
      in_word = false;
      continue;
    }
    const bool can_escape = c == '\\' && quote != '\'' && i + 1 < command.size();
    if (can_escape && command[i + 1] == '\n') {
      ++i;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (can_escape && (quote == '\0' ||
                       std::string_view("\"\\$`").find(command[i + 1]) != std::string_view::npos)) {
      words.back() += command[++i];
    } else if (c == quote) {
      quote = '\0';
    } else if (quote == '\0' && (c == '\'' || c == '"')) {
      quote = c;
    } else {
      words.back() += c;
    }
  }
  if (quote != '\0') throw UsageError("a quote is not closed in: " + command);
  return words;
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-' || c == '_';
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return word + "'";
}

}  // namespace kerngauge
