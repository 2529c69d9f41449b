#include "analysis/compare_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "analysis/causes.hpp"
#include "analysis/machine_speed.hpp"
#include "analysis/pairs.hpp"

namespace kerngauge {
namespace {

/// One case on both sides. The base's newest run comes first.
struct Pairing {
  std::vector<const StoredCase*> base, fresh;

  [[nodiscard]] const StoredCase* failed_on_new_side() const {
    const auto found =
        std::ranges::find_if(fresh, [](const StoredCase* each) { return !each->failure.empty(); });
    return found != fresh.end() ? *found : nullptr;
  }
  [[nodiscard]] bool inputs_differ() const {
    return !base.empty() && std::ranges::any_of(fresh, [&](const StoredCase* each) {
      return each->input_digest != base.front()->input_digest;
    });
  }
  [[nodiscard]] bool timed() const {
    return !base.empty() && base.front()->failure.empty() && !fresh.empty() &&
           failed_on_new_side() == nullptr && !inputs_differ();
  }
};

class Pairings {
 public:
  Pairings(std::span<const StoredRun> fresh, const Policy& policy) : policy_(policy) {
    std::set<std::set<std::string>> later_suites;
    for (const StoredRun& run : std::views::reverse(fresh)) {
      std::set<std::string> names;
      for (const StoredCase& each : run.cases) names.insert(each.name);
      const std::set<std::string> lost = lost_since(names, later_suites);
      for (const StoredCase& each : run.cases) {
        Pairing& pairing = by_name[each.name];
        if (!lost.contains(each.name) || !each.failure.empty()) pairing.fresh.push_back(&each);
      }
      later_suites.insert(std::move(names));
    }
    for (const StoredRun& run : fresh) {
      for (const StoredCase& each : run.cases) new_names_.emplace(each.full_name, each.name);
    }
    for (auto& [name, pairing] : by_name) std::ranges::reverse(pairing.fresh);
  }

  void add_newest(const StoredRun& run) {
    for (const auto& [name, each] : under_new_names(run)) by_name[name].base.push_back(each);
  }

  void add_older(const StoredRun& run) {
    for (const auto& [name, each] : under_new_names(run)) {
      const auto found = by_name.find(name);
      if (found == by_name.end() || found->second.base.empty() || !each->failure.empty()) continue;
      std::vector<const StoredCase*>& history = found->second.base;
      if (each->input_digest != history.front()->input_digest) continue;
      if (!history.front()->failure.empty())
        history.clear();  // One bad run does not void the rest.
      history.push_back(each);
    }
  }

  std::map<std::string, Pairing> by_name;

 private:
  /// What a later run of the same suite lacks is missing, although an earlier one had it.
  static std::set<std::string> lost_since(const std::set<std::string>& names,
                                          const std::set<std::set<std::string>>& later_suites) {
    std::set<std::string> lost;
    for (const std::set<std::string>& later : later_suites) {
      std::vector<std::string> absent;
      std::ranges::set_difference(names, later, std::back_inserter(absent));
      if (absent.size() < names.size()) lost.insert(absent.begin(), absent.end());
    }
    return lost;
  }

  /// The same spelling counts first, then the same name without suffixes, then the policy. So a
  /// rename does no harm once it has landed.
  [[nodiscard]] std::map<std::string, const StoredCase*> under_new_names(
      const StoredRun& run) const {
    std::map<std::string, const StoredCase*> cases;
    std::vector<const StoredCase*> respelled, absent;
    for (const StoredCase& each : run.cases) {
      const auto twin = new_names_.find(each.full_name);
      if (twin == new_names_.end() || !cases.emplace(twin->second, &each).second)
        respelled.push_back(&each);
    }
    for (const StoredCase* each : respelled) {
      const bool is_on_new_side =
          by_name.contains(each->name) && !by_name.at(each->name).fresh.empty();
      if (!is_on_new_side || !cases.emplace(each->name, each).second) absent.push_back(each);
    }
    for (const StoredCase* each : absent) {
      for (const std::string& name :
           {policy_.renamed(each->name), each->name, each->name + " (in the base)"}) {
        if (cases.emplace(name, each).second) break;
      }
    }
    return cases;
  }

  std::map<std::string, std::string> new_names_;  // By the file's own spelling.
  const Policy& policy_;
};

double centre_of(Sightings side) {
  std::vector<double> centres;
  for (const StoredCase* each : side) centres.push_back(std::log(each->centre()));
  return std::exp(median(centres));
}

std::set<std::string> hosts_of(std::span<const StoredRun> runs) {
  std::set<std::string> hosts;
  for (const StoredRun& run : runs) hosts.insert(run.context["host_name"].text());
  return hosts;
}

bool were_interleaved(std::span<const StoredRun> base, std::span<const StoredRun> fresh) {
  const std::string mark = base.front().context[interleaved_key].text();
  return base.size() == 1 && fresh.size() == 1 && !mark.empty() &&
         mark == fresh.front().context[interleaved_key].text();
}

Judgement judge_timed(const Pairing& pairing, bool interleaved, const Criteria& criteria) {
  const StoredCase &before = *pairing.base.front(), &after = *pairing.fresh.front();
  if (!interleaved || before.seconds.empty() || before.seconds.size() != after.seconds.size()) {
    return judge_stored(pairing.base, pairing.fresh, criteria);
  }
  Pairs pairs;
  for (std::size_t i = 0; i < before.seconds.size(); ++i) {
    pairs.add({before.seconds[i], before.cpu_seconds[i]}, {after.seconds[i], after.cpu_seconds[i]});
  }
  return pairs.judge(criteria);
}

CaseVerdict verdict_on(const std::string& name, const Pairing& pairing, bool interleaved,
                       const Criteria& criteria) {
  const auto& [base, fresh] = pairing;
  if (pairing.timed()) {
    std::size_t samples = 0;
    for (const StoredCase* each : fresh) samples += each->seconds.size();
    return {name, judge_timed(pairing, interleaved, criteria), centre_of(base), centre_of(fresh),
            samples};
  }
  const StoredCase* now = pairing.failed_on_new_side();
  if (now == nullptr && pairing.inputs_differ() && base.front()->failure.empty()) {
    return {.name = name,
            .judgement = {.verdict = Verdict::missing},
            .detail = "the new side ran it on another input"};
  }
  if (now == nullptr && !fresh.empty()) now = fresh.front();
  return untimed_verdict(name, base.empty() ? nullptr : base.front(), now);
}

/// Leaves the cases that are selected and that the new side has or must have.
void narrow(std::map<std::string, Pairing>& pairings, const Scope& scope) {
  std::erase_if(pairings, [&](const auto& entry) { return !scope.selected(entry.first); });
  if (pairings.empty()) throw std::invalid_argument("the filter matches no case on either side");
  for (auto& [name, pairing] : pairings) {
    if (pairing.base.empty() || (!pairing.fresh.empty() && !pairing.inputs_differ())) continue;
    const StoredCase& newest = *pairing.base.front();
    if (!newest.failure.empty() || !scope.expected(newest)) pairing.base.clear();
  }
  std::erase_if(pairings, [](const auto& entry) {
    return entry.second.base.empty() && entry.second.fresh.empty();
  });
}

Criteria shared_criteria(const std::map<std::string, Pairing>& pairings,
                         const GateOptions& options) {
  std::vector<double> drifts;
  std::size_t judged = 0;
  for (const auto& [name, pairing] : pairings) {
    if (!pairing.timed()) continue;
    ++judged;
    if (pairing.base.size() > 1) drifts.push_back(drift(pairing.base));
  }
  std::ranges::sort(drifts);  // The lower median, so that one of two cases cannot blind the other.
  return {options.threshold, options.single_threshold, std::max<std::size_t>(judged, 1),
          drifts.empty() ? 0 : drifts[(drifts.size() - 1) / 2]};
}

/// A change that the processor's own control loop shares is not put down to the code.
void allow_for_machine(CaseVerdict& verdict, double machine_ratio, double threshold) {
  Judgement& judged = verdict.judgement;
  if (judged.verdict != Verdict::slower && judged.verdict != Verdict::faster) return;
  const bool slower = judged.verdict == Verdict::slower;
  const double machine = slower ? machine_ratio : 1 / machine_ratio;
  const double change = slower ? judged.ratio : 1 / judged.ratio;
  if (machine <= 1 + threshold || change / machine > 1 + judged.visible) return;
  verdict.detail =
      fmt::format("the machine changed: its control loop took {:.2f} times as long", machine_ratio);
  judged.verdict = Verdict::inconclusive;
}

void warn_of_weak_evidence(Comparison& comparison, std::span<const StoredRun> base,
                           std::span<const StoredRun> fresh) {
  if (std::ranges::any_of(
          comparison.cases,
          [](const CaseVerdict& each) { return each.judgement.evidence > Evidence::history; }) &&
      base.size() == 1) {
    comparison.warnings.emplace_back(
        "the base is one run, so drift between runs is unknown; a folder of runs would show it");
  }
  if (hosts_of(base).size() > 2 && hosts_of(base) == hosts_of(fresh)) {
    comparison.warnings.emplace_back(
        "both sides have the same hosts; --by host pairs each with itself, and sees far more");
  }
}

}  // namespace

Comparison compare_runs(std::span<const StoredRun> base, std::span<const StoredRun> fresh,
                        const GateOptions& options, const Scope& scope) {
  const StoredRun& newest = base.back();
  Comparison comparison(options, newest.context);
  std::set<std::string> names;
  for (const auto side : {base, fresh}) {
    for (const StoredRun& run : side) {
      std::ranges::copy(run.warnings, std::back_inserter(comparison.warnings));
      for (const StoredCase& each : run.cases) names.insert(each.name);
    }
  }
  Pairings pairings(fresh, comparison.options.policy);
  pairings.add_newest(newest);
  narrow(pairings.by_name, scope);
  std::set<std::string> devices;
  for (const auto& [name, pairing] : pairings.by_name) {
    if (!pairing.base.empty() && !pairing.fresh.empty())
      devices.insert(pairing.base.front()->device);
  }

  std::vector<const Json*> base_contexts{&newest.context}, new_contexts;
  for (const StoredRun& run : base.first(base.size() - 1)) {
    if (same_hardware(run.context, newest.context, devices)) {
      pairings.add_older(run);
      base_contexts.push_back(&run.context);
    } else {
      comparison.warnings.push_back(run.source +
                                    " is left out: the base's newest run has other hardware");
    }
  }
  for (const StoredRun& run : fresh) {
    if (std::ranges::none_of(comparison.differences, &Difference::is_hardware)) {
      comparison.differences = differences(newest.context, run.context, devices);
    }
    new_contexts.push_back(&run.context);
  }

  Criteria criteria = shared_criteria(pairings.by_name, options);
  criteria.cases *= std::max<std::size_t>(scope.nodes, 1);
  const bool interleaved = were_interleaved(base, fresh);
  for (const auto& [name, pairing] : pairings.by_name) {
    criteria.threshold = comparison.options.threshold_for(name);
    CaseVerdict verdict = verdict_on(name, pairing, interleaved, criteria);
    if (verdict.timed() && !interleaved && scope.nodes == 0) {
      allow_for_machine(verdict, machine_ratio(*pairing.fresh.front(), base_contexts, new_contexts),
                        criteria.threshold);
    }
    if (verdict.timed()) add_likely_causes(verdict, *pairing.base.front(), *pairing.fresh.back());
    comparison.add(std::move(verdict));
  }
  if (scope.nodes == 0) warn_of_weak_evidence(comparison, base, fresh);
  comparison.finish(names);
  return comparison;
}

}  // namespace kerngauge
