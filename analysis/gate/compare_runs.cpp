#include "analysis/gate/compare_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/gate/case_verdict.hpp"
#include "analysis/gate/growth.hpp"
#include "analysis/gate/metric_verdict.hpp"
#include "analysis/gate/rollout.hpp"

namespace kerngauge {
namespace {

std::set<std::string> hosts_of(std::span<const RunResult> runs) {
  std::set<std::string> hosts;
  for (const RunResult& run : runs) hosts.insert(run.context.host);
  return hosts;
}

bool were_interleaved(std::span<const RunResult> base, std::span<const RunResult> newer) {
  if (base.size() != 1 || newer.size() != 1) return false;
  const std::string mark = base.front().context.interleaving;
  return !mark.empty() && mark == newer.front().context.interleaving;
}

/// Whether the new side must have a case of the base.
bool is_required(const History& history, const Scope& scope) {
  if (!history.expected) return false;
  if (history.newest.result == nullptr) return true;
  if (!scope.expected(history.newest)) return false;
  const Status status = history.newest.result->status;
  return !history.timed.empty() || status == Status::wrong || status == Status::unreached;
}

/// Leaves the cases that are selected, and that the new side has or must have.
void narrow(std::vector<Pairing>& pairings, const Scope& scope) {
  const bool had_any = !pairings.empty();
  std::erase_if(pairings, [&](const Pairing& each) {
    const CaseResult* const failure = each.new_failure();
    return !scope.selected(each.name) && (!scope.keeps_failures || failure == nullptr);
  });
  if (had_any && pairings.empty()) throw UsageError("the filter matches no case on either side");
  for (Pairing& each : pairings) {
    const bool lacks_it = each.newer.empty() || each.inputs_differ();
    if (each.base != nullptr && lacks_it && !is_required(*each.base, scope)) each.base = nullptr;
  }
  std::erase_if(pairings,
                [](const Pairing& each) { return each.base == nullptr && each.newer.empty(); });
}

/// What differs between each new run and the base's runs that are the newest for some case.
std::vector<Difference> differences_of(std::span<const Pairing> pairings, const RunResult& newest,
                                       std::span<const RunResult> newer, const Metrics& metrics) {
  std::map<const RunResult*, std::set<std::string>, std::greater<>> devices;
  for (const Pairing& each : pairings) {
    if (each.base == nullptr || each.base->newest.run == nullptr || each.newer.empty()) continue;
    devices[each.base->newest.run].insert(each.base->newest.result->id.device);
  }
  if (devices.empty()) devices[&newest];
  std::vector<Difference> found;
  for (const RunResult& run : newer) {
    if (std::ranges::any_of(found, &Difference::is_hardware)) break;
    found.clear();
    for (const auto& [old, used] : devices) {
      for (Difference& each : differences(old->context, run.context, used)) {
        each.is_hardware = (each.is_hardware && !has_only_counts(metrics)) ||
                           (each.moves_counts && has_counts(metrics));
        if (std::ranges::count(found, each.field, &Difference::field) == 0)
          found.push_back(std::move(each));
      }
    }
  }
  return found;
}

/// The devices that the base's runs found. Other programs' runs name none.
std::set<std::string> devices_of(std::span<const RunResult> runs) {
  std::set<std::string> devices{""};
  for (const RunResult& run : runs) {
    devices.merge(run.context.device_names());
    for (const CaseResult& each : run.cases) devices.insert(each.id.device);
  }
  return devices;
}

void add_untimed_cases(Comparison& comparison, std::span<const Pairing> pairings,
                       const Base& base) {
  const std::set<std::string> devices = devices_of(base.runs);
  for (const Pairing& each : pairings) {
    if (each.timed()) continue;
    CaseVerdict verdict = untimed_verdict(each);
    if (verdict.judgement.verdict == Verdict::added && !comparison.options.allow_no_baseline) {
      // The cases of a device that the base lacks are not new: the base could not see them.
      if (const std::string& device = each.newer.back().result->id.device;
          !devices.contains(device)) {
        verdict.doubt = Doubt::unmeasured;
        verdict.detail = "the base does not have the device " + device;
      }
    }
    for (const Metric& metric : comparison.options.metrics) {
      verdict.metric = metric;
      comparison.add(verdict);
    }
  }
}

/// Adds the verdict on a case that both sides ran, with the functions that explain it.
void add_explained(Comparison& comparison, CaseVerdict verdict, const Pairing& pairing,
                   const Metric& metric) {
  verdict.metric = metric;
  if (verdict.looks_slower()) {
    verdict.functions = functions_that_grew(verdict, pairing);
    const auto& notes = pairing.newer.back().result->notes;
    const auto cause = notes.find(no_functions_note);
    if (cause != notes.end() && std::ranges::count(comparison.warnings, cause->second) == 0)
      comparison.warnings.push_back(cause->second);
  }
  comparison.add(std::move(verdict));
}

/// The verdict on a case that the rules for times do not judge by this metric, or else nothing.
std::optional<CaseVerdict> verdict_without_times(const Pairing& pairing, const Metric& metric,
                                                 double threshold) {
  if (metric.is_count()) return count_verdict(pairing, metric, threshold);
  const bool base_has_times = !pairing.base->timed.back().run->context.only_counts;
  if (!base_has_times || pairing.newer.back().run->context.only_counts) {
    return CaseVerdict{.name = pairing.name,
                       .detail = fmt::format("the {} has only instructions and allocations",
                                             base_has_times ? "new side" : "base"),
                       .doubt = Doubt::unmeasured};
  }
  return metric.is_time() ? std::nullopt : exact_verdict(pairing, metric, threshold);
}

void add_timed_cases(Comparison& comparison, std::span<const Pairing> pairings,
                     const Metric& metric, std::size_t nodes) {
  MetricView view(metric);
  std::vector<std::pair<const Pairing*, const Pairing*>> timed;  // Each case, and its view.
  std::vector<Reference> references;
  Logs shifts;
  for (const Pairing& each : pairings) {
    if (!each.timed()) continue;
    const double threshold = comparison.options.threshold_for(each.name, metric);
    if (auto verdict = verdict_without_times(each, metric, threshold)) {
      add_explained(comparison, std::move(*verdict), each, metric);
      continue;
    }
    const Pairing& seen =
        *timed.emplace_back(&each, metric.is_time() ? &each : &view.of(each)).second;
    references.push_back(reference_of(*seen.base));
    shifts.push_back(level_of(new_results(seen)) - references.back().level);
  }
  Criteria criteria{.single_threshold = comparison.options.single_threshold,
                    .cases = timed.size() * noisy_metrics(comparison.options.metrics) *
                             std::max<std::size_t>(nodes, 1),
                    .noise = machine_noise(references, shifts)};
  for (std::size_t i = 0; i < timed.size(); ++i) {
    const auto [each, seen] = timed[i];
    criteria.threshold = comparison.options.threshold_for(each->name, metric);
    const bool has_pairs =
        comparison.were_interleaved &&
        seen->base->timed.back().result->rounds.size() == seen->newer.back().result->rounds.size();
    CaseVerdict verdict =
        has_pairs ? paired_verdict(*seen, criteria)
                  : stored_verdict(*seen, references[i], criteria, nodes == 0 && metric.is_time());
    if (!metric.is_time()) verdict.clock = metric.is_in_seconds() ? "cpu" : "";
    if (metric.name == "cpu_time") allow_for_other_threads(verdict, *each);
    if (metric.more_is_better) {
      verdict.base_value = 1 / verdict.base_value;
      verdict.new_value = 1 / verdict.new_value;
    }
    add_explained(comparison, std::move(verdict), *each, metric);
  }
}

void warn_of_weak_evidence(Comparison& comparison, std::span<const RunResult> base,
                           std::span<const RunResult> newer) {
  if (std::ranges::any_of(
          comparison.cases,
          [](const CaseVerdict& each) { return each.judgement.evidence > Evidence::history; }) &&
      base.size() == 1) {
    comparison.warnings.emplace_back(
        "the base is one run, so drift between runs is unknown; a folder of runs would show it");
  }
  if (hosts_of(base).size() > 2 && hosts_of(base) == hosts_of(newer)) {
    comparison.warnings.emplace_back(
        "both sides have the same hosts; --by host pairs each with itself, and sees far more");
  }
}

}  // namespace

Comparison compare_runs(const Base& base, std::span<const RunResult> newer,
                        const GateOptions& options, const Scope& scope) {
  static const RunResult no_run;
  const RunResult& newest = base.runs.empty() ? no_run : base.runs.back();
  Comparison comparison(options, newest);
  comparison.new_commit = newer.back().context.commit;
  if (const Metrics& own = newer.back().context.metrics;
      options.metrics.empty() && !own.empty() && scope.nodes == 0)
    comparison.options.metrics = own;
  const Policy& policy = comparison.options.policy;
  for (const auto side : {base.runs, newer}) {
    for (const RunResult& run : side)
      std::ranges::copy(run.warnings, std::back_inserter(comparison.warnings));
  }
  comparison.were_interleaved = were_interleaved(base.runs, newer);
  if (comparison.were_interleaved) comparison.unfinished = newest.context.unfinished;

  const std::vector<History> histories = histories_of(base, policy, comparison.warnings);
  std::vector<Pairing> pairings = pair_cases(histories, newer, policy);
  std::vector<std::string> names;
  names.reserve(histories.size() + pairings.size());
  for (const History& each : histories) names.push_back(each.name.name);
  for (const Pairing& each : pairings) names.push_back(each.name);
  policy.warn_of_unused_rules(names, comparison.warnings);

  narrow(pairings, scope);
  comparison.differences = differences_of(pairings, newest, newer, comparison.options.metrics);
  add_untimed_cases(comparison, pairings, base);
  for (const Metric& metric : comparison.options.metrics)
    add_timed_cases(comparison, pairings, metric, scope.nodes);
  if (scope.nodes == 0) {
    warn_of_weak_evidence(comparison, base.runs, newer);
    add_rollout(comparison, pairings, newest.context, newer.back().context);
  }
  comparison.put_worst_first();
  return comparison;
}

}  // namespace kerngauge
