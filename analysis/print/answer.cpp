// What a run comes down to: the fastest variant of each workload on each device.
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "analysis/print/footnotes.hpp"
#include "analysis/print/summary.hpp"
#include "support/table.hpp"

namespace kerngauge {
namespace {

double rate_of(const CaseResult& result) {
  return (result.work.items > 0 ? result.work.items : result.work.bytes) / result.centre();
}

/// Frames differ in size, and a transfer has no items.
double size_of_work(const Work& work) {
  if (work.unit == "frames") return work.operations;
  return work.items > 0 ? work.items : work.bytes;
}

/// The fastest case of the largest problem, of those that have a ceiling if any has.
const CaseResult& best_of(const std::vector<const CaseResult*>& results) {
  const auto rank = [](const CaseResult* each) {
    return std::tuple(each->id.phase == Phase::steady, each->ceiling_rate > 0,
                      size_of_work(each->work));
  };
  const CaseId& largest = (*std::ranges::max_element(results, {}, rank))->id;
  return **std::ranges::max_element(results, {}, [&](const CaseResult* each) {
    return each->id.axes == largest.axes && each->id.phase == largest.phase ? rate_of(*each) : 0;
  });
}

std::string problem_of(const CaseId& id) {
  std::vector<std::string> parts;
  parts.reserve(id.axes.size() + 1);
  for (const auto& [axis, value] : id.axes) parts.push_back(fmt::format("{} {}", axis, value));
  if (id.phase != Phase::steady) parts.push_back(fmt::format("phase {}", phase_name(id.phase)));
  return fmt::format("{}{}{}", id.workload, parts.empty() ? "" : ": ", fmt::join(parts, ", "));
}

/// A line for each device, with its best rate of the three ceilings that bound most cases.
std::string ceiling_lines(std::span<const CaseResult> results) {
  std::map<std::string, std::map<std::string, const CaseResult*>> best;
  for (const CaseResult& result : results) {
    if (result.id.workload != "peak" || result.rounds.empty() || result.id.phase != Phase::steady)
      continue;
    const std::string& what = result.id.axes.at(0).second;
    if (what != "f32" && what != "i8" && what != "copy") continue;
    const CaseResult*& kept = best[result.id.device][what];
    if (kept == nullptr || rate_of(result) > rate_of(*kept)) kept = &result;
  }
  std::string text;
  for (const auto& [device, ceilings] : best) {
    std::vector<std::string> rates;
    for (const auto& [what, result] : ceilings)
      rates.push_back(what + ' ' + result->work.rate_text(result->centre(), "s"));
    text += printable(fmt::format("Peak of {}: {}", device, fmt::join(rates, ", "))) + '\n';
  }
  return text;
}

}  // namespace

std::string answer_text(std::span<const CaseResult> results, bool colour) {
  std::map<std::pair<std::string, std::string>, std::vector<const CaseResult*>> groups;
  for (const CaseResult& result : results) {
    // A ceiling, or the cost of a call, has no rival.
    const bool has_rivals = result.id.workload != "peak" && result.id.workload != "runtime";
    if (has_rivals && !result.rounds.empty())
      groups[{result.id.workload, result.id.device}].push_back(&result);
  }
  Table table({{"  device"},
               {"fastest"},
               {"threads", Align::right},
               {"time", Align::right},
               {"rate", Align::right},
               {"of peak", Align::right}});
  Footnotes footnotes({});
  std::string problem;
  for (const auto& [key, members] : groups) {
    const CaseResult& best = best_of(members);
    if (problem_of(best.id) != problem) table.add({problem = problem_of(best.id)});
    table.add({"  " + best.id.device,
               best.id.variant + footnotes.marks(best) + (best.unverified() ? " UNVERIFIED" : ""),
               std::to_string(best.id.threads), format_seconds(best.centre()),
               best.work.rate_text(best.centre(), "s"), share_cell(best)},
              best.unverified() ? Tone::warning : Tone::plain);
  }
  const std::string ceilings = ceiling_lines(results);
  if (groups.empty()) return ceilings.empty() ? "" : ceilings + '\n';
  return "The fastest variant on each device, at its largest problem:\n" + table.render(colour) +
         footnotes.render() + ceilings + '\n';
}

}  // namespace kerngauge
