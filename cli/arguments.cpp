#include "cli/arguments.hpp"

#include "cli/help.hpp"
#include "cli/shared_options.hpp"
#include "fixtures/cases/build.hpp"

namespace kerngauge::cli {
namespace {

/// Later versions of CLI11 would break the examples' lines.
template <class Formatter>
void keep_footers_as_written(Formatter& formatter) {
  if constexpr (requires { formatter.enable_footer_formatting(false); })
    formatter.enable_footer_formatting(false);
}

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "kerngauge " + build_facts().at("version"));
    app_.require_subcommand(1);
    app_.formatter(std::make_shared<HelpFormatter>());
    keep_footers_as_written(*app_.get_formatter());
    app_.footer(
        "With no verb, it takes Google Benchmark's flags and the selection options of 'list'.\n"
        "Examples:\n  kerngauge run '^nbody'\n"
        "  kerngauge --benchmark_filter=nbody/tiled --benchmark_out=result.json");
    add_measuring_verbs();
    add_compare();
    add_ab();
    add_revision_verbs();
    add_baseline();
    add_result_verbs();
    add_nbody();
    add_dpu();
    add_estimate();
  }

  ExitStatus execute(const Arguments& arguments) {
    return parse(app_, arguments) ? status_ : ExitStatus::done;
  }

  [[nodiscard]] const CLI::App& app() const { return app_; }

  /// Returns false if the arguments only asked for help or the version, which is then printed.
  static bool parse(CLI::App& app, const Arguments& arguments) {
    try {
      app.parse(Arguments(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::Success& help) {
      std::ostringstream text;
      app.exit(help, text);
      print_result(text.str());
      return false;
    } catch (const CLI::ParseError& error) {
      throw UsageError(mistyped_word(app, arguments).value_or(error.what()) + "; see --help");
    }
    return true;
  }

 private:
  template <class Options>
  std::pair<CLI::App&, Options&> add_verb(CLI::App& parent, const char* name,
                                          ExitStatus (*verb)(const Options&), const char* job,
                                          const char* example) {
    const auto options = std::make_shared<Options>();
    CLI::App* const command = parent.add_subcommand(name, job);
    command->footer(std::string("Example:\n  kerngauge ") + example);
    command->callback([=, this] { status_ = verb(*options); });
    return {*command, *options};
  }

  void add_measuring_verbs() {
    {
      auto [command, options] = add_verb(app_, "devices", devices,
                                         "Every device, and why a back end has none", "devices");
      add_repeatable(command, "--device", options.devices, "dpu,cuda",
                     "Only the processor and these back ends")
          ->delimiter(',');
      add_path(command, "--json", options.json, "Write them as JSON; - is standard output");
    }
    {
      auto [command, options] = add_verb(
          app_, "doctor", doctor, "What will disturb timings here. Changes nothing", "doctor");
      add_repeatable(command, "--device", options.devices, "dpu,cuda",
                     "Only the processor and these back ends")
          ->delimiter(',');
      add_plugins(command, options.plugins);
    }
    {
      auto [command, options] = add_verb(app_, "list", list, "Case names, one a line",
                                         "list '^nbody' --device cpu --phase all");
      add_selection(command, options.selection);
      add_shard(command, options.shard);
    }
    {
      auto [command, options] = add_verb(app_, "verify", verify, "Check each case's output",
                                         "verify '^nbody' --set bodies=1,1000 --dump outputs");
      add_selection(command, options.selection);
      add_worker_options(command, options.workers);
      add_path(command, "--dump", options.dump,
               "Write each output there as a .npy file, or one case's as TIFF", "DIR|FILE.tif");
    }
    {
      auto [command, options] = add_verb(app_, "run", run, "Verify, then time",
                                         "run '^nbody' --set bodies=16384 --out result.json");
      add_selection(command, options.selection);
      add_path(command, "--program", options.program,
               "Measure this Google Benchmark program, and not kerngauge's cases", "\"COMMAND\"");
      add_metrics(command, options.metrics);
      add_path(command, "--out", options.out, "Write the results as JSON; - is standard output");
      command.add_option("--rounds", options.rounds, "Default: 3 for quick, else 10")
          ->type_name("N")
          ->check(between(1, 100000));
      add_min_time(command, options.min_time,
                   "Of each case in each round. Default: 0.03 for quick, else 0.1");
      add_worker_options(command, options.workers);
      add_labels(command, options.labels);
      command.add_flag("--resume", options.resume,
                       "Continue the interrupted run that had this --out");
      add_shard(command, options.shard);
      command.add_option("--soak", options.soak, "Then load all the devices at once for this long")
          ->type_name("SECONDS")
          ->check(between(1, 1e6));
      add_no_power(command, options.no_power);
      command.add_flag("--layers", options.layers, "Also time each layer of a network");
      command.add_flag("--all-rows", options.all_rows,
                       "On a terminal, show every case and not only the fastest");
      command.add_flag_callback(
          "--functions", [&chosen = options.functions] { chosen = true; },
          "Keep each case's time by function. The default for a --program");
      command.add_flag_callback(
          "--no-functions", [&chosen = options.functions] { chosen = false; },
          "Do not keep the time by function");
      add_against(command, options);
    }
    {
      auto [command, options] =
          add_verb(app_, "profile", profile, "Launch one case in this process, for a profiler",
                   "profile nbody/tiled --device cuda:0 --set dtype=f32 --set bodies=204800");
      add_selection(command, options.selection);
      command.add_option("--iterations", options.iterations, "Launches. Default: 1")
          ->type_name("N")
          ->check(between(1, 1e9));
    }
  }

  void add_compare() {
    auto [command, options] = add_verb(app_, "compare", compare, "Judge stored results",
                                       "compare before.json after.json --threshold 10%");
    add_path(command, "BASE", options.base,
             "A result file, a folder of them, or auto for the testbed of NEW's hardware")
        ->required();
    add_path(command, "NEW", options.newer, "A result file, or a folder of them")->required();
    add_pattern(command, options.filter);
    add_metrics(command, options.gate.metrics);
    add_by(command, options.by, "Pair each node of a fleet with itself");
    add_automatic_base(command, *add_gate(command, options.gate), options.gate);
  }

  void add_ab() {
    auto [command, options] = add_verb(
        app_, "ab", ab,
        "Run two builds, or any two Google Benchmark programs, interleaved, and judge them",
        "ab --base old/benchmarks --new new/benchmarks --detect 20%");
    add_path(command, "--base", options.base, "Split into words; no shell runs", "\"COMMAND\"")
        ->required();
    add_path(command, "--new", options.newer, "The side to judge, given as --base is",
             "\"COMMAND\"")
        ->required();
    add_two_sided(command, options);
  }

  static void add_recipe(CLI::App& command, RevisionOptions& options) {
    add_path(command, "--run", options.run,
             "The benchmark program. It starts in each side's root; no shell runs", "\"COMMAND\"")
        ->required();
    add_path(command, "--build", options.build,
             "Given to sh in each side's root. Default: a CMake release build in {build}",
             "\"COMMAND\"");
    add_path(command, "--repository", options.repository, "Default: the one that you are in",
             "DIR");
    add_baselines(command, options.gate.baselines);
    add_two_sided(command, options);
  }

  void add_revision_verbs() {
    auto [gating, gate_options] =
        add_verb(app_, "gate", gate, "Build a revision and the working tree, and judge them",
                 "gate origin/main --run {build}/benchmarks --metric time,instructions");
    add_path(gating, "REV", gate_options.base, "The base", "")->required();
    add_recipe(gating, gate_options);
    auto [bisecting, options] =
        add_verb(app_, "bisect", cli::bisect, "Find the commit that made a case slower",
                 "bisect v1.2 HEAD '^parse' --build 'make bench' --run ./bench");
    add_path(bisecting, "GOOD", options.base, "A revision that is fast", "")->required();
    add_path(bisecting, "BAD", options.bad, "A later one that is slow", "")->required();
    add_recipe(bisecting, options);
  }

  void add_result_verbs() {
    {
      auto [command, options] = add_verb(app_, "report", report, "One HTML page that works offline",
                                         "report before.json after.json --out report.html");
      add_result_files(command, options.files);
      add_path(command, "--out", options.out, "The page", "FILE.html")->required();
      command.add_option("--title", options.title, "Of the page")->type_name("TEXT");
      add_by(command, options.by, "The runs are a fleet's: name the nodes slower than their peers");
      add_metrics(command, options.gate.metrics);
      add_criteria(command, options.gate);
    }
    {
      auto [command, options] = add_verb(app_, "merge", merge, "Join the shards of a run",
                                         "merge shard-*.json --out result.json");
      add_result_files(command, options.files);
      add_path(command, "--out", options.out, "The whole run; - is standard output")->required();
    }
    {
      auto [command, options] = add_verb(app_, "export", export_results, "Results for other stores",
                                         "export result.json --format csv --out result.csv");
      add_result_files(command, options.files);
      command.add_option("--format", options.format, "CSV, or Bencher Metric Format")
          ->type_name("")
          ->check(CLI::IsMember({"csv", "bencher"}))
          ->required();
      add_path(command, "--out", options.out, "Default: standard output");
    }
  }

  void add_baseline() {
    CLI::App& baseline =
        *app_.add_subcommand("baseline", "Keep reviewed results, for run --against");
    baseline.require_subcommand(1)->footer("Example:\n  kerngauge baseline save result.json");
    auto [save, saving] = add_verb(baseline, "save", baseline_save,
                                   "Add a run to the histories of its cases, unless it is slower",
                                   "baseline save result.json --reset '^nbody/tiled/'");
    add_path(save, "FILE", saving.file, "A result file, or github-action-benchmark's data.js")
        ->required();
    add_path(save, "--testbed", saving.testbed, "Default: found from the hardware", "NAME");
    save.add_option("--reset", saving.reset, "Start these cases anew at this run's level")
        ->type_name("REGEX");
    save.add_option("--keep", saving.keep, "Runs to keep of each case. Default: 10")
        ->type_name("N")
        ->check(between(1, 10000));
    save.add_flag("--noise", saving.noise,
                  "Keep a slower run, as evidence of how much this machine varies");
    save.add_flag("--allow-errors", saving.allow_errors,
                  "Take another program's run although it skips new cases with an error");
    save.add_flag("--allow-debug-library", saving.allow_debug_library,
                  "Do not warn that another program's Google Benchmark says 'debug'");
    add_baselines(save, saving.baselines);
    auto [drop, dropping] = add_verb(baseline, "drop", baseline_drop, "No longer expect some cases",
                                     "baseline drop '^nbody/legacy/'");
    add_path(drop, "REGEX", dropping.pattern, "The cases whose names match", "")->required();
    add_path(drop, "--testbed", dropping.testbed, "Default: the only one, or this machine's",
             "NAME");
    add_baselines(drop, dropping.baselines);
    auto [list, listing] =
        add_verb(baseline, "list", baseline_list, "The testbeds", "baseline list");
    add_baselines(list, listing.baselines);
    auto [show, showing] = add_verb(baseline, "show", baseline_show, "A testbed's cases and times",
                                    "baseline show --testbed amd-epyc-2c");
    add_path(show, "--testbed,TESTBED", showing.testbed, "Default: the only one, or this machine's",
             "NAME");
    add_baselines(show, showing.baselines);
  }

  void add_nbody() {
    auto [command, options] = add_verb(
        app_, "nbody", nbody, "The CUDA sample's flags, with one dash or two, and its lines",
        "nbody -benchmark -numbodies=204800 -fp64");
    command.add_flag("--benchmark", options.benchmark, "Time the steps");
    command.add_flag("--compare,--qatest", options.compare, "Check a step of every body");
    command.add_flag("--fp64", options.fp64, "Double precision");
    CLI::Option* const cpu = command.add_flag("--cpu", options.cpu, "Run on the processor");
    command.add_flag("--hostmem", options.host_memory, "Keep the state in pinned host memory");
    command.add_flag("--fullscreen", options.fullscreen, "Accepted; there is no window");
    command.add_option("--numbodies", options.bodies, "Any count from 1 up")->type_name("N");
    add_path(command, "--tipsy", options.tipsy, "Take the bodies from a tipsy file");
    command.add_option("-i", options.steps, "Timed steps. Default: 10")
        ->type_name("N")
        ->check(between(1, 1e9));
    command.add_option("--blocksize", options.block_size, "Threads in a CUDA block")
        ->type_name("N")
        ->check(between(1, 1024));
    CLI::Option* const device = command.add_option("--device", options.device, "The CUDA device")
                                    ->type_name("N")
                                    ->check(between(0, 1024));
    CLI::Option* const count =
        command
            .add_option("--numdevices", options.device_count, "Share the bodies among the first N")
            ->type_name("N")
            ->check(between(1, 1024))
            ->excludes(device);
    command.add_option("--devicelist", options.device_list, "Or among these, which may repeat")
        ->type_name("N,N")
        ->delimiter(',')
        ->check(between(0, 1024))
        ->excludes(device, count, cpu);
    add_path(command, "--snapshot", options.snapshot, "Draw the final state", "FILE.png");
  }

  static void add_numbers(CLI::App& command, const char* name, std::vector<double>& numbers,
                          const char* help) {
    command.add_option(name, numbers, help)
        ->type_name("X|R,G,B")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(between(-1e6, 1e6));
  }

  void add_dpu() {
    auto [command, options] = add_verb(
        app_, "dpu", run_dpu, "The flags and lines of Vitis AI's test_performance programs",
        "dpu resnet50.xmodel images.list -t 8 -s 60");
    add_path(command, "MODEL", options.model,
             "An .xmodel, an installed model, or except on a board an .onnx or one of the zoo", "")
        ->required();
    add_path(command, "IMAGE_LIST", options.list, "An image's path on each line")->required();
    command
        .add_option("-t,--threads", options.threads, "Each with a runner of its own. Default: 1")
        ->type_name("N")
        ->check(between(1, most_threads));
    command.add_option("-s,--seconds", options.seconds, "Default: 30")
        ->type_name("SECONDS")
        ->check(between(0.001, 1e6));
    add_path(command, "-l,--report", options.report,
             "Where the lines go. Default: standard output");
    add_path(command, "--device", options.device, "Default: the board, or else the host",
             "cpu|dpu:N|cuda:N");
    add_numbers(command, "--mean", options.means,
                "An .onnx takes (pixel - mean) * scale. Default: 0");
    add_numbers(command, "--scale", options.scales, "Default: 1/255, or 1 for an input of uint8");
    add_path(command, "--dump", options.dump, "Write each image's output there, as floats",
             "FILE.npy");
    add_path(command, "--output", options.output,
             "Which output of an .onnx to dump. Default: its first", "NAME");
  }

  void add_estimate() {
    auto [command, options] =
        add_verb(app_, "estimate", estimate, "An FPGA accelerator's speed and resources, estimated",
                 "estimate resnet50 --threads 8 --set arch=B1152,B4096");
    add_path(command, "MODEL", options.model,
             "A name from Vitis AI's table, an .onnx or an .xmodel", "");
    add_repeatable(command, "--board", options.boards, "NAME",
                   "zcu102 (default), zcu104, kv260, ultra96, or all");
    add_path(command, "--processor", options.processor, "AMD's (default), or MathWorks'",
             "dpu|dlhdl");
    add_repeatable(command, "--threads", options.threads, "N", "Frames under way. Default: 1");
    add_repeatable(command, "--set", options.settings, "NAME=V,V",
                   "arch, cores, mhz, dsp; for dlhdl, TargetFrequency and module.Parameter");
    command.add_option("--fps", options.fps, "Find the smallest configuration that reaches this")
        ->type_name("N")
        ->check(between(1e-6, 1e9));
    CLI::Option* const validate = command.add_flag(
        "--validate", options.validate, "Fit again, and show the errors on the published table");
    CLI::Option* const list =
        command.add_flag("--list", options.list, "Show the names that MODEL can be")
            ->excludes(validate);
    for (const char* other : {"MODEL", "--board", "--threads", "--set", "--fps"}) {
      validate->excludes(other);
      list->excludes(other);
    }
    add_path(command, "--json", options.json, "Write it as JSON; - is standard output");
  }

  CLI::App app_{"Verified microbenchmarks for processors and GPUs", "kerngauge"};
  ExitStatus status_ = ExitStatus::done;
};

}  // namespace

std::vector<std::string> verb_names() { return names_of_verbs(Parser().app()); }

void require_known_verbs(const Arguments& words) {
  if (const std::optional<std::string> fault = mistyped_word(Parser().app(), words))
    throw UsageError(*fault);
}

std::string manual_page() { return manual_page_of(Parser().app()); }

ExitStatus run_verb(const Arguments& arguments) { return Parser().execute(arguments); }

bool parse_benchmark_options(const Arguments& arguments, BenchmarkOptions& options) {
  CLI::App app("Google Benchmark's flags, and these", "kerngauge");
  add_selection(app, options.selection, false);
  add_labels(app, options.labels);
  return Parser::parse(app, arguments);
}

Arguments parse_plugins(const Arguments& arguments) {
  Arguments plugins;
  CLI::App app;
  add_plugins(app, plugins);
  Parser::parse(app, arguments);
  return plugins;
}

}  // namespace kerngauge::cli
