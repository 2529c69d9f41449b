#include <fmt/ranges.h>

#include "analysis/print/verdict_output.hpp"
#include "analysis/print/verdict_wording.hpp"
#include "support/text.hpp"

namespace kerngauge {
namespace {

// GitHub takes 65536 characters in a comment. These leave room for the headings and the findings.
constexpr std::size_t room_for_notes = 4000, room_for_rules = 8000, room_for_cases = 42000;
constexpr std::size_t longest_text = 1000;

/// A code span, in which nothing is markup, a link or a mention.
std::string code(std::string_view raw, bool in_table = false) {
  std::size_t length = std::min(raw.size(), longest_text);
  while (length > 0 && !is_utf8(raw.substr(0, length))) --length;
  std::string text;
  for (const char c : printable(raw.substr(0, length)))
    text += c == '|' && in_table ? "\\|" : std::string(1, c);
  if (length < raw.size()) text += "...";
  if (text.empty()) return "";
  std::string fence = "`";
  while (text.find(fence) != std::string::npos) fence += '`';
  const char* const gap = fence.size() > 1 ? " " : "";
  return fmt::format("{0}{1}{2}{1}{0}", fence, gap, text);
}

/// As many of the lines as fit, and how many more there are.
std::string fitting(const std::vector<std::string>& lines, std::size_t room) {
  std::string text;
  std::size_t shown = 0;
  for (; shown < lines.size() && text.size() + lines[shown].size() < room; ++shown)
    text += lines[shown] + '\n';
  if (shown < lines.size())
    text += fmt::format("\nAnd {} more; `--json` has them all.\n", lines.size() - shown);
  return text;
}

std::string row_of(const CaseVerdict& verdict) {
  const std::string name = verdict_name(verdict.judgement.verdict);
  const auto cells =
      verdict.timed() ? timing_cells(verdict) : std::vector<std::string>(timing_titles.size());
  return fmt::format("| {} | {} | {} | {} |", code(verdict.name, true),
                     verdict.fails() || verdict.withholds_pass() ? "**" + name + "**" : name,
                     fmt::join(cells, " | "), code(remark_on(verdict), true));
}

std::string table_of(const std::vector<std::string>& rows, std::size_t room) {
  return fmt::format("| case | verdict | {} | |\n|---|---|--:|--:|--:|--:|--:|---|---|---|\n{}",
                     fmt::join(timing_titles, " | "), fitting(rows, room));
}

}  // namespace

std::string verdict_markdown(const Comparison& comparison) {
  std::vector<std::string> notes, notable, unchanged, rules;
  for (const Difference& each : comparison.differences) {
    notes.push_back(
        fmt::format("- {} differs: {} → {}", code(each.field), code(each.base), code(each.newer)));
  }
  for (const HostVerdict& host : comparison.hosts) {
    if (!host.is_named(comparison.options.threshold)) continue;
    notes.push_back(fmt::format("- Node {}: **{}** {} {}", code(host.name), host.verdict,
                                typical_ratio(host), code(remark_on(host))));
  }
  for (const std::string& warning : comparison.warnings)
    notes.push_back("- Warning: " + code(warning));
  for (const CaseVerdict& each : comparison.cases) {
    const bool is_quiet = each.judgement.verdict == Verdict::same && !each.undetected;
    (is_quiet ? unchanged : notable).push_back(row_of(each));
    // An indented block has no fence for a name to close.
    if (const std::string rule = excusing_rule(each, comparison); !rule.empty())
      rules.push_back("    " + rule);
  }
  for (std::size_t i = 0; i + 1 < rules.size(); ++i) rules[i] += ',';

  std::string text = fmt::format("### kerngauge: {}\n\n", headline(comparison));
  if (!notes.empty()) text += fitting(notes, room_for_notes) + '\n';
  const std::string table = notable.empty() ? "" : table_of(notable, room_for_cases) + '\n';
  text += fmt::format("{}{}\n", table, fmt::join(findings(comparison), "\n\n"));
  if (!rules.empty())
    text += fmt::format("\n{}\n\n{}", how_to_excuse(comparison), fitting(rules, room_for_rules));
  if (!unchanged.empty()) {
    text +=
        fmt::format("\n<details><summary>{} the same</summary>\n\n{}\n</details>\n",
                    counted(unchanged.size(), "case"),
                    table_of(unchanged, room_for_cases - std::min(table.size(), room_for_cases)));
  }
  return text;
}

}  // namespace kerngauge
