// The outcome of a gate, whichever way it was measured. What status 0 promises is enforced here.
#pragma once

#include <algorithm>

#include "analysis/gate/judge.hpp"
#include "analysis/gate/policy.hpp"
#include "analysis/results/context.hpp"
#include "support/errors.hpp"

namespace kerngauge {

struct GateOptions {
  Metrics metrics;  ///< If empty, those that the new side was measured for, or else the time.
  double threshold = 0.05, count_threshold = 0.01;
  double single_threshold = default_single_threshold;
  std::optional<double> detect;
  bool across = false;
  bool allow_no_baseline = false;  ///< Whether the gate may pass with no base to judge by.
  Policy policy;
  std::string base_commit;  ///< If empty, what the base's results say.

  [[nodiscard]] double threshold_for(const std::string& name, const Metric& metric = {}) const;
};

/// Why a case that is not shown to be slower still keeps the gate from passing.
enum class Doubt : std::uint8_t {
  none,
  suspect,    ///< The case measured far more than the base has shown.
  unmeasured  ///< A side has no time that can be trusted, and that is no fault of the case.
};

/// The detail of a case that is `missing` although the new side ran it.
inline constexpr const char* lacks_metric = "the new side lacks this metric";

/// A function's own cost in one iteration: a count under a count's verdict, and else seconds.
struct Growth {
  std::string name;
  double base = 0, newer = 0;
};

struct CaseVerdict {
  std::string name;
  Judgement judgement;
  double base_value = 0, new_value = 0;  ///< In the metric's unit.
  std::size_t samples = 0;               ///< How many the new side has.
  std::string detail;      ///< Why the case failed, was not compared, or was not called slower.
  const char* clock = "";  ///< "wall", "cpu", "device" or "manual", if it was timed.
  Doubt doubt = Doubt::none;
  std::string excused;      ///< The reason of the rule that lets it pass.
  bool undetected = false;  ///< Whether a slowdown of `--detect` was not excluded.
  Metric metric;
  std::vector<Growth> functions;  ///< Those that grew, if the case looks slower.
  std::string area;               ///< Only in a comparison that has a `rollout`.

  [[nodiscard]] bool timed() const { return judgement.ratio > 0; }
  [[nodiscard]] bool fails() const {
    return judgement.verdict <= Verdict::slower && excused.empty();
  }
  [[nodiscard]] bool is_suspect() const {
    return doubt == Doubt::suspect && judgement.verdict == Verdict::inconclusive;
  }
  [[nodiscard]] bool looks_slower() const {
    return judgement.verdict == Verdict::slower || is_suspect();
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

/// What stands at the top of the verdict on a driver or a toolkit.
struct Rollout {
  std::vector<Difference> versions;  ///< Of devices, drivers and libraries, differing or not.
  std::vector<std::string> not_covered;
};

struct Comparison {
  /// Takes the base's newest run, which decides whose `accept` rules still hold.
  Comparison(GateOptions given, const RunResult& base);

  GateOptions options;
  BaseIdentity base_identity;
  std::string base_date, new_commit;  ///< Each is empty if it is not known.
  bool were_interleaved = false;
  std::vector<std::string> bisection;  ///< The lines of its conclusion, if `bisect` made this.
  std::vector<CaseVerdict> cases;
  std::vector<HostVerdict> hosts;  ///< Only with --by host. The cases are then the fleet's.
  std::vector<Difference> differences;
  std::optional<Rollout> rollout;
  std::vector<std::string> warnings;
  std::string unfinished;  ///< Why the measuring cannot support a pass, whatever its cases show.

  /// Adds a case, after applying the policy and `--detect` to it.
  void add(CaseVerdict verdict);
  void put_worst_first();

  [[nodiscard]] bool judges_only_time() const { return options.metrics == Metrics{Metric()}; }
  /// The names of the cases that look slower by a count, or else by another metric.
  [[nodiscard]] std::set<std::string> looking_slower(bool by_counts) const;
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
