// A team's rules for its gate. docs/policy.md describes the file.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "support/pattern.hpp"

namespace kerngauge {

struct Rule {
  std::string match;
  Pattern matches;
  std::optional<double> threshold, accept;
  std::optional<std::string> rename;
  bool advisory = false;
  std::optional<bool> removed;
  std::string metric;  ///< If not empty, the only metric that the rule is about.
  std::string base, reason;
};

/// What the "base" of an `accept` rule can name.
struct BaseIdentity {
  std::string commit;  ///< Empty if the base's commit is not known.
  std::string digest;  ///< A digest of the base's results or program: "xxh3:9f86d081884c7d65".

  /// The commit if it is one, or else the digest. A rule with this lapses when the base changes.
  [[nodiscard]] std::string for_rule() const;
};

class Policy {
 public:
  /// A fault is a UsageError that names the file and the rule.
  static Policy read(const std::filesystem::path& path);

  /// This policy without the `accept` rules that were written for another base.
  [[nodiscard]] Policy for_base(const BaseIdentity& base, std::vector<std::string>& warnings) const;
  [[nodiscard]] Policy only_renames() const;
  void warn_of_unused_rules(std::span<const std::string> names,
                            std::vector<std::string>& warnings) const;

  /// The last rule that says how to judge the case. Null if none does.
  [[nodiscard]] const Rule* rule_for(const std::string& name,
                                     const std::string& metric = "time") const;
  [[nodiscard]] const Rule* removal_of(const std::string& name, const std::string& metric) const;
  /// What the new side calls a case of the base.
  [[nodiscard]] std::string renamed(const std::string& name) const;
  [[nodiscard]] const std::string& source() const { return source_; }

 private:
  const Rule* last_matching(const std::string& name, const std::string& metric,
                            bool (*is_of_kind)(const Rule&)) const;

  std::string source_;
  std::vector<Rule> rules_;
};

/// Parses "5%" as 0.05. Throws UsageError, naming `what`.
double parse_percent(const std::string& what, const std::string& text);

}  // namespace kerngauge
