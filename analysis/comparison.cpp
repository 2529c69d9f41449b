#include "analysis/comparison.hpp"

#include <algorithm>
#include <cmath>

namespace kerngauge {
namespace {

std::string reason_of(const Rule& rule, const char* otherwise) {
  return rule.reason.empty() ? otherwise : rule.reason;
}

}  // namespace

double GateOptions::threshold_for(const std::string& name) const {
  const Rule* rule = policy.rule_for(name);
  return rule != nullptr ? rule->threshold.value_or(threshold) : threshold;
}

Comparison::Comparison(GateOptions given, const Json& base_context) : options(std::move(given)) {
  if (options.base_commit.empty()) options.base_commit = commit_of(base_context);
  options.policy = options.policy.for_base(options.base_commit, warnings);
}

void Comparison::add(CaseVerdict verdict) {
  const Judgement& judged = verdict.judgement;
  const Rule* const rule = options.policy.rule_for(verdict.name);
  const bool advisory = rule != nullptr && rule->advisory;
  const double allowance = 1 + (rule != nullptr ? rule->accept.value_or(0) : 0);
  if (judged.verdict == Verdict::missing) {
    if (const Rule* removal = options.policy.removal_of(verdict.name)) {
      verdict.excused = reason_of(*removal, "removed");
    }
  } else if (judged.verdict == Verdict::slower && rule != nullptr) {
    if (judged.ratio <= allowance * (1 + 1e-9)) verdict.excused = reason_of(*rule, "accepted");
    if (advisory) verdict.excused = reason_of(*rule, "advisory");
  }
  verdict.undetected = options.detect && verdict.timed() && !advisory &&
                       judged.interval.high >= allowance * (1 + *options.detect);
  cases.push_back(std::move(verdict));
}

void Comparison::put_worst_first() {
  std::ranges::stable_sort(cases, {}, [](const CaseVerdict& each) {
    return std::tuple(!each.fails(), each.judgement.verdict, -each.judgement.ratio);
  });
}

void Comparison::finish(const std::set<std::string>& names) {
  options.policy.warn_of_unused_rules(names, warnings);
  put_worst_first();
  if (options.detect && no_verdict.empty() && std::ranges::none_of(cases, &CaseVerdict::timed)) {
    no_verdict = "no case was timed on both sides, so --detect cannot be met";
  }
}

double Comparison::geomean() const {
  std::vector<double> logs;
  for (const CaseVerdict& each : cases) {
    if (each.timed()) logs.push_back(std::log(each.judgement.ratio));
  }
  return std::exp(mean(logs));
}

std::size_t Comparison::count(Verdict verdict) const {
  return static_cast<std::size_t>(std::ranges::count_if(
      cases, [&](const CaseVerdict& each) { return each.judgement.verdict == verdict; }));
}

bool Comparison::hardware_differs() const {
  return !options.across && std::ranges::any_of(differences, &Difference::is_hardware);
}

ExitStatus Comparison::status() const {
  const auto is_broken = [](const CaseVerdict& each) { return each.fails() && !each.timed(); };
  const auto some_host = [&](ExitStatus status) {
    return std::ranges::count(hosts, status, &HostVerdict::status) > 0;
  };
  if (std::ranges::any_of(cases, is_broken) || some_host(ExitStatus::failed))
    return ExitStatus::failed;
  if (hardware_differs()) return ExitStatus::no_verdict;
  if (std::ranges::any_of(cases, &CaseVerdict::fails) || some_host(ExitStatus::regression))
    return ExitStatus::regression;
  const bool open = !no_verdict.empty() || some_host(ExitStatus::no_verdict) ||
                    std::ranges::any_of(cases, &CaseVerdict::undetected);
  return open ? ExitStatus::no_verdict : ExitStatus::done;
}

std::string Comparison::verdict() const {
  const auto hosts_with = [&](const char* verdict) {
    return std::ranges::count(hosts, verdict, &HostVerdict::verdict);
  };
  switch (status()) {
    case ExitStatus::done:
      if (hosts_with("inconclusive") > hosts_with("pass")) return "inconclusive";
      return count(Verdict::inconclusive) + count(Verdict::added) < cases.size() ? "pass"
                                                                                 : "inconclusive";
    case ExitStatus::regression:
      return "regression";
    case ExitStatus::no_verdict:
      return hardware_differs() || cases.empty() || hosts_with("incomparable") > 0 ? "incomparable"
                                                                                   : "inconclusive";
    default:
      return "failed";
  }
}

CaseVerdict untimed_verdict(const std::string& name, const StoredCase* base,
                            const StoredCase* fresh) {
  const auto untimed = [&](Verdict verdict, const std::string& detail) {
    return CaseVerdict{.name = name, .judgement = {.verdict = verdict}, .detail = detail};
  };
  if (fresh == nullptr) return untimed(Verdict::missing, "the new side does not have it");
  if (!fresh->failure.empty())
    return untimed(fresh->skipped ? Verdict::missing : Verdict::error, fresh->failure);
  return untimed(Verdict::added,
                 base == nullptr ? "the base does not have it" : "in the base, " + base->failure);
}

}  // namespace kerngauge
