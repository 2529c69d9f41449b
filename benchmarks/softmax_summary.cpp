// Which softmax wins over a sweep of the axis `classes`, and where `auto` picks a slower one.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/results/result.hpp"
#include "support/statistics.hpp"
#include "support/text.hpp"

namespace kerngauge::softmax {
namespace {

/// The cases that differ only in variant and classes.
struct Sweep {
  std::string title;
  std::map<std::size_t, std::vector<const CaseResult*>> by_classes;
};

double seconds_of(const CaseResult* result) { return median(result->times()); }
bool is_automatic(const CaseResult* result) { return result->notes.contains("ran"); }
std::string code_of(const CaseResult* result) {
  return is_automatic(result) ? result->notes.at("ran") : result->id.variant;
}
bool on_board(const CaseId& id) { return id.device.starts_with("dpu"); }

/// A board's unit competes with its processor, since both work in the host's memory.
std::vector<Sweep> sweeps_in(std::span<const CaseResult* const> results) {
  const bool has_board = std::ranges::any_of(results, on_board, &CaseResult::id);
  std::vector<Sweep> sweeps;
  for (const CaseResult* result : results) {
    const CaseId& id = result->id;
    const auto classes = std::ranges::find(id.axes, "classes", &AxisValues::value_type::first);
    if (classes == id.axes.end() || result->rounds.empty() || id.phase != Phase::steady) continue;
    std::string title =
        has_board && (id.device == "cpu" || on_board(id)) ? "cpu and dpu" : id.device;
    for (const auto& [axis, value] : id.axes) {
      if (axis != "classes") title += fmt::format(", {} {}", axis, value);
    }
    title += ", " + counted(id.threads, "thread");
    auto sweep = std::ranges::find(sweeps, title, &Sweep::title);
    if (sweep == sweeps.end()) sweep = sweeps.insert(sweep, {title});
    sweep->by_classes[std::strtoull(classes->second.c_str(), nullptr, 10)].push_back(result);
  }
  return sweeps;
}

std::string sweep_text(const Sweep& sweep) {
  struct Range {
    std::string variant;
    std::size_t first, last;
  };
  std::vector<Range> ranges;
  std::string poor_choices;
  for (const auto& [classes, members] : sweep.by_classes) {
    const CaseResult* const best = std::ranges::min(members, {}, seconds_of);
    const std::string winner = code_of(best) + (best->unverified() ? " (unverified)" : "");
    if (ranges.empty() || ranges.back().variant != winner)
      ranges.push_back({winner, classes, classes});
    ranges.back().last = classes;
    for (const CaseResult* each : members) {
      if (!is_automatic(each) || code_of(each) == code_of(best)) continue;
      // A choice counts as slower only if its rounds and the best one's do not overlap.
      if (std::ranges::min(each->times()) <= std::ranges::max(best->times())) continue;
      poor_choices += wrapped(
          printable(fmt::format(
              "At {} classes, {} on {} picks {}, which is slower: {:.3g} times the time of {}.",
              classes, each->id.variant, each->id.device, code_of(each),
              seconds_of(each) / seconds_of(best), code_of(best))),
          "    ");
    }
  }
  std::string text = printable("Fastest by classes on " + sweep.title + ":") + '\n';
  for (const auto& [variant, first, last] : ranges) {
    text += fmt::format("  {}{}: {}\n", first, last > first ? fmt::format(" to {}", last) : "",
                        printable(variant));
  }
  return text + poor_choices;
}

std::string crossover_text(std::span<const CaseResult* const> results, bool /*colour*/) {
  std::string text;
  for (const Sweep& sweep : sweeps_in(results)) {
    const bool contested = std::ranges::any_of(
        sweep.by_classes, [](const auto& point) { return point.second.size() > 1; });
    if (contested && sweep.by_classes.size() > 1) text += sweep_text(sweep);
  }
  return text.empty() ? text : text + '\n';
}

const bool summarised = workload_summaries().emplace("softmax", crossover_text).second;

}  // namespace
}  // namespace kerngauge::softmax
