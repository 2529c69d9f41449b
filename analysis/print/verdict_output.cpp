#include "analysis/print/verdict_output.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/print/area_verdicts.hpp"
#include "analysis/print/verdict_wording.hpp"
#include "support/json_fields.hpp"
#include "support/table.hpp"

namespace kerngauge {
namespace {

Tone verdict_tone(const CaseVerdict& verdict) {
  if (verdict.fails() || verdict.withholds_pass()) return Tone::bad;
  if (verdict.judgement.verdict <= Verdict::inconclusive) return Tone::warning;
  return verdict.judgement.verdict == Verdict::faster ? Tone::good : Tone::plain;
}

std::string case_table(const Comparison& comparison, bool colour) {
  std::vector<Table::Column> columns{{"case"}, {"verdict"}};
  if (!comparison.judges_only_time())
    columns.push_back({"metric", Align::left, Table::Role::detail});
  for (const char* title : timing_titles) columns.push_back({title, Align::right});
  // The evidence and the clock are mostly the same for all cases.
  for (Table::Column& column : std::span(columns).last(2)) column.role = Table::Role::detail;
  columns.emplace_back();
  Table table(columns);
  bool any = false;
  for (const CaseVerdict& each : comparison.cases) {
    // A rollout's areas stand for their hundred cases.
    if (comparison.rollout && each.judgement.verdict == Verdict::same && !each.withholds_pass())
      continue;
    any = true;
    std::vector<std::string> cells{each.name, verdict_name(each.judgement.verdict)};
    if (!comparison.judges_only_time()) cells.push_back(each.metric.name);
    if (each.timed()) std::ranges::move(timing_cells(each), std::back_inserter(cells));
    cells.push_back(remark_on(each));
    table.add(std::move(cells), verdict_tone(each));
  }
  return any ? table.render(colour) + '\n' : "";
}

std::string rollout_text(const Comparison& comparison, const Rollout& rollout, bool colour) {
  Table versions({{"version"}, {"base"}, {"new"}});
  for (const Difference& each : rollout.versions)
    versions.add({each.field, each.base, each.newer},
                 each.base == each.newer ? Tone::plain : Tone::heading);
  Table table({{area_titles[0]},
               {area_titles[1]},
               {area_titles[2], Align::right},
               {area_titles[3], Align::right},
               {area_titles[4]}});
  for (const AreaVerdict& each : area_verdicts(comparison))
    table.add(each.cells(), each.passes ? Tone::plain : Tone::bad);
  return fmt::format(
      "{}\n{}\n{}\n\n", versions.render(colour), table.render(colour),
      printable(fmt::format("Not covered: {}.", fmt::join(rollout.not_covered, "; "))));
}

std::string function_tables(const Comparison& comparison, bool colour) {
  std::string text;
  for (const CaseVerdict& each : comparison.cases) {
    if (each.functions.empty()) continue;
    Table table({{"base", Align::right},
                 {"new", Align::right},
                 {"of the case", Align::right},
                 {"function"}});
    for (const Growth& function : each.functions) {
      std::vector<std::string> cells = growth_cells(function, each);
      cells.push_back(function.name);
      table.add(std::move(cells));
    }
    text += fmt::format("What grew in {}:\n{}\n", printable(label_of(each)), table.render(colour));
  }
  return text;
}

std::string host_table(const Comparison& comparison, bool colour) {
  Table table({{"node"}, {"verdict"}, {"median ratio", Align::right}, {}});
  bool any = false;
  for (const HostVerdict& host : comparison.hosts) {
    if (!host.is_named(comparison.options.threshold)) continue;
    table.add({host.name, host.verdict, typical_ratio(host), remark_on(host)},
              host.status == ExitStatus::done ? Tone::warning : Tone::bad);
    any = true;
  }
  return any ? table.render(colour) + '\n' : "";
}

Json differences_json(const std::vector<Difference>& differences) {
  Json::Array rows;
  for (const Difference& each : differences) {
    rows.emplace_back(
        Json::Object{{"field", each.field}, {"base", each.base}, {"new", each.newer}});
  }
  return rows;
}

Json functions_json(const CaseVerdict& verdict) {
  Json::Array rows;
  for (const Growth& each : verdict.functions) {
    rows.emplace_back(Json::Object{{"name", each.name},
                                   {"base", each.base},
                                   {"new", each.newer},
                                   {"unit", unit_of_functions(verdict)}});
  }
  return rows;
}

Json areas_json(const Comparison& comparison) {
  Json::Array rows;
  for (const AreaVerdict& each : area_verdicts(comparison)) {
    Json& row = rows.emplace_back(
        Json::Object{{"area", each.area}, {"verdict", each.verdict}, {"cases", each.cases}});
    if (each.worst == 0) continue;
    row.set("geomean", each.geomean);
    row.set("worst", each.worst);
  }
  return rows;
}

Json cases_json(const std::vector<CaseVerdict>& cases) {
  Json::Array rows;
  for (const CaseVerdict& each : cases) {
    const Judgement& judged = each.judgement;
    Json& row = rows.emplace_back(Json::Object{{"name", each.name},
                                               {"metric", each.metric.name},
                                               {"verdict", verdict_name(judged.verdict)}});
    if (!each.area.empty()) row.set("area", each.area);
    if (each.timed()) {
      row.set("ratio", judged.ratio);
      row.set("interval", Json::Array{judged.interval.low, judged.interval.high});
      row.set("could_see", judged.visible);
      row.set("evidence", evidence_name(judged.evidence));
      row.set("samples", each.samples);
      row.set(each.metric.is_in_seconds() ? "base_seconds" : "base", each.base_value);
      row.set(each.metric.is_in_seconds() ? "new_seconds" : "new", each.new_value);
      if (*each.clock != '\0') row.set("clock", each.clock);
    }
    if (each.looks_slower()) row.set("functions", functions_json(each));
    if (each.is_suspect()) row.set("suspect", true);
    if (!each.detail.empty()) row.set("detail", each.detail);
    if (!each.excused.empty()) row.set("excused", each.excused);
  }
  return rows;
}

}  // namespace

std::string verdict_text(const Comparison& comparison, bool colour) {
  std::string text;
  for (const Difference& each : other_differences(comparison)) {
    text +=
        printable(fmt::format("{} differs: {} -> {}", each.field, each.base, each.newer)) + '\n';
  }
  if (!text.empty()) text += '\n';
  if (comparison.rollout) text.insert(0, rollout_text(comparison, *comparison.rollout, colour));
  text += case_table(comparison, colour) + function_tables(comparison, colour) +
          host_table(comparison, colour);
  for (const std::string& line : findings(comparison)) text += line + '\n';
  std::vector<std::string> rules;
  for (const CaseVerdict& each : comparison.cases) {
    if (std::string rule = excusing_rule(each, comparison); !rule.empty())
      rules.push_back(std::move(rule));
  }
  if (!rules.empty())
    text += fmt::format("{}\n  {}\n", how_to_excuse(comparison), fmt::join(rules, ",\n  "));
  const Tone tone = comparison.status() == ExitStatus::done ? Tone::heading : Tone::bad;
  return text + painted("Verdict: " + headline(comparison), tone, colour) + '\n';
}

Json host_json(const HostVerdict& host) {
  Json row = Json::Object{{"name", host.name}, {"verdict", host.verdict}};
  if (host.typical.ratio > 0) row.set("ratio", host.typical.ratio);
  if (host.is_suspect) row.set("suspect", true);
  if (const std::string remark = remark_on(host); !remark.empty()) row.set("detail", remark);
  row.set("differences", differences_json(host.differences));
  row.set("cases", cases_json(host.cases));
  return row;
}

Json verdict_document(const Comparison& comparison) {
  Json document = Json::Object{
      {"verdict", comparison.verdict()},
      {"geomean", comparison.geomean()},
      {"differences", differences_json(comparison.differences)},
      {"warnings", Json::Array(comparison.warnings.begin(), comparison.warnings.end())},
      {"cases", cases_json(comparison.cases)}};
  if (const std::string& commit = comparison.base_identity.commit; !commit.empty())
    document.set("base_commit", commit);
  if (!comparison.new_commit.empty()) document.set("new_commit", comparison.new_commit);
  if (comparison.rollout) {
    document.set("versions", differences_json(comparison.rollout->versions));
    document.set("areas", areas_json(comparison));
    document.set("not_covered", to_json(comparison.rollout->not_covered));
  }
  if (!comparison.hosts.empty()) {
    Json::Array hosts;
    for (const HostVerdict& host : comparison.hosts) hosts.push_back(host_json(host));
    document.set("fleet", verdict_without_hosts(comparison));
    document.set("hosts", std::move(hosts));
  }
  return document;
}

}  // namespace kerngauge
