// The options that several verbs have. Only arguments.cpp includes this, since CLI11 is slow to
// compile.
#pragma once

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "cli/verbs.hpp"
#include "fixtures/cases/selection.hpp"
#include "support/pattern.hpp"
#include "support/terminal.hpp"

namespace kerngauge::cli {

/// CLI11's own checks let NaN through, and print their limits with 300 digits.
inline CLI::Validator between(double least, double most) {
  return {[=](const std::string& text) {
            double value = 0;
            const bool fits =
                CLI::detail::lexical_cast(text, value) && value >= least && value <= most;
            return fits ? "" : fmt::format("'{}' is not a number from {} to {}", text, least, most);
          },
          ""};
}

/// Refuses an empty value or an option as the value, which an unset shell variable would leave.
inline CLI::Option* add_path(CLI::App& command, const char* name, std::string& path,
                             const char* help, const char* type = "FILE") {
  return command.add_option(name, path, help)->type_name(type)->check([](const std::string& text) {
    return text.empty() || text.starts_with("--") ? "it has no value" : "";
  });
}

/// Each use of the option takes one word, so that a REGEX may follow.
inline CLI::Option* add_repeatable(CLI::App& command, const char* name, Arguments& values,
                                   const char* type, const char* help) {
  return command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

inline void add_plugins(CLI::App& command, Arguments& plugins) {
  add_repeatable(command, "--plugin", plugins, "FILE",
                 "A shared library with further workloads or variants");
}

inline void add_pattern(CLI::App& command, std::string& pattern) {
  CLI::Option* const bare = command.add_option(
      "REGEX", pattern, "A case's name, or a pattern such as ^nbody or bodies:16384");
  command.add_option("--filter", pattern, "The pattern, as an option")
      ->type_name("REGEX")
      ->excludes(bare);
}

/// Three radii that do not rise are more likely one box than a sweep.
inline void hint_at_one_radius(const Settings& settings) {
  const auto radius = settings.find("radius");
  if (radius == settings.end() || radius->second.size() != 3 ||
      !std::ranges::all_of(radius->second, Pattern(R"(^\d{1,9}$)")))
    return;
  const Arguments& given = radius->second;
  if (std::stoi(given[0]) < std::stoi(given[1]) && std::stoi(given[1]) < std::stoi(given[2]))
    return;
  print_warnings(
      {fmt::format("radius={} times each radius in turn; for one filter with these radii in x, y "
                   "and z, write radius={}",
                   fmt::join(given, ","), fmt::join(given, "x"))});
}

inline void add_selection(CLI::App& command, Selection& selection, bool with_pattern = true) {
  if (with_pattern) add_pattern(command, selection.pattern);
  add_repeatable(command, "--device", selection.devices, "cpu,gpu,cuda:0,opencl", "Default: all")
      ->delimiter(',');
  add_repeatable(command, "--threads", selection.threads, "1,2,max",
                 "Threads on the processor, or streams on a GPU")
      ->delimiter(',');
  add_repeatable(command, "--phase", selection.phases, "PHASE,...|all",
                 "first, steady (default), cold, upload, download, roundtrip")
      ->delimiter(',');
  command
      .add_option_function<Arguments>(
          "--set",
          [&](const Arguments& given) {
            hint_at_one_radius(selection.settings = parse_settings(given));
          },
          "Values for an axis, such as bodies=1024,4096 or 1k..64k")
      ->type_name("AXIS=V,V")
      ->allow_extra_args(false);
  add_path(command, "--input", selection.sources.input, "Your data, in place of seeded input");
  const auto set_preset = [&](const std::string& name) {
    selection.preset =
        static_cast<Preset>(std::ranges::find(preset_names, name) - preset_names.begin());
  };
  command
      .add_option_function<std::string>(
          "--preset", set_preset,
          "Sizes, threads and rounds; driver also chooses the cases. Default: quick")
      ->type_name("")
      ->check(CLI::IsMember(Arguments(preset_names.begin(), preset_names.end())));
  add_plugins(command, selection.sources.plugins);
}

inline void add_timeout(CLI::App& command, double& seconds, const char* help) {
  command.add_option("--timeout", seconds, help)->type_name("SECONDS")->check(between(0.001, 1e6));
}

inline void add_min_time(CLI::App& command, double& seconds, const char* help) {
  command.add_option("--min-time", seconds, help)->type_name("SECONDS")->check(between(1e-6, 3600));
}

inline void add_worker_options(CLI::App& command, WorkerOptions& workers) {
  add_timeout(command, workers.timeout,
              "For one case in one round. Default: 60, and more for large cases");
  command.add_option("--launcher", workers.launcher, "Goes in front of each worker: numactl -N 0")
      ->type_name("\"COMMAND\"");
}

inline void add_labels(CLI::App& command, Arguments& labels) {
  add_repeatable(command, "--label", labels, "KEY=VALUE", "Stored in the result file");
}

inline void add_shard(CLI::App& command, std::optional<std::string>& shard) {
  command
      .add_option_function<std::string>(
          "--shard", [&](const std::string& text) { shard = text; },
          "Only this part of the selection, counting from 0")
      ->type_name("I/N");
}

inline void add_no_power(CLI::App& command, bool& no_power) {
  command.add_flag("--no-power", no_power, "Save the second or so that each case's power takes");
}

inline void add_by(CLI::App& command, std::string& by, const char* help) {
  command.add_option("--by", by, help)->type_name("")->check(CLI::IsMember({"host"}));
}

inline void add_result_files(CLI::App& command, Arguments& files) {
  command.add_option("FILE", files, "Result files, or folders of them")->type_name("")->required();
}

inline void add_metrics(CLI::App& command, Metrics& metrics) {
  command
      .add_option_function<std::string>(
          "--metric", [&](const std::string& list) { metrics = parse_metrics(list); },
          "time, cpu_time, instructions, allocations, or a counter as NAME or NAME:higher")
      ->type_name("LIST")
      ->multi_option_policy(CLI::MultiOptionPolicy::Join)
      ->delimiter(',');
}

inline void add_criteria(CLI::App& command, GateArguments& gate) {
  command
      .add_option_function<std::string>(
          "--threshold", [&](const std::string& text) { gate.threshold = text; },
          "The slowdown that fails. Default: 5%, and 1% for counts")
      ->type_name("5%");
  command
      .add_option("--single-threshold", gate.single_threshold,
                  "What one sample against one must exceed to be slower")
      ->type_name("400%");
  command.add_flag("--across", gate.across, "Compare although the hardware differs");
  add_path(command, "--policy", gate.policy, "Thresholds, and changes that are intended");
}

/// Adds the gate's options, and returns their group.
inline CLI::App* add_gate(CLI::App& verb, GateArguments& gate) {
  CLI::App& command = *verb.add_option_group("Gate");
  add_criteria(command, gate);
  command
      .add_option_function<std::string>(
          "--detect", [&](const std::string& text) { gate.detect = text; },
          "Status 4 unless a slowdown this large was excluded for every case")
      ->type_name("20%");
  add_path(command, "--base-commit", gate.base_commit,
           "For 'accept' rules, if the base does not say", "COMMIT");
  add_path(command, "--json", gate.json, "Write the verdict as JSON; - is standard output");
  add_path(command, "--markdown", gate.markdown, "Write it for a pull request");
  add_path(command, "--junit", gate.junit, "Write it as JUnit XML");
  return &command;
}

inline void add_two_sided(CLI::App& command, TwoSidedOptions& options) {
  AbPlan& plan = options.plan;
  add_selection(command, plan.selection);
  add_metrics(command, options.gate.metrics);
  command
      .add_option("--budget", plan.budget,
                  "For all measuring. Without it, a case gets up to 80 pairs")
      ->type_name("SECONDS")
      ->check(between(0.001, 1e6));
  add_min_time(command, plan.min_time, "Of each sample. Default: 0.012");
  add_timeout(command, plan.timeout, "For one case in one sample, and for the listing");
  add_path(command, "--out", options.out, "Write the samples there, as base.json and new.json",
           "DIR");
  add_no_power(command, options.no_power);
  command.add_flag_callback(
      "--no-functions", [&] { plan.functions = false; },
      "Do not sample slower cases for the functions that grew");
  add_gate(command, options.gate);
}

inline void add_baselines(CLI::App& command, std::string& folder) {
  add_path(command, "--baselines", folder, "Where the testbeds are. Default: baselines", "DIR")
      ->envname("KERNGAUGE_BASELINES");
}

inline void add_automatic_base(CLI::App& command, CLI::App& group, GateArguments& gate) {
  add_baselines(command, gate.baselines);
  group.add_flag("--allow-no-baseline", gate.allow_no_baseline,
                 "If auto finds no baseline for a case, that is only a warning");
}

inline void add_against(CLI::App& command, RunOptions& options) {
  CLI::Option* const against =
      add_path(command, "--against", options.against,
               "Judge the run against a file, a folder or this machine's testbed", "BASE|auto");
  CLI::App* const gate = add_gate(command, options.gate);
  add_automatic_base(command, *gate, options.gate);
  for (CLI::Option* const option : gate->get_options()) {
    if (option != gate->get_help_ptr()) option->needs(against);
  }
}

}  // namespace kerngauge::cli
