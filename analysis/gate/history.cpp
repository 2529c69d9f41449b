#include "analysis/gate/history.hpp"

#include <algorithm>
#include <ranges>

#include "analysis/results/context.hpp"
#include "analysis/results/reader.hpp"

namespace kerngauge {
namespace {

/// Builds the histories from runs that are added newest first.
class HistoryBuilder {
 public:
  HistoryBuilder(const Base& base, const Policy& policy) : base_(base), policy_(policy) {
    if (base.ledger == nullptr) return;
    for (const LedgerEntry& entry : *base.ledger) {
      index_.add(entry.name);
      histories_.push_back({entry.name, &entry, !entry.dropped});
    }
  }

  /// Returns false if some of the run's cases are left out for their hardware.
  bool add(const RunResult& run) {
    const std::vector<CaseName> names = names_of(run.cases);
    const auto heirs = index_.heirs_of(names, policy_);
    const RunNumber number = number_of(run.source);
    same_hardware_.clear();
    bool is_whole = true;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const CaseInRun seen{&run, &run.cases[i], number};
      if (seen.result->status == Status::unavailable) continue;
      History& history = heirs[i] ? histories_[heirs[i].value_or(0)] : start(names[i], run);
      if (history.entry != nullptr && number < history.entry->since) continue;
      if (has_the_hardware(seen, history)) {
        extend(history, seen);
      } else {
        is_whole = false;
      }
    }
    return is_whole;
  }

  std::vector<History> finish() {
    std::erase_if(histories_, [](const History& each) {
      return each.entry == nullptr && each.newest.run == nullptr;
    });
    for (History& each : histories_) {
      std::ranges::reverse(each.timed);
      // A run that was interrupted in every round counts only if the case has no better run.
      const auto interrupted = [](const CaseInRun& seen) {
        return !seen.run->context.only_counts && seen.result->always_interrupted();
      };
      if (!std::ranges::all_of(each.timed, interrupted)) std::erase_if(each.timed, interrupted);
    }
    return std::move(histories_);
  }

 private:
  History& start(const CaseName& name, const RunResult& run) {
    index_.add(name);
    return histories_.emplace_back(
        History{.name = name, .expected = base_.ledger == nullptr && &run == &base_.runs.back()});
  }

  bool has_the_hardware(const CaseInRun& seen, const History& history) {
    const RunResult* model = base_.ledger == nullptr ? &base_.runs.back() : history.newest.run;
    if (model == nullptr || model == seen.run) return true;
    const std::string& device = seen.result->id.device;
    const auto [known, is_new] = same_hardware_.try_emplace({model, device});
    if (is_new) known->second = same_hardware(seen.run->context, model->context, {device});
    return known->second;
  }

  static void extend(History& history, const CaseInRun& seen) {
    if (history.newest.run == nullptr) history.newest = seen;
    if (seen.result->rounds.empty()) return;
    if (!history.timed.empty() &&
        history.timed.front().result->input_digest != seen.result->input_digest)
      return;
    const bool is_noise =
        history.entry != nullptr && std::ranges::count(history.entry->noise, seen.number) > 0;
    (is_noise ? history.noise : history.timed).push_back(seen);
  }

  const Base& base_;
  const Policy& policy_;
  CaseIndex index_;
  std::vector<History> histories_;
  std::map<std::pair<const RunResult*, std::string>, bool> same_hardware_;  // Cleared for each run.
};

}  // namespace

StoredBase read_base(const std::filesystem::path& path) {
  return {read_runs(path), read_ledger(path)};
}

std::vector<History> histories_of(const Base& base, const Policy& policy,
                                  std::vector<std::string>& warnings) {
  HistoryBuilder builder(base, policy);
  for (const RunResult& run : std::views::reverse(base.runs)) {
    if (!builder.add(run))
      warnings.push_back(run.source + " is left out: the base's newest run has other hardware");
  }
  return builder.finish();
}

std::vector<CaseName> names_of(std::span<const History> histories) {
  std::vector<CaseName> names;
  names.reserve(histories.size());
  for (const History& each : histories) names.push_back(each.name);
  return names;
}

}  // namespace kerngauge
