#include "analysis/break_even.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <sstream>

#include "analysis/statistics.hpp"
#include "analysis/table.hpp"

namespace kerngauge {
namespace {

/// A variant on a device at one thread count.
struct Contender {
  CaseId id;
  std::map<std::string, double> seconds;  ///< By phase.

  [[nodiscard]] bool on_processor() const { return id.device == "cpu"; }
  [[nodiscard]] double steady() const { return seconds.at("steady"); }
  [[nodiscard]] bool is_complete() const {
    return seconds.contains("first") && seconds.contains("steady") &&
           (on_processor() || (seconds.contains("upload") && seconds.contains("download")));
  }
};

using Contenders = std::vector<Contender>;

/// Only cases with the same axes do the same work. The order is that of the results.
std::vector<Contenders> by_problem(std::span<const CaseResult* const> results) {
  std::vector<Contenders> problems;
  for (const CaseResult* result : results) {
    if (result->rounds.empty() || result->unverified()) continue;
    CaseId id = result->id;
    id.phase.clear();
    auto problem = std::ranges::find_if(
        problems, [&](const Contenders& each) { return each[0].id.axes == id.axes; });
    Contenders& members = problem == problems.end() ? problems.emplace_back() : *problem;
    auto member = std::ranges::find(members, id, &Contender::id);
    if (member == members.end()) member = members.insert(member, {id});
    member->seconds[result->id.phase] = median(result->times());
  }
  for (Contenders& members : problems) std::erase_if(members, std::not_fn(&Contender::is_complete));
  return problems;
}

std::string own_times(const Contender& contender) {
  const auto time = [&](const char* phase) { return format_seconds(contender.seconds.at(phase)); };
  const CaseId& id = contender.id;
  const bool counts_threads = contender.on_processor() || id.threads > 1;
  std::string text = fmt::format(
      "{}: {}{} takes {} for the first call, then {} for each operation.", id.device, id.variant,
      counts_threads ? " on " + counted(id.threads, "thread") : "", time("first"), time("steady"));
  if (!contender.on_processor()) {
    text += fmt::format(" Upload takes {} and download {}.", time("upload"), time("download"));
  }
  return text;
}

std::string against(const Contender& device, const Contender& processor) {
  const double gain = processor.steady() - device.steady();
  const std::string ratio = fmt::format(" It has {:.3g} times the speed of the processor's best,",
                                        processor.steady() / device.steady());
  if (gain <= 0) return ratio + " so it never overtakes it.";
  const auto operations_to_win = [&](double lead) {
    return static_cast<std::size_t>(std::max(lead, 0.0) / gain) + 1;
  };
  const double transfers = device.seconds.at("upload") + device.seconds.at("download");
  const double start_up = device.seconds.at("first") - processor.seconds.at("first");
  return ratio + fmt::format(
                     " and overtakes it from {} per transfer. In a new process, with its first "
                     "call, it needs {}.",
                     counted(operations_to_win(transfers), "operation"),
                     operations_to_win(transfers + start_up + gain));
}

std::string wrapped(const std::string& paragraph) {
  constexpr std::size_t columns = 100;
  std::istringstream words(printable(paragraph));
  std::string text, line = " ";
  for (std::string word; words >> word; line += ' ' + word) {
    if (line.size() + word.size() < columns) continue;
    text += line + '\n';
    line = "   ";
  }
  return text + line + '\n';
}

std::string problem_text(Contenders members) {
  // The fastest of each device, and the processor first.
  std::ranges::stable_sort(members, {}, [](const Contender& each) {
    return std::tuple(!each.on_processor(), each.id.device, each.steady());
  });
  const auto slower =
      std::ranges::unique(members, {}, [](const Contender& each) { return each.id.device; });
  members.erase(slower.begin(), slower.end());

  std::vector<std::string> axes;
  for (const auto& [axis, value] : members[0].id.axes)
    axes.push_back(fmt::format("{} {}", axis, value));
  std::string text =
      printable(fmt::format("The fastest {} of each device, with {}:", members[0].id.workload,
                            fmt::join(axes, ", "))) +
      '\n';
  for (const Contender& each : members) {
    const bool compared = members[0].on_processor() && !each.on_processor();
    text += wrapped(own_times(each) + (compared ? against(each, members[0]) : ""));
  }
  if (!members[0].on_processor()) {
    text +=
        wrapped("The processor was not timed on this problem, so there is nothing to overtake.");
  }
  return text + '\n';
}

}  // namespace

std::string break_even_text(std::span<const CaseResult* const> results) {
  std::string text;
  for (const Contenders& members : by_problem(results)) {
    // Ceilings and networks have neither phase.
    const bool has_transfers = std::ranges::any_of(members, [](const Contender& each) {
      return each.seconds.contains("upload") || each.seconds.contains("roundtrip");
    });
    if (has_transfers) text += problem_text(members);
  }
  return text;
}

}  // namespace kerngauge
