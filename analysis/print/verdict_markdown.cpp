#include <fmt/ranges.h>

#include <cmath>

#include "analysis/print/area_verdicts.hpp"
#include "analysis/print/verdict_output.hpp"
#include "analysis/print/verdict_wording.hpp"
#include "support/text.hpp"

namespace kerngauge {
namespace {

// GitHub takes 65536 characters in a comment. These leave room for the headings and the findings.
constexpr std::size_t room_for_lead = 12000, room_for_notes = 4000, room_for_rules = 6000,
                      room_for_cases = 32000, room_for_rollout = 1500;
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
  return fmt::format("| {} | {} | {} | {} |", code(label_of(verdict), true),
                     verdict.fails() || verdict.withholds_pass() ? "**" + name + "**" : name,
                     fmt::join(cells, " | "), code(remark_on(verdict), true));
}

std::string table_of(const std::vector<std::string>& rows, std::size_t room) {
  return fmt::format("| case | verdict | {} | |\n|---|---|--:|--:|--:|--:|--:|---|---|---|\n{}",
                     fmt::join(timing_titles, " | "), fitting(rows, room));
}

/// What got slower, by how much, and in which functions.
std::string slowdown_of(const CaseVerdict& verdict) {
  constexpr std::size_t most_functions = 3;
  const Metric& metric = verdict.metric;
  const bool has_share = verdict.base_value > 0 && verdict.new_value > 0;
  const char* const change = verdict.new_value < verdict.base_value ? "less" : "more";
  std::string text = fmt::format(
      "- {}{}: **{}{} {}**, {} → {}{}", code(verdict.name),
      verdict.is_suspect() ? ", a suspect" : "",
      has_share ? format_percent(std::abs((verdict.new_value / verdict.base_value) - 1)) + ' ' : "",
      change, metric.is_count() || metric.is_time() ? metric.name : code(metric.name),
      metric.format(verdict.base_value), metric.format(verdict.new_value),
      verdict.excused.empty() ? "" : ", excused: " + code(verdict.excused));
  for (const Growth& function :
       std::span(verdict.functions).first(std::min(verdict.functions.size(), most_functions)))
    text +=
        fmt::format("\n  - {} in {}", growth_cells(function, verdict).back(), code(function.name));
  return text;
}

/// Since when the cases are slower, and how to narrow that down.
std::string since_when(const Comparison& comparison) {
  static const Pattern is_commit("^[0-9a-f]{7,64}(-modified)?$");
  const auto shown = [](const std::string& commit) {
    return code(is_commit(commit) ? commit.substr(0, 12) : commit);
  };
  const std::string &base = comparison.base_identity.commit, &newer = comparison.new_commit;
  if (base.empty()) {
    return comparison.base_date.empty() || comparison.were_interleaved
               ? ""
               : fmt::format("Slower since the base's last run, of {}.\n\n",
                             code(comparison.base_date));
  }
  std::string text = "Slower since " + shown(base);
  if (!newer.empty())
    text += fmt::format(", and measured at {}{}", shown(newer),
                        newer.ends_with("-modified") ? " with changes" : "");
  if (is_commit(base) && is_commit(newer) && !newer.ends_with("-modified") && base != newer &&
      comparison.bisection.empty())
    text += fmt::format(". `kerngauge bisect {:.12} {:.12}` finds the commit", base, newer);
  return text + ".\n\n";
}

std::string rollout_of(const Comparison& comparison, const Rollout& rollout) {
  std::vector<std::string> versions, gaps;
  for (const Difference& each : rollout.versions)
    versions.push_back(fmt::format("| {} | {} | {} |", code(each.field, true),
                                   code(each.base, true), code(each.newer, true)));
  std::string text =
      fmt::format("| version | base | new |\n|---|---|---|\n{}\n| {} |\n|---|---|--:|--:|---|\n",
                  fitting(versions, room_for_rollout), fmt::join(area_titles, " | "));
  for (const AreaVerdict& each : area_verdicts(comparison)) {
    std::vector<std::string> cells = each.cells();
    if (!each.passes) cells[1] = "**" + cells[1] + "**";
    text += fmt::format("| {} |\n", fmt::join(cells, " | "));
  }
  for (const std::string& each : rollout.not_covered) gaps.push_back("- " + code(each));
  return fmt::format("{}\nNot covered:\n\n{}\n", text, fitting(gaps, room_for_rollout));
}

std::vector<std::string> notes_on(const Comparison& comparison) {
  std::vector<std::string> notes;
  for (const Difference& each : other_differences(comparison)) {
    if (each.field == "commit" && comparison.count(Verdict::slower) > 0) continue;  // Said above.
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
  return notes;
}

}  // namespace

std::string verdict_markdown(const Comparison& comparison) {
  std::vector<std::string> slowdowns, notable, rules;
  std::map<Verdict, std::vector<std::string>> folded;
  for (const CaseVerdict& each : comparison.cases) {
    if (each.looks_slower()) slowdowns.push_back(slowdown_of(each));
    const bool is_quiet = each.judgement.verdict >= Verdict::same && !each.withholds_pass();
    (is_quiet ? folded[each.judgement.verdict] : notable).push_back(row_of(each));
    // An indented block has no fence for a name to close.
    if (const std::string rule = excusing_rule(each, comparison); !rule.empty())
      rules.push_back("    " + rule);
  }
  for (std::size_t i = 0; i + 1 < rules.size(); ++i) rules[i] += ',';

  std::string text = fmt::format("### kerngauge: {}\n\n", headline(comparison));
  if (comparison.rollout) text += rollout_of(comparison, *comparison.rollout);
  std::vector<std::string> conclusion;
  conclusion.reserve(comparison.bisection.size());
  for (const std::string& line : comparison.bisection) conclusion.push_back(code(line) + '\n');
  text += fitting(conclusion, room_for_notes);
  if (!slowdowns.empty()) text += fitting(slowdowns, room_for_lead) + '\n' + since_when(comparison);
  std::size_t room = room_for_cases;
  const auto take_room = [&](const std::vector<std::string>& rows) {
    std::string table = table_of(rows, room);
    room -= std::min(table.size(), room);
    return table;
  };
  if (!notable.empty()) text += take_room(notable) + '\n';
  if (const auto notes = notes_on(comparison); !notes.empty())
    text += fitting(notes, room_for_notes) + '\n';
  text += fmt::format("{}\n", fmt::join(findings(comparison), "\n\n"));
  if (!rules.empty())
    text += fmt::format("\n{}\n\n{}", how_to_excuse(comparison), fitting(rules, room_for_rules));
  for (const auto& [verdict, rows] : folded) {
    text += fmt::format(
        "\n<details><summary>{} {}</summary>\n\n{}\n</details>\n", counted(rows.size(), "case"),
        verdict == Verdict::same ? "the same" : verdict_name(verdict), take_room(rows));
  }
  return text;
}

}  // namespace kerngauge
