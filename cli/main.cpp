// Decides what the program is this time: a verb, a Google Benchmark program or a worker.
#include <fcntl.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>

#include "cli/arguments.hpp"
#include "fixtures/program/side.hpp"
#include "fixtures/worker/client.hpp"
#include "fixtures/worker/protocol.hpp"
#include "support/nearest.hpp"
#include "support/pattern.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace kerngauge::cli {
namespace {

/// The CUDA sample takes -numBodies=5 and --numbodies=5 alike.
std::string as_long_option(const std::string& argument) {
  const std::size_t start = argument.find_first_not_of('-');
  if (start == 0 || start == std::string::npos) return argument;
  const std::size_t equals = std::min(argument.find('='), argument.size());
  const std::string name = lower_case(argument.substr(start, equals - start));
  if (name.size() == 1) return "-" + name + argument.substr(std::min(equals + 1, argument.size()));
  return "--" + name + argument.substr(equals);
}

ExitStatus without_verb(const Arguments& arguments) {
  const std::vector<std::string> verbs = verb_names();
  BenchmarkOptions options;
  Arguments ours;
  bool is_value = false;  // Whether the argument is an option's value, as in "--device dpu".
  for (const std::string& argument : arguments) {
    if (!is_value && std::ranges::count(verbs, argument) > 0) {
      throw UsageError(fmt::format("the verb '{}' must come first", argument));
    }
    const bool theirs = argument.starts_with("--benchmark_") || argument.starts_with("--v=");
    (theirs ? options.flags : ours).push_back(argument);
    is_value = !theirs && argument.starts_with("--") && argument.find('=') == std::string::npos;
  }
  return parse_benchmark_options(ours, options) ? benchmark_program(options) : ExitStatus::done;
}

/// A side of `ab` may bring plugins of its own, before the argument that was added to it.
ExitStatus as_worker(Arguments arguments, bool only_identify) {
  arguments.pop_back();
  Arguments plugins;
  try {
    plugins = parse_plugins(arguments);
  } catch (const UsageError&) {
    throw UsageError(
        "a side of 'ab' takes no verb, and no option but --plugin; give the selection to 'ab'");
  }
  if (only_identify) {
    print_result(std::string(identity_line) + '\n');
  } else {
    serve_parent(plugins);
  }
  return ExitStatus::done;
}

ExitStatus help(Arguments topic) {
  if (topic == Arguments{"--man"}) {
    write_file("-", manual_page());
    return ExitStatus::done;
  }
  require_known_verbs(topic);
  topic.emplace_back("--help");
  return run_verb(topic);
}

ExitStatus dispatch(Arguments arguments) {
  if (arguments.empty()) return without_verb(arguments);
  const bool only_identify = std::getenv(identify_variable) != nullptr;
  if (only_identify || arguments.back() == worker_flag) return as_worker(arguments, only_identify);
  const std::string first = arguments.front();
  if (first == "help") return help({arguments.begin() + 1, arguments.end()});
  if (first == "--help" || first == "-h" || first == "--version") return run_verb(arguments);
  // After a bare "--option=", CLI11 would take the next argument for the value.
  const auto bare = std::ranges::find_if(arguments, Pattern(R"(^(?!--benchmark_)-[-\w]+=$)"));
  if (bare != arguments.end()) throw UsageError(*bare + " has no value");
  if (first.starts_with('-')) return without_verb(arguments);
  if (const std::vector<std::string> verbs = verb_names(); std::ranges::count(verbs, first) == 0) {
    throw UsageError(fmt::format("unknown verb '{}'{}; the verbs are {}", first,
                                 suggestion(first, verbs), fmt::join(verbs, ", ")));
  }
  if (first == "nbody") std::ranges::transform(arguments, arguments.begin(), as_long_option);
  return run_verb(arguments);
}

ExitStatus complain(const std::exception& error, ExitStatus status) {
  print_note(fmt::format("kerngauge: {}\n", printable(error.what())));
  return status;
}

/// Opens a stand-in for each closed standard stream, or the next file opened would take its number
/// and get its text. The stand-in fails every use, as the closed stream would.
void hold_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

ExitStatus guarded(const Arguments& arguments) {
  hold_closed_streams();
  try {
    const ExitStatus status = dispatch(arguments);
    if (status != ExitStatus::done) return status;
    // CLI11 and Google Benchmark print for themselves, and do not say if that failed.
    if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw OutputError("cannot write to standard output");
    return std::ferror(stderr) == 0 ? status : ExitStatus::bad_input;
  } catch (const ClosedPipe&) {
    return ExitStatus::bad_input;  // As after `| head`, where a message would be noise.
  } catch (const OutputError& fault) {
    return complain(fault, ExitStatus::bad_input);
  } catch (const UsageError& fault) {
    return complain(fault, ExitStatus::bad_input);
  } catch (const std::bad_alloc&) {
    return complain(std::runtime_error("there is not enough memory for this input"),
                    ExitStatus::bad_input);
  } catch (const std::exception& error) {
    return complain(error, ExitStatus::failed);
  }
}

}  // namespace
}  // namespace kerngauge::cli

int main(int argc, char** argv) {
  // A write past `ulimit -f` then fails as on a full disk, and can be cleaned up.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  // A closed pipe then fails a write, and leaves time for the files. SIG_IGN would be inherited.
  static_cast<void>(std::signal(SIGPIPE, [](int /*signal*/) {}));
  // If whatever started us ignores SIGCHLD, no child's status could be read.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  return static_cast<int>(kerngauge::cli::guarded({argv + 1, argv + argc}));
}
