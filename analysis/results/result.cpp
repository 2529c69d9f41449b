#include "analysis/results/result.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/statistics.hpp"
#include "support/text.hpp"

namespace kerngauge {

std::string status_name(Status status) { return status_names.at(static_cast<std::size_t>(status)); }

bool Round::interrupted() const {
  return std::ranges::any_of(disturbances, [](const std::string& each) {
    return each == stopped_mark || each == starved_mark;
  });
}

double Work::load() const {
  constexpr std::array bandwidths{"copy", "triad", "l1", "l2", "l3", "upload", "download"};
  return std::ranges::count(bandwidths, ceiling) > 0 ? bytes : operations;
}

std::string Work::rate_text(double amount, const char* per) const {
  if (items == 0) return fmt::format("{}B/{}", format_metric(bytes / amount), per);
  const std::string count = format_metric(items / amount);
  return fmt::format("{}{}{}/{}", count, count.ends_with(' ') ? "" : " ", unit, per);
}

std::string CaseResult::outcome() const {
  return unverified() ? unverified_note : status_name(status);
}

std::string CaseResult::failure() const {
  if (!failed()) return "";
  return status >= Status::untimed ? message : fmt::format("{}: {}", status_name(status), message);
}

bool CaseResult::always_interrupted() const {
  return !rounds.empty() && std::ranges::all_of(rounds, &Round::interrupted);
}

std::vector<double> CaseResult::times(double Round::* clock) const {
  const bool takes_all = always_interrupted();
  std::vector<double> seconds;
  seconds.reserve(rounds.size());
  for (const Round& round : rounds) {
    if (takes_all || !round.interrupted()) seconds.push_back(round.*clock);
  }
  return seconds;
}

double CaseResult::centre(double Round::* clock) const {
  return rounds.size() == 1 ? rounds.front().*clock : median(times(clock));
}

Rates CaseResult::rates_of_work(double seconds) const {
  return {work.items / seconds, work.operations / seconds, work.bytes / seconds,
          ceiling_rate > 0 ? work.load() / ceiling_rate / seconds : 0};
}

Rates CaseResult::rates() const {
  if (rounds.empty()) return {};
  Rates found = rates_of_work(centre());
  for (std::size_t i = 0; i < found.size(); ++i) {
    std::vector<double> counted;
    for (const Round& round : rounds) {
      const auto rate = round.counters.find(rate_names.at(i));
      if (rate != round.counters.end() && std::isfinite(rate->second) && rate->second > 0)
        counted.push_back(rate->second);
    }
    if (!counted.empty()) found.at(i) = rate_scale * median(counted);
  }
  return found;
}

double CaseResult::watts() const {
  const auto found = sustained.counters.find("watts");
  return found != sustained.counters.end() ? found->second : 0;
}

CaseResult blank_result_of(const CaseId& id) {
  const std::string name = id.name();
  const std::string count =
      id.phase == Phase::cold ? fmt::format("/iterations:{}", cold_iterations) : "";
  return {.id = id, .name = name, .full_name = name + count + "/manual_time"};
}

double CaseResult::layers_milliseconds() const {
  double sum = 0;
  for (const LayerResult& layer : layers) sum += layer.milliseconds;
  return sum;
}

double CaseResult::ceiling_share_of(const LayerResult& layer) const {
  // The case's ceiling allows for the mean effort of its layers.
  double operations = 0, effort = 0;
  for (const LayerResult& each : layers) {
    operations += each.operations;
    effort += each.operations * each.effort;
  }
  const double most = ceiling_rate * effort * layer.milliseconds / 1e3;
  return most > 0 ? id.threads * layer.operations * layer.effort * operations / most : 0;
}

namespace {

void absorb_layers(CaseResult& total, const CaseResult& later) {
  auto& rounds = total.layers_of_rounds;
  if (rounds.empty() && !total.layers.empty())
    rounds.emplace(total.layers_milliseconds(), total.layers);
  rounds.emplace(later.layers_milliseconds(), later.layers);
  total.layers = std::next(rounds.begin(), std::ssize(rounds) / 2)->second;
}

}  // namespace

void absorb(CaseResult& total, CaseResult later) {
  if (later.status == Status::unavailable && !total.rounds.empty()) later.status = Status::error;
  if (later.status != Status::ok || total.rounds.empty()) {
    total = std::move(later);
  } else {
    total.rounds.insert(total.rounds.end(), later.rounds.begin(), later.rounds.end());
    total.notes.merge(later.notes);
    if (!later.layers.empty()) absorb_layers(total, later);
    if (later.sustained.iterations > 0) total.sustained = std::move(later.sustained);
  }
}

ExitStatus status_of(std::span<const CaseResult> results) {
  const auto is_broken = [](const CaseResult& each) {
    return (each.failed() && each.status != Status::skipped) || !each.counts.fault.empty();
  };
  if (std::ranges::any_of(results, is_broken)) return ExitStatus::failed;
  if (std::ranges::any_of(results, [](const auto& each) { return !each.counts.blind.empty(); }))
    return ExitStatus::no_verdict;
  const bool some_ran = std::ranges::count(results, Status::ok, &CaseResult::status) > 0;
  return some_ran ? ExitStatus::done : ExitStatus::bad_input;
}

std::map<std::string, WorkloadSummary>& workload_summaries() {
  static std::map<std::string, WorkloadSummary> summaries;
  return summaries;
}

}  // namespace kerngauge
