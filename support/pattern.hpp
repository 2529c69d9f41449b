// A user's regular expression. PCRE2 runs it, since <regex> can overflow the stack or never end.
#pragma once

#include <memory>
#include <optional>
#include <string>

namespace kerngauge {

/// A pattern has Perl's syntax and matches anywhere in a name. The empty one matches every name.
class Pattern {
 public:
  Pattern() : Pattern("") {}
  explicit Pattern(const std::string& expression);

  bool operator()(const std::string& name) const { return find(name).has_value(); }
  /// False only if no name that starts so can match.
  [[nodiscard]] bool may_match_after(const std::string& start) const;
  /// Puts the text, as it is, in place of the first match.
  [[nodiscard]] std::string replace(const std::string& name, const std::string& text) const;

 private:
  struct Compiled;
  struct Place {
    std::size_t start, end;
  };
  [[nodiscard]] std::optional<Place> find(const std::string& name) const;

  std::shared_ptr<const Compiled> compiled_;
};

/// An expression that matches just this text, in the Perl, ECMAScript and POSIX extended syntaxes
/// alike.
std::string literal_pattern(std::string_view text);

}  // namespace kerngauge
