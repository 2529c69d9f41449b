#include "analysis/gate/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/files.hpp"
#include "support/nearest.hpp"

namespace kerngauge {
namespace {

std::string reason_of(const Rule& rule, const char* otherwise) {
  return rule.reason.empty() ? otherwise : rule.reason;
}

/// A digest that tells this base from any other, for when it names no commit.
std::string digest_of(const RunResult& base) {
  if (!base.context.program_digest.empty()) return base.context.program_digest;
  std::string times = base.context.date;
  for (const CaseResult& each : base.cases) {
    if (!each.rounds.empty()) times += fmt::format("\n{} {:.5g}", each.name, each.centre());
  }
  return text_digest(times);
}

}  // namespace

double GateOptions::threshold_for(const std::string& name, const Metric& metric) const {
  const double usual = metric.is_count() ? count_threshold : threshold;
  const Rule* rule = policy.rule_for(name, metric.name);
  return rule != nullptr ? rule->threshold.value_or(usual) : usual;
}

Comparison::Comparison(GateOptions given, const RunResult& base)
    : options(std::move(given)),
      base_identity{options.base_commit.empty() ? base.context.commit : options.base_commit,
                    digest_of(base)},
      base_date(base.context.date) {
  if (options.metrics.empty()) options.metrics.emplace_back();
  options.policy = options.policy.for_base(base_identity, warnings);
}

void Comparison::add(CaseVerdict verdict) {
  Judgement& judged = verdict.judgement;
  if (verdict.timed() && verdict.doubt != Doubt::none && judged.verdict != Verdict::slower)
    judged.verdict = Verdict::inconclusive;
  const Rule* const rule = options.policy.rule_for(verdict.name, verdict.metric.name);
  const bool advisory = rule != nullptr && rule->advisory;
  const double allowance = 1 + (rule != nullptr ? rule->accept.value_or(0) : 0);
  if (judged.verdict == Verdict::missing) {
    if (const Rule* removal = options.policy.removal_of(verdict.name, verdict.metric.name)) {
      verdict.excused = reason_of(*removal, "removed");
    }
  } else if (rule != nullptr &&
             (judged.verdict == Verdict::slower || verdict.doubt != Doubt::none)) {
    if (rule->accept && verdict.timed() && judged.ratio <= allowance * (1 + 1e-9))
      verdict.excused = reason_of(*rule, "accepted");
    if (advisory) verdict.excused = reason_of(*rule, "advisory");
  }
  verdict.undetected = options.detect && verdict.timed() && !advisory &&
                       judged.interval.high >= allowance * (1 + *options.detect);
  cases.push_back(std::move(verdict));
}

void Comparison::put_worst_first() {
  std::ranges::stable_sort(cases, {}, [](const CaseVerdict& each) {
    return std::tuple(!each.fails(), each.fails() || !each.withholds_pass(), each.judgement.verdict,
                      -each.judgement.ratio);
  });
}

std::set<std::string> Comparison::looking_slower(bool by_counts) const {
  std::set<std::string> names;
  for (const CaseVerdict& each : cases) {
    if (each.looks_slower() && each.metric.is_count() == by_counts) names.insert(each.name);
  }
  return names;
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

std::string Comparison::no_verdict() const {
  if (!unfinished.empty() || options.allow_no_baseline) return unfinished;
  for (const CaseVerdict& each : cases) {
    const auto covers_its_area = [&](const auto& other) {
      return other.timed() && other.area == each.area;
    };
    if (!each.area.empty() && std::ranges::none_of(cases, covers_its_area))
      return fmt::format("no case of the area {} was timed on both sides", each.area);
  }
  for (const Metric& metric : options.metrics) {
    const auto is_judged = [&](const auto& each) { return each.timed() && each.metric == metric; };
    if (std::ranges::any_of(cases, is_judged)) continue;
    if (metric.is_time()) return "no case was timed on both sides";
    if (metric.is_count()) return fmt::format("no case has {} on both sides", metric.name);
    return "no case has a counter of --metric on both sides" +
           suggestion(metric.name, {"time", "cpu_time", "instructions", "allocations"});
  }
  return "";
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
  const bool open = !no_verdict().empty() || some_host(ExitStatus::no_verdict) ||
                    std::ranges::any_of(cases, &CaseVerdict::withholds_pass);
  return open ? ExitStatus::no_verdict : ExitStatus::done;
}

std::string Comparison::verdict() const {
  const auto hosts_with = [&](const char* verdict) {
    return std::ranges::count(hosts, verdict, &HostVerdict::verdict);
  };
  const auto is_decided = [](const CaseVerdict& each) {
    return each.timed() && each.judgement.verdict != Verdict::inconclusive;
  };
  switch (status()) {
    case ExitStatus::done:
      if (hosts_with("inconclusive") > hosts_with("pass")) return "inconclusive";
      return std::ranges::any_of(cases, is_decided) ? "pass" : "inconclusive";
    case ExitStatus::regression:
      return "regression";
    case ExitStatus::no_verdict:
      return hardware_differs() || cases.empty() || hosts_with("incomparable") > 0 ? "incomparable"
                                                                                   : "inconclusive";
    default:
      return "failed";
  }
}

CaseVerdict failed_verdict(const std::string& name, const CaseResult& result) {
  const Verdict verdict = result.status == Status::skipped ? Verdict::missing : Verdict::error;
  return {.name = name, .judgement = {.verdict = verdict}, .detail = result.failure()};
}

}  // namespace kerngauge
