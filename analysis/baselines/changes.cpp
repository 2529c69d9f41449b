#include "analysis/baselines/changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "analysis/baselines/fitness.hpp"
#include "analysis/baselines/levels.hpp"
#include "analysis/gate/compare_runs.hpp"
#include "analysis/gate/pairing.hpp"
#include "analysis/gate/reference.hpp"
#include "analysis/results/reader.hpp"
#include "analysis/results/writer.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace kerngauge {
namespace {

namespace fs = std::filesystem;

/// A case's verdict by each metric. The one by time comes first, if there is one.
using Verdicts = std::vector<const CaseVerdict*>;

StoredBase read_testbed(const fs::path& testbed) {
  if (std::error_code absent; !fs::exists(testbed, absent)) return {};
  return run_files_in(testbed).empty() ? StoredBase{{}, read_ledger(testbed)} : read_base(testbed);
}

/// One run on its way into a testbed. Nothing is written before `commit`.
class Save {
 public:
  Save(RunResult run, const SaveRequest& request) : request_(request), run_(std::move(run)) {
    warn_of_the_source();
    choose_testbed();
    if (const fs::path policy = policy_of(testbed_, request.root); !policy.empty())
      gate_.policy = Policy::read(policy);
    base_ = read_testbed(testbed_);
    if (!base_.runs.empty() && base_.runs.back().context.only_counts != run_.context.only_counts) {
      throw UsageError(fmt::format(
          "{} cannot hold both timed runs and runs that were only counted; give another --testbed",
          testbed_.string()));
    }
    std::vector<std::string> left_out;  // Not shown here, since `compare` warns of them.
    histories_ = histories_of(base_.view(), gate_.policy, left_out);
    for (const RunResult& old : base_.runs) number_ = std::max(number_, number_of(old.source) + 1);
    for (const History& each : histories_) {
      ledger_.push_back(entry_for(each));
      std::erase_if(ledger_.back().noise, [&](RunNumber number) {
        return std::ranges::count(each.noise, number, &CaseInRun::number) ==
               0;  // That run's file has gone.
      });
      number_ = std::max(number_, ledger_.back().since + 1);
    }
    choose_cases();
    if (!run_.cases.empty()) judge_cases();
  }

  [[nodiscard]] const TestbedChange& outlook() const { return change_; }

  TestbedChange commit() {
    if (change_.status != ExitStatus::done || run_.cases.empty()) return change_;
    const std::string content = baseline_file_text(run_);
    if (content.size() > most_file_bytes) {
      throw UsageError(fmt::format("as a baseline, {} would pass the limit of {} MiB", run_.source,
                                   most_file_bytes >> 20U));
    }
    const fs::path file = testbed_ / saved_file_name(number_, run_.context);
    change_.lines.insert(change_.lines.begin(), "Saved " + file.string());
    run_.source = file;
    const auto place = std::ranges::upper_bound(base_.runs, run_.moment, {}, &RunResult::moment);
    base_.runs.insert(place, std::move(run_));
    take_faster_levels();
    // The new run is safe before the ledger counts on it, and both before anything old goes.
    make_folder(testbed_);
    require_writable(testbed_ / ledger_file);
    write_file(file, content);
    write_ledger(testbed_, ledger_);
    remove_unused_files();
    return change_;
  }

 private:
  void warn_of_the_source() {
    change_.warnings = std::exchange(run_.warnings, {});
    if (run_.context.is_ours) return;
    change_.lines.emplace_back("It is another program's run: kerngauge did not check its outputs.");
    if (run_.context.library_build_type == "debug" && !request_.allow_debug_library) {
      change_.warnings.push_back(
          run_.source +
          " is from a debug build of Google Benchmark. Debian's package always says so; if your "
          "own code was optimised, --allow-debug-library ends this warning");
    }
  }

  void choose_testbed() {
    testbed_ = request_.root / request_.testbed;
    if (!request_.testbed.empty()) return;
    const auto [folder, namesake, doubt] = find_testbed(request_.root, run_, Purpose::save);
    if (!doubt.empty()) change_.warnings.push_back(doubt);
    testbed_ = folder.empty() ? new_testbed(request_.root, run_.context) : folder;
  }

  [[nodiscard]] bool is_reset(const std::string& name) const {
    return request_.reset && (*request_.reset)(name);
  }

  /// False if a case that has no times must stay out of the testbed.
  bool admits_untimed(const CaseResult& result, const History* history) {
    const bool was_timed = history != nullptr && history->expected && !history->timed.empty() &&
                           !is_reset(result.name);
    if (result.status == Status::skipped) {
      if (was_timed)
        change_.lines.push_back(result.name +
                                " was skipped, so it keeps its times, and is still expected.");
      return !was_timed;
    }
    const CaseResult* const before = history != nullptr ? history->newest.result : nullptr;
    const bool is_known = before != nullptr && before->message == without_home(result.message);
    const bool may_be_a_skip =
        result.status == Status::error && result.rounds.empty() && !was_timed;
    if (may_be_a_skip && (is_known || request_.allow_errors)) return true;
    throw std::runtime_error(
        fmt::format("{} is no baseline: {}: {}{}", run_.source, result.name, result.failure(),
                    may_be_a_skip ? "; if that is how it skips the case, add --allow-errors" : ""));
  }

  /// Removes from the run the cases and rounds that are not to be saved.
  void choose_cases() {
    const auto has_reset = [&](const CaseResult& each) { return is_reset(each.name); };
    if (request_.reset && std::ranges::none_of(run_.cases, has_reset))
      throw UsageError("--reset matches no case of " + run_.source);
    std::unordered_map<const CaseResult*, const History*> history_of;
    std::size_t absent = 0;
    for (const Pairing& each : pair_cases(histories_, {&run_, 1}, gate_.policy)) {
      if (!each.newer.empty()) history_of[each.newer.front().result] = each.base;
      if (each.newer.empty() && each.base->expected) ++absent;
    }
    std::vector<CaseResult> chosen;
    const RunResult* twin = nullptr;
    for (CaseResult& result : run_.cases) {
      const History* const history = history_of[&result];
      if (result.failed() ? !admits_untimed(result, history) : !admits_rounds(result)) continue;
      const bool may_repeat = history == nullptr || !history->expected || is_reset(result.name);
      if (const RunResult* same = may_repeat ? nullptr : twin_of(result, run_.context, *history)) {
        twin = same;
      } else {
        chosen.push_back(std::move(result));
        chosen_histories_.push_back(history);
      }
    }
    run_.cases = std::move(chosen);
    if (absent > 0) {
      change_.lines.push_back(fmt::format(
          "The testbed still expects {} that this run lacks; 'baseline drop' ends that.",
          counted(absent, "case")));
    }
    if (std::ranges::any_of(run_.cases, [](const CaseResult& each) { return !each.failed(); }))
      return;
    run_.cases.clear();
    if (twin != nullptr) {
      change_.lines = {"Already saved as " + twin->source};
    } else {
      change_.status = ExitStatus::no_verdict;
      change_.lines.emplace_back(
          "Nothing was saved: other work disturbed every round of every case.");
    }
  }

  bool admits_rounds(CaseResult& result) {
    if (run_.context.only_counts) return true;
    const std::vector<std::string> marks = result.rounds.back().disturbances;
    const std::size_t before = result.rounds.size();
    leave_out_disturbed_rounds(result);
    if (result.rounds.empty()) {
      change_.lines.push_back(fmt::format("{} is left out, since every round was disturbed: {}.",
                                          result.name, marks.front()));
    } else if (result.rounds.size() < before) {
      change_.lines.push_back(fmt::format("Left out {} of {}.",
                                          counted(before - result.rounds.size(), "disturbed round"),
                                          result.name));
    }
    return !result.rounds.empty();
  }

  void judge_cases() {
    const Scope scope{.expected = [](const CaseInRun&) { return false; }};
    // A later gate may choose any of these, whichever the run was made for.
    if (!run_.context.only_counts) gate_.metrics.emplace_back();
    for (const Metric& metric : run_.context.metrics) {
      if (!metric.is_time() && !metric.is_count()) gate_.metrics.push_back(metric);
    }
    for (const char* name : count_names) {
      if (has_counts(run_.context.metrics)) gate_.metrics.push_back({name});
    }
    const Comparison comparison = compare_runs({base_.runs, &ledger_}, {&run_, 1}, gate_, scope);
    std::unordered_map<std::string_view, Verdicts> verdicts;
    for (const CaseVerdict& each : comparison.cases) {
      Verdicts& own = verdicts[each.name];
      own.insert(each.metric == gate_.metrics.front() ? own.begin() : own.end(), &each);
    }
    std::vector<CaseResult> entered;
    for (std::size_t i = 0; i < run_.cases.size(); ++i) {
      if (enter(run_.cases[i], chosen_histories_[i], verdicts.at(run_.cases[i].name), comparison))
        entered.push_back(std::move(run_.cases[i]));
    }
    run_.cases = std::move(entered);
    if (refusals_.empty()) return;
    change_.lines = std::move(refusals_);
    const char* const advice =
        change_.status == ExitStatus::no_verdict
            ? "Give this machine a --testbed of its own, or --reset those cases."
            : "If the slowdown is intended, --reset REGEX starts those cases anew at this level. "
              "If the code did not change, --noise keeps the run as evidence of how this machine "
              "varies.";
    change_.lines.push_back(fmt::format("Nothing was saved in {}. {}", testbed_.string(), advice));
  }

  void refuse(ExitStatus status, std::string cause) {
    change_.status = std::max(change_.status, status);
    refusals_.push_back(std::move(cause));
  }

  /// Enters the case in the ledger. False if it stays out of the testbed.
  bool enter(const CaseResult& result, const History* history, const Verdicts& verdicts,
             const Comparison& comparison) {
    const CaseVerdict& verdict = *verdicts.front();
    const bool by_time = verdict.metric.is_time();
    LedgerEntry& entry = history != nullptr
                             ? ledger_[static_cast<std::size_t>(history - histories_.data())]
                             : ledger_.emplace_back();
    const bool was_timed = history != nullptr && !history->timed.empty();
    const bool has_other_input =
        was_timed && history->timed.back().result->input_digest != result.input_digest;
    if (is_reset(result.name) || has_other_input || (entry.dropped && !verdict.timed())) {
      entry = {.since = number_};
      if (was_timed) {
        change_.lines.push_back(fmt::format("{} {}.", result.name,
                                            has_other_input
                                                ? "has another input now, so it starts anew"
                                                : "starts anew, as asked"));
      }
    } else if (was_timed && has_other_hardware(result, *history, comparison)) {
      refuse(ExitStatus::no_verdict, result.name + " has runs from other hardware.");
    } else if (was_timed && (!admits_other_metrics(verdicts) ||
                             (by_time && is_too_slow(result, *history, verdict, entry) &&
                              !keeps_as_noise(verdict, entry)))) {
      return false;
    }
    accept_counts(entry.counts, result.counts);
    entry.name = {result.name, result.full_name};
    entry.dropped = false;
    if (by_time && !result.failed() && std::ranges::count(entry.noise, number_) == 0)
      add_to_level(entry, result.centre(), number_);
    return true;
  }

  [[nodiscard]] bool has_other_hardware(const CaseResult& result, const History& history,
                                        const Comparison& comparison) const {
    return comparison.hardware_differs() &&
           (std::ranges::any_of(comparison.differences, &Difference::moves_counts) ||
            !same_hardware(history.newest.run->context, run_.context, {result.id.device}));
  }

  /// Whether the case is no worse by a metric other than time. A count is never noise.
  bool admits_other_metrics(const Verdicts& verdicts) {
    const auto worse = std::ranges::find_if(verdicts, [&](const CaseVerdict* each) {
      return !each->metric.is_time() && each->looks_slower() &&
             (each->metric.is_count() || !request_.noise);
    });
    if (worse == verdicts.end()) return true;
    const CaseVerdict& verdict = **worse;
    const Metric& metric = verdict.metric;
    const std::string finding =
        fmt::format("{} is worse in {}: {}, where {} is accepted.", verdict.name, metric.name,
                    metric.format(verdict.new_value), metric.format(verdict.base_value));
    if (const Rule* rule = gate_.policy.rule_for(verdict.name, metric.name);
        rule != nullptr && rule->advisory) {
      change_.lines.push_back(finding + " That passes only as advisory, so it is left out.");
    } else {
      refuse(ExitStatus::regression, finding);
    }
    return false;
  }

  /// Whether the case is slower than in ordinary runs, whatever rule or kept noise lets it pass.
  [[nodiscard]] bool is_too_slow(const CaseResult& result, const History& history,
                                 const CaseVerdict& verdict, const LedgerEntry& entry) const {
    if (!entry.settled && verdict.judgement.ratio <= suspect_ratio) return false;
    if (verdict.looks_slower() || history.noise.empty()) return verdict.looks_slower();
    Reference ordinary = reference_of(history);
    ordinary.kept_noise = 0;
    const Criteria criteria{.threshold = gate_.threshold_for(result.name)};
    const std::array newer{&result};
    return judge_stored(ordinary, newer, criteria).verdict == Verdict::slower ||
           far_beyond(ordinary, newer, criteria);
  }

  /// Whether a slow case is saved, as only --noise allows: it would widen the gate. An `accept`
  /// rule is no leave to save, since the save would make the rule lapse and leave the old level.
  bool keeps_as_noise(const CaseVerdict& verdict, LedgerEntry& entry) {
    const std::string finding =
        fmt::format("{} takes {:.2f} times its accepted level of {}", verdict.name,
                    verdict.judgement.ratio, format_seconds(verdict.base_value));
    const Rule* const rule = gate_.policy.rule_for(verdict.name);
    if (request_.noise) {
      entry.noise.push_back(number_);
      change_.lines.push_back(finding + ", and is kept as noise.");
    } else if (!verdict.looks_slower()) {
      change_.lines.push_back(finding + ". That passes only as noise, so it is left out.");
    } else if (rule != nullptr && rule->advisory) {
      change_.lines.push_back(finding + ". That passes only as advisory, so it is left out.");
    } else {
      refuse(ExitStatus::regression, finding + '.');
    }
    return request_.noise;
  }

  void reread_histories() {
    std::vector<std::string> left_out;
    histories_ = histories_of({base_.runs, &ledger_}, gate_.policy, left_out);
  }

  void take_faster_levels() {
    reread_histories();
    bool any = false;
    for (std::size_t i = 0; i < ledger_.size(); ++i) {
      const History& history = histories_[i];
      if (history.newest.number != number_) continue;
      const auto faster = faster_level(history, gate_.threshold_for(history.name.name));
      if (!faster) continue;
      change_.lines.push_back(fmt::format(
          "{} is confirmed to be faster: its accepted level goes from {} to {}.", history.name.name,
          format_seconds(median(ledger_[i].accepted)), format_seconds(median(faster->accepted))));
      ledger_[i] = *faster;
      any = true;
    }
    if (any) reread_histories();
  }

  /// Files that people put there themselves are left alone, whatever they are called.
  void remove_unused_files() {
    const std::set<const RunResult*> used = runs_in_use(histories_, number_, request_.keep);
    for (const RunResult& run : base_.runs) {
      const RunNumber number = number_of(run.source);
      if (number == 0 || number == number_ || used.contains(&run) ||
          !is_baseline_file_text(read_file(run.source)))
        continue;
      fs::remove(run.source);
      change_.lines.push_back(fmt::format("Removed {}, which no case needs any more.", run.source));
    }
  }

  const SaveRequest& request_;
  RunResult run_;
  fs::path testbed_;
  GateOptions gate_;
  StoredBase base_;
  std::vector<History> histories_;
  Ledger ledger_;  // The ledger after the save. It starts with an entry for each history.
  std::vector<const History*> chosen_histories_;  // For each case of the run. Null for a new one.
  RunNumber number_ = 1;
  std::vector<std::string> refusals_;
  TestbedChange change_;
};

}  // namespace

TestbedChange save_baseline(const RunResult& run, const SaveRequest& request) {
  require_testbed_name(request.testbed);
  require_fit(run);
  if (std::error_code absent; !fs::exists(request.root, absent)) {
    // The lock needs the folder, which a refusal must not leave behind.
    if (TestbedChange prepared = Save(run, request).outlook(); prepared.status != ExitStatus::done)
      return prepared;
    make_folder(request.root);
  }
  const FolderLock lock(request.root);
  return Save(run, request).commit();
}

TestbedChange drop_cases(const fs::path& testbed, const Pattern& pattern) {
  const FolderLock lock(testbed.parent_path());
  const StoredBase base = read_testbed(testbed);
  Policy policy;
  if (const fs::path file = policy_of(testbed, testbed.parent_path()); !file.empty())
    policy = Policy::read(file);
  TestbedChange change;
  Ledger ledger;
  for (const History& history : histories_of(base.view(), policy, change.warnings)) {
    LedgerEntry& entry = ledger.emplace_back(entry_for(history));
    if (entry.dropped || !pattern(entry.name.name)) continue;
    entry.dropped = true;
    change.lines.push_back(entry.name.name + " is no longer expected.");
  }
  if (change.lines.empty())
    throw UsageError("the pattern matches no case that " + testbed.string() + " expects");
  write_ledger(testbed, ledger);
  return change;
}

}  // namespace kerngauge
