#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "analysis/print/summary.hpp"
#include "support/statistics.hpp"
#include "support/text.hpp"

namespace kerngauge {
namespace {

/// A variant on a device at one thread count.
struct PhaseTimes {
  CaseId id;
  std::map<Phase, double> seconds;

  [[nodiscard]] bool on_processor() const { return id.device == "cpu"; }
  [[nodiscard]] double steady() const { return seconds.at(Phase::steady); }
  [[nodiscard]] bool is_complete() const {
    return seconds.contains(Phase::first) && seconds.contains(Phase::steady) &&
           (on_processor() ||
            (seconds.contains(Phase::upload) && seconds.contains(Phase::download)));
  }
};

using ProblemTimes = std::vector<PhaseTimes>;

/// Groups the results in order by their axes: only cases with the same axes do the same work.
std::vector<ProblemTimes> by_problem(std::span<const CaseResult* const> results) {
  std::vector<ProblemTimes> problems;
  for (const CaseResult* result : results) {
    if (result->rounds.empty() || result->unverified()) continue;
    CaseId id = result->id;
    id.phase = Phase::none;
    auto problem = std::ranges::find_if(
        problems, [&](const ProblemTimes& each) { return each[0].id.axes == id.axes; });
    ProblemTimes& members = problem == problems.end() ? problems.emplace_back() : *problem;
    auto member = std::ranges::find(members, id, &PhaseTimes::id);
    if (member == members.end()) member = members.insert(member, {id});
    member->seconds[result->id.phase] = median(result->times());
  }
  for (ProblemTimes& members : problems)
    std::erase_if(members, std::not_fn(&PhaseTimes::is_complete));
  return problems;
}

std::string own_times(const PhaseTimes& times) {
  const auto time = [&](Phase phase) { return format_seconds(times.seconds.at(phase)); };
  const CaseId& id = times.id;
  const bool counts_threads = times.on_processor() || id.threads > 1;
  std::string text =
      fmt::format("{}: {}{} takes {} for the first call, then {} for each operation.", id.device,
                  id.variant, counts_threads ? " on " + counted(id.threads, "thread") : "",
                  time(Phase::first), time(Phase::steady));
  if (!times.on_processor()) {
    text += fmt::format(" Upload takes {} and download {}.", time(Phase::upload),
                        time(Phase::download));
  }
  return text;
}

std::string against(const PhaseTimes& device, const PhaseTimes& processor) {
  const double gain = processor.steady() - device.steady();
  const std::string ratio = fmt::format(" It has {:.3g} times the speed of the processor's best,",
                                        processor.steady() / device.steady());
  if (gain <= 0) return ratio + " so it never overtakes it.";
  const auto operations_to_win = [&](double lead) {
    return static_cast<std::size_t>(std::max(lead, 0.0) / gain) + 1;
  };
  const double transfers = device.seconds.at(Phase::upload) + device.seconds.at(Phase::download);
  const double start_up = device.seconds.at(Phase::first) - processor.seconds.at(Phase::first);
  return ratio + fmt::format(
                     " and overtakes it from {} per transfer. In a new process, with its first "
                     "call, it needs {}.",
                     counted(operations_to_win(transfers), "operation"),
                     operations_to_win(transfers + start_up + gain));
}

std::string problem_text(ProblemTimes members) {
  // Keep the fastest case of each device, with the processor first.
  std::ranges::stable_sort(members, {}, [](const PhaseTimes& each) {
    return std::tuple(!each.on_processor(), each.id.device, each.steady());
  });
  const auto slower =
      std::ranges::unique(members, {}, [](const PhaseTimes& each) { return each.id.device; });
  members.erase(slower.begin(), slower.end());

  std::vector<std::string> axes;
  for (const auto& [axis, value] : members[0].id.axes)
    axes.push_back(fmt::format("{} {}", axis, value));
  std::string text =
      printable(fmt::format("The fastest {} of each device, with {}:", members[0].id.workload,
                            fmt::join(axes, ", "))) +
      '\n';
  for (const PhaseTimes& each : members) {
    const bool compared = members[0].on_processor() && !each.on_processor();
    text += wrapped(own_times(each) + (compared ? against(each, members[0]) : ""), "    ");
  }
  if (!members[0].on_processor()) {
    text += wrapped("The processor was not timed on this problem, so there is nothing to overtake.",
                    "    ");
  }
  return text + '\n';
}

}  // namespace

std::string break_even_text(std::span<const CaseResult* const> results) {
  std::string text;
  for (const ProblemTimes& members : by_problem(results)) {
    // Ceilings and networks have neither `upload` nor `roundtrip`.
    const bool has_transfers = std::ranges::any_of(members, [](const PhaseTimes& each) {
      return each.seconds.contains(Phase::upload) || each.seconds.contains(Phase::roundtrip);
    });
    if (has_transfers) text += problem_text(members);
  }
  return text;
}

}  // namespace kerngauge
