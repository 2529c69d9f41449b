#include "analysis/results/name_pattern.hpp"

#include "analysis/results/reader.hpp"
#include "support/errors.hpp"

namespace kerngauge {

std::optional<CaseId> pasted_case(const std::string& text) {
  static const Pattern is_expression(R"([*?|()[\]{}\\^$]|\.\+|^/)");
  return is_expression(text) ? std::nullopt : parse_case_name(without_suffixes(text));
}

Pattern name_pattern(const std::string& text) {
  if (const std::optional<CaseId> id = pasted_case(text))
    return Pattern('^' + literal_pattern(id->name()) + '$');
  if (text.empty()) return {};
  static const Pattern ends_with_a_value(R"(\w:(\d+|\(\d+(\|\d+)*\))$)");
  std::string expression;
  for (const char c : text + '|') {
    if ((c == '|' || c == ')') && ends_with_a_value(expression)) expression += R"((?!\d))";
    expression += c;
  }
  try {
    return Pattern(expression + '^' + literal_pattern(text) + '$');
  } catch (const UsageError&) {
    return Pattern(text);  // Its fault is told in the user's own words.
  }
}

}  // namespace kerngauge
