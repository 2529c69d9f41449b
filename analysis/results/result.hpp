// The one model of a run: what was measured here, and what was read from anyone's result file.
#pragma once

#include <array>
#include <cstdint>
#include <ctime>
#include <map>
#include <span>

#include "analysis/results/case_id.hpp"
#include "analysis/results/context.hpp"
#include "analysis/results/counts.hpp"

namespace kerngauge {

/// Workers of other releases send these as numbers, so new ones go at the end.
enum class Status : std::uint8_t {
  ok,
  unavailable,  ///< No failure: the variant found only at set-up that it cannot run here.
  wrong,
  error,
  crashed,
  timeout,
  skipped,    ///< Another program chose not to run the case.
  untimed,    ///< Another program gave a time that is not a positive number.
  unreached,  ///< The budget of `ab` ended before the case's turn.
};
inline constexpr std::array status_names{"ok",      "unavailable", "wrong",   "error",    "crashed",
                                         "timeout", "skipped",     "untimed", "unreached"};
std::string status_name(Status status);

/// Further measurements of a round, by name.
using Counters = std::map<std::string, double>;

/// The disturbances that make a round's time say nothing about the code.
inline constexpr const char* stopped_mark = "the process was stopped";
inline constexpr const char* starved_mark = "its threads did not get their processors";
/// A disturbance that a GPU's sensor reports, and that may be the way a kernel always runs.
inline constexpr const char* power_limit_mark = "throttled by the power limit";

/// The times of one operation, averaged over `iterations` of them.
struct Round {
  double iterations = 0, seconds = 0, cpu_seconds = 0;
  Counters counters;
  /// What may have spoiled the round, such as the marks above.
  std::vector<std::string> disturbances;

  /// Whether the process was stopped, or its threads were starved, during the round.
  [[nodiscard]] bool interrupted() const;

  static void fields(auto& self, auto visit) {
    visit("iterations", self.iterations);
    visit("seconds", self.seconds);
    visit("cpu_seconds", self.cpu_seconds);
    visit("counters", self.counters);
    visit("disturbances", self.disturbances);
  }
};

/// What one timed operation does.
struct Work {
  double items = 0;
  std::string unit;
  double operations = 0, bytes = 0;
  std::string ceiling;  ///< The `peak` case that bounds this work.
  double effort = 1;    ///< The instructions for an operation, as a share of the ceiling's.

  /// Bytes or operations: whichever the ceiling counts.
  [[nodiscard]] double load() const;
  /// The rate if one operation takes `amount` of the unit `per`: "2.13 G voxels/s", "5.20 GB/J".
  [[nodiscard]] std::string rate_text(double amount, const char* per) const;

  static void fields(auto& self, auto visit) {
    visit("items", self.items);
    visit("unit", self.unit);
    visit("operations", self.operations);
    visit("bytes", self.bytes);
    visit("ceiling", self.ceiling);
    visit("effort", self.effort);
  }
};

/// The rates that a row may have. Those of our cases follow from their work, and those of other
/// programs' cases are counters.
inline constexpr std::array rate_names{"items_per_second", "operations_per_second",
                                       "bytes_per_second", "ceiling_share"};
using Rates = std::array<double, rate_names.size()>;

/// For each kernel's name, its "registers", "spill_bytes" and "shared_bytes".
using Kernels = std::map<std::string, Counters>;

/// A layer of a network, or a subgraph whose layers cannot be told apart.
struct LayerResult {
  std::string name, op;
  bool on_host = false;  ///< Whether a DPU cannot run it.
  double operations = 0, milliseconds = 0, effort = 1;

  static void fields(auto& self, auto visit) {
    visit("name", self.name);
    visit("op", self.op);
    visit("on_host", self.on_host);
    visit("operations", self.operations);
    visit("ms", self.milliseconds);
    visit("effort", self.effort);
  }
};

/// The note of a result that has times although its output could not be confirmed. It says why.
inline constexpr const char* unverified_note = "unverified";

/// The note of a case whose ceiling was interrupted in every round, and so is no control.
inline constexpr const char* disturbed_ceiling_note = "disturbed_ceiling";

/// The note of a device's case that the host's clock times, since its cost is the host's.
inline constexpr const char* timed_on_note = "timed_on";

/// What a file tells of repetitions that it does not hold.
struct Aggregates {
  double deviation = 0, count = 1;
};

struct CaseResult {
  CaseId id;              ///< Empty for another program's case.
  std::string name;       ///< Without Google Benchmark's suffixes, and unique within the run.
  std::string full_name;  ///< As a result file spells it.
  Status status = Status::ok;
  std::string message;  ///< Why the status is not `ok`.
  double error = 0, tolerance = 0;
  Work work;
  /// Empty unless the status is `ok`, or a file has some repetitions that failed and some timed.
  std::vector<Round> rounds;
  std::optional<Aggregates> aggregates;  ///< If there are any, the only round is the median.
  unsigned library_threads = 1;          ///< The n of Google Benchmark's Threads(n).
  /// The factor that makes a counter's rate that of all threads, as in Google Benchmark 1.9.5.
  double rate_scale = 1;
  /// Whether `cpu_seconds` misses work that a device or other threads did. `ab` finds that out.
  bool wall_only = false;
  std::map<std::string, std::string> notes;
  Kernels kernels;
  std::vector<LayerResult> layers;  ///< The slowest first, and only with `--layers`.
  /// Those of each round so far, by their total time. `layers` is the middle one.
  std::multimap<double, std::vector<LayerResult>> layers_of_rounds;
  /// A load long enough for the power sensor, with the counter "watts". 0 iterations if none ran.
  Round sustained;
  double ceiling_rate = 0;  ///< Load per second. 0 where it was not measured.
  std::string plainest;     ///< The variant that this one's speed-up is counted from.
  std::string input_digest;
  std::string area;  ///< Only with the preset `driver`, whose verdict goes by area.
  /// Whether the case's worker got a signal that people and schedulers send, which is no fault of
  /// the case.
  bool ended_from_outside = false;
  Counts counts;
  std::map<std::string, Profile> functions;  ///< For "time" and for each count.

  [[nodiscard]] bool is_ours() const { return !id.workload.empty(); }
  [[nodiscard]] bool can_be_counted() const {
    return !is_ours() || (id.device == "cpu" && id.phase == Phase::steady);
  }
  [[nodiscard]] bool failed() const { return status > Status::unavailable; }
  [[nodiscard]] bool unverified() const {
    return status == Status::ok && notes.contains(unverified_note);
  }
  /// The status's name, or "unverified".
  [[nodiscard]] std::string outcome() const;
  /// The failure as text, such as "crashed: the worker ...", or empty if the case did not fail.
  [[nodiscard]] std::string failure() const;

  /// The times of the rounds that were not interrupted, or of all rounds if every one was.
  [[nodiscard]] std::vector<double> times(double Round::* clock = &Round::seconds) const;
  /// The median of `times`. There must be a round.
  [[nodiscard]] double centre(double Round::* clock = &Round::seconds) const;
  [[nodiscard]] bool always_interrupted() const;
  /// The rates of a round that takes so long, in the order of `rate_names`. 0 where there is none.
  [[nodiscard]] Rates rates_of_work(double seconds) const;
  /// The median rates, in the order of `rate_names`. 0 where the case has none.
  [[nodiscard]] Rates rates() const;

  [[nodiscard]] double layers_milliseconds() const;
  /// While each thread is in that layer. 0 where there is no ceiling.
  [[nodiscard]] double ceiling_share_of(const LayerResult& layer) const;

  /// The power, and the energy of one operation. Both are 0 where power was not measured.
  [[nodiscard]] double watts() const;
  [[nodiscard]] double joules() const { return watts() * sustained.seconds; }

  /// The part that a worker reports.
  static void fields(auto& self, auto visit) {
    visit("status", self.status);
    visit("message", self.message);
    visit("error", self.error);
    visit("tolerance", self.tolerance);
    visit("work", self.work);
    visit("rounds", self.rounds);
    visit("notes", self.notes);
    visit("kernels", self.kernels);
    visit("layers", self.layers);
    visit("sustained", self.sustained);
  }
};

/// Samples of a `cold` round. Google Benchmark would count only the time between flushes.
inline constexpr int cold_iterations = 5;

/// One of our cases, with its names and nothing measured.
CaseResult blank_result_of(const CaseId& id);

/// Adds later rounds to a result. A failure among them takes all its times away.
void absorb(CaseResult& total, CaseResult later);

struct RunResult {
  std::string source;  ///< The file, or what else to call the run in a message.
  RunContext context;
  std::vector<CaseResult> cases;
  std::vector<std::string> warnings;
  std::time_t moment = 0;  ///< 0 if the run's date cannot be read.
};

/// A run's exit status. A run that verified nothing has not succeeded either.
ExitStatus status_of(std::span<const CaseResult> results);

/// Text that a workload prints below its table of times, from its own results.
using WorkloadSummary = std::string (*)(std::span<const CaseResult* const> results, bool colour);
/// The summaries by workload name. A file in benchmarks/ adds its own.
std::map<std::string, WorkloadSummary>& workload_summaries();

}  // namespace kerngauge
