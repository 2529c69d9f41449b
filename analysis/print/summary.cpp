#include "analysis/print/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "analysis/print/footnotes.hpp"
#include "support/statistics.hpp"
#include "support/table.hpp"

namespace kerngauge {
namespace {

using TimedCases = std::map<std::string, const CaseResult*>;

std::vector<std::string> power_cells(const CaseResult& result) {
  if (result.watts() == 0) return {"-", "-", "-"};
  const double joules = result.watts() * result.sustained.seconds;
  return {fmt::format("{:.{}f} W", result.watts(), result.watts() < 10 ? 1 : 0),
          format_joules(joules), result.work.rate_text(joules, "J")};
}

std::string speed_up_cell(const CaseResult& result, double seconds, const TimedCases& timed) {
  CaseId plainest = result.id;
  plainest.variant = result.plainest;
  const auto found = timed.find(plainest.name());
  if (found == timed.end()) return "-";
  // A variant may size its work to the device.
  const double own = result.work.load(), other = found->second->work.load();
  return fmt::format("{:.2f}x",
                     (own > 0 && other > 0 ? own / other : 1) * found->second->centre() / seconds);
}

Tone tone_of(const CaseResult& result) {
  if (result.failed()) return Tone::bad;
  return result.unverified() ? Tone::warning : Tone::plain;
}

std::vector<std::string> axis_names(std::span<const CaseResult* const> results) {
  std::vector<std::string> names;
  for (const CaseResult* result : results) {
    for (const auto& [axis, value] : result->id.axes) {
      if (std::ranges::find(names, axis) == names.end()) names.push_back(axis);
    }
  }
  return names;
}

/// By device, and then by the axes in turn: sizes by their values, and words in the order met.
void sort_for_table(std::vector<const CaseResult*>& results) {
  const std::vector<std::string> axes = axis_names(results);
  std::map<std::string, double> words;
  std::map<const CaseResult*, std::tuple<std::string, int, std::vector<double>>> keys;
  for (const CaseResult* result : results) {
    std::vector<double> sizes(axes.size(), -1);
    for (const auto& [axis, value] : result->id.axes) {
      double& size = sizes[static_cast<std::size_t>(std::ranges::find(axes, axis) - axes.begin())] =
          1;
      for (const std::string& side : split(value, 'x')) size *= std::strtod(side.c_str(), nullptr);
      if (value.find_first_not_of("0123456789x") != std::string::npos)
        size = words.emplace(value, words.size()).first->second;
    }
    const std::vector<std::string> device = split(result->id.device + ":0", ':');
    keys[result] = {device[0], static_cast<int>(std::strtol(device[1].c_str(), nullptr, 10)),
                    sizes};
  }
  std::ranges::stable_sort(results, {},
                           [&](const CaseResult* each) -> const auto& { return keys[each]; });
}

std::string workload_table(std::span<const CaseResult* const> results, const TimedCases& timed,
                           bool colour) {
  const std::vector<std::string> axes = axis_names(results);
  constexpr Table::Role key = Table::Role::key;
  std::vector<Table::Column> columns{{results.front()->id.workload}, {"device", Align::left, key}};
  for (const std::string& axis : axes) columns.push_back({axis, Align::right, key});
  columns.insert(columns.end(), {{"threads", Align::right, key},
                                 {"phase", Align::left, Table::Role::detail},
                                 {"time", Align::right},
                                 {"spread", Align::right},
                                 {"rate", Align::right},
                                 {"of peak", Align::right},
                                 {"speed-up", Align::right, Table::Role::detail}});
  const bool with_power =
      std::ranges::any_of(results, [](const CaseResult* each) { return each->watts() > 0; });
  if (with_power) {
    columns.insert(
        columns.end(),
        {{"power", Align::right}, {"energy", Align::right}, {"for each joule", Align::right}});
  }
  Table table(columns);
  Footnotes footnotes(results);
  for (const CaseResult* result : results) {
    const CaseId& id = result->id;
    std::vector<std::string> cells{
        id.variant + footnotes.marks(*result) + (result->unverified() ? " UNVERIFIED" : ""),
        id.device};
    for (const std::string& axis : axes) {
      const auto found = std::ranges::find(id.axes, axis, &AxisValues::value_type::first);
      cells.push_back(found != id.axes.end() ? found->second : "");
    }
    cells.insert(cells.end(), {std::to_string(id.threads), phase_name(id.phase)});
    if (result->failed()) {
      cells.push_back("FAILED: " + status_name(result->status));
    } else {
      const double seconds = result->centre();
      cells.insert(cells.end(), {format_seconds(seconds), spread_cell(result->times()),
                                 result->work.rate_text(seconds, "s"), share_cell(*result),
                                 speed_up_cell(*result, seconds, timed)});
      if (with_power) std::ranges::move(power_cells(*result), std::back_inserter(cells));
    }
    table.add(cells, tone_of(*result));
  }
  return table.render(colour) + footnotes.render();
}

}  // namespace

std::string share_cell(const CaseResult& result) {
  if (result.ceiling_rate == 0) return "-";
  const double percent = 100 * result.work.load() / result.centre() / result.ceiling_rate;
  return fmt::format("{:.{}f}%", percent, percent < 10 ? 1 : 0);
}

std::string spread_cell(const std::vector<double>& times) {
  if (times.size() < 2) return "-";
  const auto [fastest, slowest] = std::ranges::minmax(times);
  return fmt::format("±{:.1f}%", 50 * (slowest - fastest) / median(times));
}

std::string timing_tables(std::span<const CaseResult> results, bool colour) {
  TimedCases timed;
  std::map<std::string, std::vector<const CaseResult*>> workloads;
  for (const CaseResult& result : results) {
    if (result.status == Status::unavailable) continue;
    if (!result.failed()) timed[result.id.name()] = &result;
    workloads[result.id.workload].push_back(&result);
  }
  std::string text;
  for (auto& [name, members] : workloads) {
    sort_for_table(members);
    text += workload_table(members, timed, colour) + '\n' + break_even_text(members);
    if (workload_summaries().contains(name)) text += workload_summaries().at(name)(members, colour);
  }
  return text;
}

std::string verification_table(std::span<const CaseResult> results, bool colour) {
  Table table({{"case"}, {"status"}, {"error", Align::right}, {"tolerance", Align::right}});
  for (const CaseResult& result : results) {
    std::vector<std::string> cells{result.id.name(), result.outcome()};
    if (result.status == Status::ok && !result.unverified()) {
      cells.push_back(fmt::format("{:.2g}", result.error));
      cells.push_back(fmt::format("{:.2g}", result.tolerance));
    }
    table.add(cells, tone_of(result));
  }
  return table.render(colour);
}

std::string closing_lines(std::span<const CaseResult> results, bool colour) {
  std::string text;
  std::set<std::string> reasons;
  for (const CaseResult& result : results) {
    if (result.unverified()) {
      text += fmt::format("{} {} is unverified: {}\n", painted("warning:", Tone::warning, colour),
                          printable(result.id.name()), printable(result.notes.at(unverified_note)));
    }
    if (result.failed()) {
      text += fmt::format("{} {}: {}\n", painted("FAILED", Tone::bad, colour), result.id.name(),
                          printable(result.message));
    } else if (result.status == Status::unavailable && reasons.insert(result.message).second) {
      const auto alike = std::ranges::count(results, result.message, &CaseResult::message);
      text += fmt::format("Left out: {}: {}\n",
                          name_and_others(result.id.name(), static_cast<std::size_t>(alike) - 1),
                          printable(result.message));
    }
  }
  const auto unverified = std::ranges::count_if(results, &CaseResult::unverified);
  const auto verified = std::ranges::count(results, Status::ok, &CaseResult::status) - unverified;
  return text + fmt::format("{} verified, {}{} failed\n",
                            counted(static_cast<std::size_t>(verified), "case"),
                            unverified > 0 ? fmt::format("{} unverified, ", unverified) : "",
                            std::ranges::count_if(results, &CaseResult::failed));
}

}  // namespace kerngauge
