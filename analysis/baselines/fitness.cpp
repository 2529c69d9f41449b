#include "analysis/baselines/fitness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kerngauge {

void require_fit(const RunResult& run) {
  const auto refuse = [&](const std::string& cause) {
    throw std::invalid_argument(fmt::format("{} is no baseline: {}", run.source, cause));
  };
  const Json& ours = run.context["kerngauge"];
  const auto failed = std::ranges::find_if(run.cases, &CaseResult::failed);
  const bool has_times = std::ranges::count(run.cases, Status::ok, &CaseResult::status) > 0;
  if (failed != run.cases.end() && (!ours.is_null() || !has_times)) {
    throw std::runtime_error(
        fmt::format("{} is no baseline: {}: {}", run.source, failed->name, failed->failure()));
  }
  if (ours.is_null()) return;
  if (!ours["shard"].is_null()) refuse("it is one shard of a run; 'kerngauge merge' joins them");
  const std::string build = ours["build_type"].text();
  if (build != "Release" && build != "RelWithDebInfo") {
    refuse(fmt::format("it is from a debug build ('{}'); build with -DCMAKE_BUILD_TYPE=Release",
                       build));
  }
  if (const double planned = ours["cases"].get_or(0.0);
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

const RunResult* twin_of(const CaseResult& result, const Json& context, const History& history) {
  const auto is_close = [](double one, double other) { return std::abs(one / other - 1) < 1e-5; };
  for (const auto* runs : {&history.timed, &history.noise}) {
    for (const auto& [run, old, number] : *runs) {
      const auto agree = [&, other = run](const char* key) {
        return other->context[key] == context[key];
      };
      if (number > 0 && agree("date") && agree("host_name") && agree("labels") &&
          std::ranges::equal(old->rounds, result.rounds, is_close, &Round::seconds,
                             &Round::seconds))
        return run;
    }
  }
  return nullptr;
}

}  // namespace kerngauge
