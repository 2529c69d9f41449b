#include <fmt/ranges.h>

#include <map>

#include "analysis/print/verdict_output.hpp"
#include "analysis/print/verdict_wording.hpp"
#include "support/text.hpp"

namespace kerngauge {
namespace {

std::string escaped(std::string_view raw) {
  static const std::map<char, const char*> entities{
      {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}};
  std::string text;
  for (const char c : printable(raw))
    text += entities.contains(c) ? entities.at(c) : std::string(1, c);
  return text;
}

std::string message_of(const CaseVerdict& verdict) {
  std::string text = verdict_name(verdict.judgement.verdict);
  if (verdict.timed()) {
    const std::vector<std::string> cells = timing_cells(verdict);
    for (std::size_t i = 0; i < cells.size(); ++i)
      text += fmt::format(", {} {}", timing_titles.at(i), cells[i]);
  }
  if (!verdict.functions.empty()) text += ", grew most in " + verdict.functions.front().name;
  const std::string remark = remark_on(verdict);
  return remark.empty() ? text : fmt::format("{}: {}", text, remark);
}

/// The element that marks the case, or nothing if it passed.
std::string mark_of(const CaseVerdict& verdict, const Comparison& comparison) {
  if (verdict.timed() && comparison.hardware_differs()) return "skipped";
  if (verdict.fails()) return verdict.timed() ? "failure" : "error";
  if (verdict.withholds_pass()) return "failure";
  const Verdict outcome = verdict.judgement.verdict;
  return outcome <= Verdict::inconclusive || outcome == Verdict::skipped ? "skipped" : "";
}

}  // namespace

std::string verdict_junit(const Comparison& comparison) {
  std::string body;
  std::map<std::string, std::size_t> counts;
  std::size_t tests = 0;
  const auto add = [&](const std::string& name, const std::string& mark, const std::string& message,
                       const std::string& more) {
    ++tests;
    ++counts[mark];
    body += fmt::format(R"(    <testcase classname="kerngauge" name="{}">)", escaped(name));
    body += mark.empty() ? fmt::format("<system-out>{}</system-out>", escaped(message))
                         : fmt::format(R"(<{0} message="{1}">{2}</{0}>)", mark, escaped(message),
                                       escaped(more));
    body += "</testcase>\n";
  };
  for (const CaseVerdict& each : comparison.cases) {
    const std::string rule = excusing_rule(each, comparison);
    add(label_of(each), mark_of(each, comparison), message_of(each),
        rule.empty() ? "" : fmt::format("{} {}", how_to_excuse(comparison), rule));
  }
  for (const HostVerdict& host : comparison.hosts) {
    std::string mark = host.verdict == "pass" ? "" : "skipped";
    if (host.status == ExitStatus::regression || host.is_suspect) mark = "failure";
    if (host.status == ExitStatus::failed) mark = "error";
    add("node " + host.name, mark,
        fmt::format("{} {} {}", host.verdict, typical_ratio(host), remark_on(host)), "");
  }
  // A gate that did not pass must not look green where only this file is read.
  if (comparison.status() != ExitStatus::done && counts["failure"] + counts["error"] == 0) {
    add("verdict", "error", headline(comparison),
        fmt::format("{}", fmt::join(findings(comparison), " ")));
  }
  const std::string totals = fmt::format(R"(name="kerngauge" tests="{}" failures="{}" errors="{}")",
                                         tests, counts["failure"], counts["error"]);
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite {0} skipped="{1}">
{2}  </testsuite>
</testsuites>
)",
                     totals, counts["skipped"], body);
}

}  // namespace kerngauge
