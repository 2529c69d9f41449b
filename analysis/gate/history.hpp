// A base of one or many runs, taken apart into a history for each case.
#pragma once

#include "analysis/gate/ledger.hpp"

namespace kerngauge {

/// What a new run is judged against. It is a view: the runs and the ledger must outlive it.
struct Base {
  std::span<const RunResult> runs;  ///< The oldest first.
  const Ledger* ledger = nullptr;   ///< With none, the newest run's cases are the ones expected.
};

/// A file, a folder of runs or a testbed, as read.
struct StoredBase {
  std::vector<RunResult> runs;
  std::optional<Ledger> ledger;

  [[nodiscard]] Base view() const { return {runs, ledger ? &*ledger : nullptr}; }
};
StoredBase read_base(const std::filesystem::path& path);

struct CaseInRun {
  const RunResult* run = nullptr;
  const CaseResult* result = nullptr;
  RunNumber number = 0;
};

struct History {
  CaseName name;
  const LedgerEntry* entry = nullptr;
  bool expected = false;
  CaseInRun newest;  ///< The case in its newest run, timed or not. Null if only the ledger has it.
  /// The runs that timed the case, oldest first. All have the input and the hardware of the last.
  std::vector<CaseInRun> timed;
  std::vector<CaseInRun> noise;  ///< The runs kept with --noise, which are not among `timed`.
};

/// Each case's history, the ledger's first and in its order. Warns of runs with other hardware.
std::vector<History> histories_of(const Base& base, const Policy& policy,
                                  std::vector<std::string>& warnings);

std::vector<CaseName> names_of(std::span<const History> histories);

}  // namespace kerngauge
