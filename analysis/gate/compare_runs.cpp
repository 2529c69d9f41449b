#include "analysis/gate/compare_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/gate/case_verdict.hpp"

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
                                       std::span<const RunResult> newer) {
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
    comparison.add(std::move(verdict));
  }
}

void add_timed_cases(Comparison& comparison, std::span<const Pairing> pairings, bool interleaved,
                     std::size_t nodes) {
  std::vector<const Pairing*> timed;
  std::vector<Reference> references;
  Logs shifts;
  for (const Pairing& each : pairings) {
    if (!each.timed()) continue;
    timed.push_back(&each);
    references.push_back(reference_of(*each.base));
    shifts.push_back(level_of(new_results(each)) - references.back().level);
  }
  Criteria criteria{.single_threshold = comparison.options.single_threshold,
                    .cases = timed.size() * std::max<std::size_t>(nodes, 1),
                    .noise = machine_noise(references, shifts)};
  for (std::size_t i = 0; i < timed.size(); ++i) {
    const Pairing& each = *timed[i];
    criteria.threshold = comparison.options.threshold_for(each.name);
    const bool has_pairs = interleaved && each.base->timed.back().result->rounds.size() ==
                                              each.newer.back().result->rounds.size();
    comparison.add(has_pairs ? paired_verdict(each, criteria)
                             : stored_verdict(each, references[i], criteria, nodes == 0));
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
  const Policy& policy = comparison.options.policy;
  for (const auto side : {base.runs, newer}) {
    for (const RunResult& run : side)
      std::ranges::copy(run.warnings, std::back_inserter(comparison.warnings));
  }
  const bool interleaved = were_interleaved(base.runs, newer);
  if (interleaved) comparison.unfinished = newest.context.unfinished;

  const std::vector<History> histories = histories_of(base, policy, comparison.warnings);
  std::vector<Pairing> pairings = pair_cases(histories, newer, policy);
  std::vector<std::string> names;
  names.reserve(histories.size() + pairings.size());
  for (const History& each : histories) names.push_back(each.name.name);
  for (const Pairing& each : pairings) names.push_back(each.name);
  policy.warn_of_unused_rules(names, comparison.warnings);

  narrow(pairings, scope);
  comparison.differences = differences_of(pairings, newest, newer);
  add_untimed_cases(comparison, pairings, base);
  add_timed_cases(comparison, pairings, interleaved, scope.nodes);
  if (scope.nodes == 0) warn_of_weak_evidence(comparison, base.runs, newer);
  comparison.put_worst_first();
  return comparison;
}

}  // namespace kerngauge
