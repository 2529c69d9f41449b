// Each verb is a function of its options. Bad input is a UsageError.
#pragma once

#include <optional>

#include "fixtures/ab/judge_programs.hpp"
#include "fixtures/run/measurement.hpp"

namespace kerngauge::cli {

using Arguments = std::vector<std::string>;

struct DevicesOptions {
  Arguments devices;
  std::string json;
};
ExitStatus devices(const DevicesOptions& options);

struct DoctorOptions {
  Arguments devices, plugins;
};
ExitStatus doctor(const DoctorOptions& options);

struct ListOptions {
  Selection selection;
  std::optional<std::string> shard;
};
ExitStatus list(const ListOptions& options);

struct VerifyOptions {
  Selection selection;
  WorkerOptions workers;
  std::string dump;
};
ExitStatus verify(const VerifyOptions& options);

inline constexpr const char* default_baselines = "baselines";

struct GateArguments {
  Metrics metrics;
  std::string single_threshold = "400%";
  std::optional<std::string> threshold, detect;
  bool across = false;
  std::string policy, base_commit, json, markdown, junit;
  std::string baselines = default_baselines;
  bool allow_no_baseline = false;
};

struct RunOptions : MeasurementOptions {
  std::string against;
  GateArguments gate;
  bool all_rows = false;
};
ExitStatus run(const RunOptions& options);

struct ProfileOptions {
  Selection selection;
  std::size_t iterations = 1;
};
ExitStatus profile(const ProfileOptions& options);

struct CompareOptions {
  std::string base, newer, filter, by;
  GateArguments gate;
};
ExitStatus compare(const CompareOptions& options);

struct TwoSidedOptions {
  AbPlan plan;
  std::string out;
  bool no_power = false;
  GateArguments gate;
};

struct AbOptions : TwoSidedOptions {
  std::string base, newer;
};
ExitStatus ab(const AbOptions& options);

struct RevisionOptions : TwoSidedOptions {
  std::string base, bad;  ///< Only `bisect` has a bad revision.
  std::string build, run, repository = ".";
};
ExitStatus gate(const RevisionOptions& options);
ExitStatus bisect(const RevisionOptions& options);

struct ReportOptions {
  Arguments files;
  std::string out, by, title;
  GateArguments gate;
};
ExitStatus report(const ReportOptions& options);

struct MergeOptions {
  Arguments files;
  std::string out;
};
ExitStatus merge(const MergeOptions& options);

struct ExportOptions {
  Arguments files;
  std::string format, out = "-";
};
ExitStatus export_results(const ExportOptions& options);

struct BaselineOptions {
  std::string file, pattern, testbed, baselines = default_baselines;
  std::optional<std::string> reset;
  std::size_t keep = 10;
  bool noise = false, allow_errors = false, allow_debug_library = false;
};
ExitStatus baseline_save(const BaselineOptions& options);
ExitStatus baseline_drop(const BaselineOptions& options);
ExitStatus baseline_list(const BaselineOptions& options);
ExitStatus baseline_show(const BaselineOptions& options);

struct NBodyOptions {
  bool benchmark = false, fp64 = false, host_memory = false, compare = false, cpu = false;
  bool fullscreen = false;
  std::optional<std::string> bodies;
  std::optional<unsigned> device, device_count;
  std::vector<unsigned> device_list;
  std::string tipsy, snapshot;
  unsigned steps = 10, block_size = 0;
};
ExitStatus nbody(const NBodyOptions& options);

struct DpuOptions {
  std::string model, list, device, dump, output;
  std::vector<double> means, scales;
  std::string report = "-";
  unsigned threads = 1;
  double seconds = 30;
};
ExitStatus run_dpu(const DpuOptions& options);

struct EstimateOptions {
  std::string model, processor = "dpu", json;
  Arguments boards, threads, settings;
  std::optional<double> fps;
  bool validate = false, list = false;
};
ExitStatus estimate(const EstimateOptions& options);

struct BenchmarkOptions {
  Selection selection;
  Arguments labels;
  Arguments flags;  ///< Google Benchmark's own flags.
};
ExitStatus benchmark_program(const BenchmarkOptions& options);

}  // namespace kerngauge::cli
