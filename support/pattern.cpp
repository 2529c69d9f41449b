#include "support/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fmt/format.h>
#include <pcre2.h>

#include <array>
#include <stdexcept>

#include "support/errors.hpp"

namespace kerngauge {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

PCRE2_SPTR bytes_of(const std::string& text) { return reinterpret_cast<PCRE2_SPTR>(text.c_str()); }

std::string pcre2_message(int error) {
  std::array<PCRE2_UCHAR, 256> text{};
  pcre2_get_error_message(error, text.data(), text.size());
  return reinterpret_cast<const char*>(text.data());
}

/// Limits that stop, within milliseconds, an expression that backtracks without end.
pcre2_match_context* match_limits() {
  static pcre2_match_context* const limits = [] {
    pcre2_match_context* const context = pcre2_match_context_create(nullptr);
    pcre2_set_match_limit(context, 1'000'000);
    pcre2_set_heap_limit(context, 65536);  // In KiB.
    return context;
  }();
  return limits;
}

}  // namespace

struct Pattern::Compiled {
  std::string expression;
  Owned<pcre2_code> code;
};

Pattern::Pattern(const std::string& expression) {
  int error = 0;
  std::size_t offset = 0;
  Owned<pcre2_code> code(pcre2_compile(bytes_of(expression), expression.size(),
                                       PCRE2_DOLLAR_ENDONLY, &error, &offset, nullptr),
                         pcre2_code_free);
  if (!code) {
    throw UsageError(
        fmt::format("'{}' is not a regular expression: {}", expression,
                    expression.starts_with('*') ? "write .* for any text" : pcre2_message(error)));
  }
  compiled_ = std::make_shared<const Compiled>(Compiled{expression, std::move(code)});
}

std::optional<Pattern::Place> Pattern::find(const std::string& name) const {
  thread_local const Owned<pcre2_match_data> match(pcre2_match_data_create(1, nullptr),
                                                   pcre2_match_data_free);
  const int outcome = pcre2_match(compiled_->code.get(), bytes_of(name), name.size(), 0, 0,
                                  match.get(), match_limits());
  if (outcome == PCRE2_ERROR_NOMATCH) return std::nullopt;
  if (outcome < 0) {
    throw UsageError(fmt::format("cannot match '{}' against '{}': {}", compiled_->expression, name,
                                 pcre2_message(outcome)));
  }
  const std::size_t* const ends = pcre2_get_ovector_pointer(match.get());
  return Place{ends[0], ends[1]};
}

bool Pattern::may_match_after(const std::string& start) const {
  std::uint32_t options = 0;
  pcre2_pattern_info(compiled_->code.get(), PCRE2_INFO_ALLOPTIONS, &options);
  const Owned<pcre2_match_data> match(pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  return (options & PCRE2_ANCHORED) == 0 ||
         pcre2_match(compiled_->code.get(), bytes_of(start), start.size(), 0, PCRE2_PARTIAL_HARD,
                     match.get(), match_limits()) != PCRE2_ERROR_NOMATCH;
}

std::string Pattern::replace(const std::string& name, const std::string& text) const {
  const std::optional<Place> place = find(name);
  return place ? name.substr(0, place->start) + text + name.substr(place->end) : name;
}

std::string literal_pattern(std::string_view text) {
  std::string expression;
  for (const char c : text) {
    // A lone ] is literal in each syntax, and POSIX allows no backslash before it or before }.
    if (std::string_view("\\^$.|?*+()[{").find(c) != std::string_view::npos) expression += '\\';
    expression += c == '}' ? std::string("[}]") : std::string(1, c);
  }
  return expression;
}

}  // namespace kerngauge
