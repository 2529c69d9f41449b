#include "analysis/baselines/fitness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kerngauge {

void require_fit(const RunResult& run) {
  const auto refuse = [&](const std::string& cause) {
    throw UsageError(fmt::format("{} is no baseline: {}", run.source, cause));
  };
  const RunContext& context = run.context;
  const auto failed = std::ranges::find_if(run.cases, &CaseResult::failed);
  const bool has_times = std::ranges::count(run.cases, Status::ok, &CaseResult::status) > 0;
  if (failed != run.cases.end() && (context.is_ours || !has_times)) {
    throw std::runtime_error(
        fmt::format("{} is no baseline: {}: {}", run.source, failed->name, failed->failure()));
  }
  for (const CaseResult& each : run.cases) {
    if (each.counts.fault.empty()) continue;
    throw std::runtime_error(
        fmt::format("{} is no baseline: {}: {}", run.source, each.name, each.counts.fault));
  }
  if (!context.is_ours) return;
  if (!context.shard.is_null()) refuse("it is one shard of a run; 'kerngauge merge' joins them");
  const std::string& build = context.build_type;
  if (build != "Release" && build != "RelWithDebInfo") {
    refuse(fmt::format("it is from a debug build ('{}'); build with -DCMAKE_BUILD_TYPE=Release",
                       build));
  }
  if (const double planned = context.planned_cases;
      static_cast<double>(run.cases.size()) < planned) {
    refuse(
        fmt::format("the run is unfinished: it has {} of its {} cases", run.cases.size(), planned));
  }
}

void leave_out_disturbed_rounds(CaseResult& result) {
  // A kernel that reaches the power limit in every round simply runs that way.
  const auto only_power = [](const Round& round) {
    return round.disturbances == std::vector<std::string>{power_limit_mark};
  };
  const bool has_calm = std::ranges::any_of(
      result.rounds, [](const Round& each) { return each.disturbances.empty(); });
  std::erase_if(result.rounds, [&](const Round& round) {
    return !round.disturbances.empty() && (has_calm || !only_power(round));
  });
}

const RunResult* twin_of(const CaseResult& result, const RunContext& context,
                         const History& history) {
  const auto is_close = [](double one, double other) { return std::abs(one / other - 1) < 1e-5; };
  for (const auto* runs : {&history.timed, &history.noise}) {
    for (const auto& [run, old, number] : *runs) {
      const RunContext& other = run->context;
      if (number > 0 && other.date == context.date && other.host == context.host &&
          other.labels == context.labels &&
          std::ranges::equal(old->rounds, result.rounds, is_close, &Round::seconds,
                             &Round::seconds))
        return run;
    }
  }
  return nullptr;
}

}  // namespace kerngauge
