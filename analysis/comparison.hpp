// The outcome of a gate, whichever way it was measured.
#pragma once

#include "analysis/environment.hpp"
#include "analysis/exit_status.hpp"
#include "analysis/judge.hpp"
#include "analysis/policy.hpp"

namespace kerngauge {

struct GateOptions {
  double threshold = 0.05;
  double single_threshold = 4;
  std::optional<double> detect;
  bool across = false;
  Policy policy;
  std::string base_commit;  ///< If empty, what the base's results say.

  [[nodiscard]] double threshold_for(const std::string& name) const;
};

struct CaseVerdict {
  std::string name;
  Judgement judgement;
  double base_seconds = 0, new_seconds = 0;
  std::size_t samples = 0;  ///< On the new side.
  std::string detail;       ///< Why it failed, was not compared, or was not called slower.
  std::string excused;      ///< The reason of the rule that lets it pass.
  bool undetected = false;  ///< Whether a slowdown of `--detect` was not excluded.

  [[nodiscard]] bool timed() const { return judgement.ratio > 0; }
  [[nodiscard]] bool fails() const {
    return judgement.verdict <= Verdict::slower && excused.empty();
  }
};

/// One node of a fleet.
struct HostVerdict {
  std::string name;
  std::string verdict;  ///< As a comparison's, or "missing" or "new".
  ExitStatus status = ExitStatus::done;
  Judgement typical;                    ///< Of its median case. The ratio is 0 if none was timed.
  std::vector<CaseVerdict> cases;       ///< The worst first.
  std::vector<Difference> differences;  ///< From its own past, or from most of its peers.

  /// The others are only counted, since a fleet may have thousands.
  [[nodiscard]] bool is_named(double threshold) const {
    return status != ExitStatus::done || verdict == "new" ||
           (verdict == "inconclusive" && typical.ratio > 1 + threshold);
  }
};

struct Comparison {
  /// Takes the base's `context`, for its commit, which decides whose `accept` rules still hold.
  Comparison(GateOptions given, const Json& base_context);

  GateOptions options;
  std::vector<CaseVerdict> cases;
  std::vector<HostVerdict> hosts;  ///< Only with --by host. The cases are then the fleet's.
  std::vector<Difference> differences;
  std::vector<std::string> warnings;
  std::string no_verdict;  ///< Why there can be none, if the cause is not the hardware or --detect.

  /// Applies the policy and `--detect` to the case.
  void add(CaseVerdict verdict);
  void put_worst_first();
  /// Does that, and warns. `names` has every case that a rule could be meant for.
  void finish(const std::set<std::string>& names);

  /// Over the cases timed on both sides. NaN if there are none.
  [[nodiscard]] double geomean() const;
  [[nodiscard]] std::size_t count(Verdict verdict) const;
  [[nodiscard]] bool hardware_differs() const;
  [[nodiscard]] ExitStatus status() const;
  /// "pass", "regression", "failed", "inconclusive" or "incomparable".
  [[nodiscard]] std::string verdict() const;
};

/// For a case that the base, the new side or both have no time for. Null means that a side does
/// not have it at all.
CaseVerdict untimed_verdict(const std::string& name, const StoredCase* base,
                            const StoredCase* fresh);

}  // namespace kerngauge
