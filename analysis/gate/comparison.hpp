// The outcome of a gate, whichever way it was measured. What status 0 promises is enforced here.
#pragma once

#include <algorithm>

#include "analysis/gate/judge.hpp"
#include "analysis/gate/policy.hpp"
#include "analysis/results/context.hpp"
#include "support/errors.hpp"

namespace kerngauge {

struct GateOptions {
  double threshold = 0.05;
  double single_threshold = default_single_threshold;
  std::optional<double> detect;
  bool across = false;
  bool allow_no_baseline = false;  ///< Whether the gate may pass with no base to judge by.
  Policy policy;
  std::string base_commit;  ///< If empty, what the base's results say.

  [[nodiscard]] double threshold_for(const std::string& name) const;
};

/// Why a case that is not shown to be slower still keeps the gate from passing.
enum class Doubt : std::uint8_t {
  none,
  suspect,    ///< The case measured far more than the base has shown.
  unmeasured  ///< A side has no time that can be trusted, and that is no fault of the case.
};

struct CaseVerdict {
  std::string name;
  Judgement judgement;
  double base_seconds = 0, new_seconds = 0;  ///< Their quotient is the ratio.
  std::size_t samples = 0;                   ///< How many the new side has.
  std::string detail;      ///< Why the case failed, was not compared, or was not called slower.
  const char* clock = "";  ///< "wall", "cpu", "device" or "manual", if it was timed.
  Doubt doubt = Doubt::none;
  std::string excused;      ///< The reason of the rule that lets it pass.
  bool undetected = false;  ///< Whether a slowdown of `--detect` was not excluded.

  [[nodiscard]] bool timed() const { return judgement.ratio > 0; }
  [[nodiscard]] bool fails() const {
    return judgement.verdict <= Verdict::slower && excused.empty();
  }
  [[nodiscard]] bool is_suspect() const {
    return doubt == Doubt::suspect && judgement.verdict == Verdict::inconclusive;
  }
  /// Whether the case gives the gate exit status 4, no verdict.
  [[nodiscard]] bool withholds_pass() const {
    return undetected ||
           (doubt != Doubt::none && judgement.verdict > Verdict::slower && excused.empty());
  }
};

/// The verdict on one node of a fleet.
struct HostVerdict {
  std::string name;
  std::string verdict;  ///< As a comparison's, or "missing" or "new".
  ExitStatus status = ExitStatus::done;
  Judgement typical;                    ///< The median case's judgement. Ratio 0 if none was timed.
  std::vector<CaseVerdict> cases;       ///< The worst first.
  std::vector<Difference> differences;  ///< How the node differs from its past, or from most peers.
  bool is_suspect = false;              ///< Much slower as a whole, without proof.
  std::size_t cases_without_peers = 0;  ///< Too few nodes ran them on the same hardware and input.

  /// Whether the node is slower, even if a failed case has made its verdict "failed".
  [[nodiscard]] bool is_slower() const {
    return verdict == "regression" ||
           (verdict == "failed" && (typical.verdict == Verdict::slower ||
                                    std::ranges::any_of(cases, [](const CaseVerdict& each) {
                                      return each.timed() && each.fails();
                                    })));
  }
  /// Whether the output names this node. Others are only counted, since a fleet may have thousands.
  [[nodiscard]] bool is_named(double threshold) const {
    return status != ExitStatus::done || verdict == "new" ||
           (verdict == "inconclusive" && typical.ratio > 1 + threshold);
  }
};

struct Comparison {
  /// Takes the base's newest run, which decides whose `accept` rules still hold.
  Comparison(GateOptions given, const RunResult& base);

  GateOptions options;
  BaseIdentity base_identity;
  std::vector<CaseVerdict> cases;
  std::vector<HostVerdict> hosts;  ///< Only with --by host. The cases are then the fleet's.
  std::vector<Difference> differences;
  std::vector<std::string> warnings;
  std::string unfinished;  ///< Why the measuring cannot support a pass, whatever its cases show.

  /// Adds a case, after applying the policy and `--detect` to it.
  void add(CaseVerdict verdict);
  void put_worst_first();

  /// The geometric mean of the ratios of the cases timed on both sides. NaN if there are none.
  [[nodiscard]] double geomean() const;
  [[nodiscard]] std::size_t count(Verdict verdict) const;
  [[nodiscard]] bool hardware_differs() const;
  /// Why there can be no verdict, if the cause is not the hardware or a single case. Else empty.
  [[nodiscard]] std::string no_verdict() const;
  [[nodiscard]] ExitStatus status() const;
  /// The overall verdict: "pass", "regression", "failed", "inconclusive" or "incomparable".
  [[nodiscard]] std::string verdict() const;
};

/// The verdict for a case that failed, or was skipped, where it should have been timed.
CaseVerdict failed_verdict(const std::string& name, const CaseResult& result);

}  // namespace kerngauge
