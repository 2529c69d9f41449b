#include "analysis/gate/case_verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/gate/causes.hpp"
#include "analysis/gate/pairs.hpp"
#include "analysis/results/reader.hpp"
#include "support/files.hpp"

namespace kerngauge {
namespace {

/// The name of the clock that gave a case's `real_time`.
const char* real_clock(const CaseResult& result) {
  if (result.is_ours() && (result.id.device == "cpu" || result.id.phase == Phase::first ||
                           result.notes.contains(timed_on_note)))
    return "wall";
  if (result.is_ours()) return "device";
  return result.full_name.find("/manual_time") != std::string::npos ? "manual" : "wall";
}

/// Marks a case as a suspect, with the times that make it one, which an `accept` rule must cover.
void make_suspect(CaseVerdict& verdict, Levels levels) {
  verdict.doubt = Doubt::suspect;
  if (verdict.judgement.verdict == Verdict::slower) return;
  verdict.base_value = std::exp(levels.base);
  verdict.new_value = std::exp(levels.newer);
  Judgement& judged = verdict.judgement;
  judged.ratio = std::exp(levels.newer - levels.base);
  judged.interval.high = std::max(judged.interval.high, judged.ratio);
}

void allow_for_machine(CaseVerdict& verdict, const Pairing& pairing, double threshold) {
  Judgement& judged = verdict.judgement;
  if (judged.verdict != Verdict::slower && judged.verdict != Verdict::faster) return;
  const bool slower = judged.verdict == Verdict::slower;
  const double control = machine_ratio(pairing.base->timed, pairing.newer);
  const double machine = slower ? control : 1 / control;
  const double change = slower ? judged.ratio : 1 / judged.ratio;
  if (machine <= 1 + threshold || change / machine > 1 + judged.visible) return;
  verdict.detail =
      fmt::format("the machine changed: its control loop took {:.2f} times as long", control);
  judged.verdict = Verdict::inconclusive;
}

/// The new side's CPU time over the base's, or 0 if the base has none.
double cpu_ratio(const CaseResult& base, const CaseResult& newer) {
  const double before = base.centre(&Round::cpu_seconds);
  return before > 0 ? newer.centre(&Round::cpu_seconds) / before : 0;
}

/// A side that was interrupted in every round looks slower than it is. Only the CPU time of a case
/// with one thread still tells what the code costs.
void allow_for_interruptions(CaseVerdict& verdict, const CaseResult& base, const CaseResult& newer,
                             double threshold) {
  Verdict& outcome = verdict.judgement.verdict;
  const bool cpu_tells = newer.id.device == "cpu" && newer.id.threads == 1;
  const double by_cpu = cpu_tells ? cpu_ratio(base, newer) : 0;
  if (outcome == Verdict::slower) {
    if (!newer.always_interrupted() || by_cpu > 1 + threshold) return;
    outcome = Verdict::inconclusive;
    if (verdict.doubt == Doubt::none && by_cpu == 0) verdict.doubt = Doubt::unmeasured;
  } else if (base.always_interrupted()) {
    outcome = Verdict::inconclusive;
    if (verdict.doubt == Doubt::none && by_cpu == 0) verdict.doubt = Doubt::unmeasured;
    if (by_cpu >= std::max(suspect_ratio, 1 + threshold)) verdict.doubt = Doubt::suspect;
  }
}

/// A project's own tag can stand for the library's version, and so have one side's times multiplied
/// by the threads in error. CPU time has meant the same in every version.
void check_thread_scaling(CaseVerdict& verdict, const CaseInRun& base, const CaseInRun& newer,
                          double threshold) {
  if (base.result->library_threads == 1 || verdict.judgement.verdict == Verdict::slower ||
      divides_by_threads(base.run->context) == divides_by_threads(newer.run->context))
    return;
  const double ratio = cpu_ratio(*base.result, *newer.result);
  if (ratio < std::max(suspect_ratio, 1 + threshold)) return;
  verdict.doubt = Doubt::suspect;
  verdict.detail = fmt::format(
      "its CPU time is {:.2f} times the base's, and the two libraries count threads differently",
      ratio);
}

/// Whether both sides fail in the same way, as when the case needs what this machine lacks.
bool fails_alike(const CaseResult& base, const CaseResult& newer) {
  if (base.status == Status::skipped && newer.status == Status::skipped) return true;
  const bool is_the_programs_doing = newer.status == Status::error ||
                                     newer.status == Status::crashed ||
                                     newer.status == Status::skipped;
  return is_the_programs_doing && !newer.is_ours() && base.failed() && base.rounds.empty() &&
         without_home(base.message) == without_home(newer.message);
}

}  // namespace

std::vector<const CaseResult*> new_results(const Pairing& pairing) {
  std::vector<const CaseResult*> results;
  results.reserve(pairing.newer.size());
  for (const CaseInRun& each : pairing.newer) results.push_back(each.result);
  return results;
}

CaseVerdict paired_verdict(const Pairing& pairing, const Criteria& criteria) {
  const CaseResult &base = *pairing.base->timed.back().result,
                   &newer = *pairing.newer.back().result;
  const auto [judgement, by_cpu_time, base_value, new_value, is_slow_at_times] =
      judge_pairs(base, newer, criteria);
  CaseVerdict verdict{pairing.name, judgement, base_value, new_value, newer.rounds.size()};
  verdict.clock = by_cpu_time ? "cpu" : real_clock(newer);
  if (is_slow_at_times) verdict.detail = "only some samples are slower, so the times are means";
  if (judgement.ratio >= std::max(suspect_ratio, 1 + criteria.threshold))
    verdict.doubt = Doubt::suspect;
  add_likely_causes(verdict, base, newer);
  return verdict;
}

CaseVerdict stored_verdict(const Pairing& pairing, const Reference& base, const Criteria& criteria,
                           bool machine_excuses) {
  const std::vector<const CaseResult*> newer = new_results(pairing);
  const CaseInRun &before = base.points.back().seen, &after = pairing.newer.back();
  CaseVerdict verdict{pairing.name, judge_stored(base, newer, criteria), std::exp(base.level),
                      std::exp(level_of(newer))};
  verdict.clock = real_clock(*after.result);
  for (const CaseResult* each : newer)
    verdict.samples += each->aggregates ? 0 : each->times().size();
  if (const auto levels = far_beyond(base, newer, criteria)) make_suspect(verdict, *levels);
  if (machine_excuses) allow_for_machine(verdict, pairing, criteria.threshold);
  allow_for_interruptions(verdict, *before.result, *after.result, criteria.threshold);
  check_thread_scaling(verdict, before, after, criteria.threshold);
  add_likely_causes(verdict, *before.result, *after.result);
  return verdict;
}

CaseVerdict untimed_verdict(const Pairing& pairing) {
  const auto untimed = [&](Verdict verdict, const std::string& detail, Doubt doubt = Doubt::none) {
    return CaseVerdict{
        .name = pairing.name, .judgement = {.verdict = verdict}, .detail = detail, .doubt = doubt};
  };
  const CaseResult* const before = pairing.base != nullptr ? pairing.base->newest.result : nullptr;
  const CaseResult* const failure = pairing.new_failure();
  if (failure != nullptr && before != nullptr && fails_alike(*before, *failure))
    return untimed(Verdict::skipped, "on both sides, " + failure->failure());
  if (failure != nullptr && failure->status != Status::unreached) {
    // Skipping a case that the base never timed, or has dropped, loses nothing.
    if (failure->status == Status::skipped && !(pairing.base_was_timed() && pairing.base->expected))
      return untimed(Verdict::skipped, failure->failure());
    return failed_verdict(pairing.name, *failure);
  }
  if (before != nullptr && before->status == Status::wrong)
    return untimed(Verdict::error, "in the base, " + before->failure());
  if (failure != nullptr || pairing.base_is_void()) {
    const std::string cause = before != nullptr ? before->message : "";
    return untimed(Verdict::inconclusive, cause.empty() ? "not reached" : "in the base, " + cause,
                   Doubt::unmeasured);
  }
  if (pairing.newer.empty()) return untimed(Verdict::missing, "the new side does not have it");
  if (pairing.inputs_differ())
    return untimed(Verdict::missing, "the new side ran it on another input");
  if (pairing.base == nullptr) return untimed(Verdict::added, "the base does not have it");
  if (before != nullptr && before->failed())
    return untimed(Verdict::added, "in the base, " + before->failure());
  if (!pairing.base->expected) return untimed(Verdict::added, "the base has dropped it");
  return untimed(Verdict::inconclusive,
                 fmt::format("{} has it, but no file of the testbed has its times", ledger_file),
                 Doubt::unmeasured);
}

}  // namespace kerngauge
