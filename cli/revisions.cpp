// The verbs that build commits of a repository: `gate` and `bisect`.
#include <fmt/ranges.h>

#include "analysis/print/verdict_output.hpp"
#include "cli/ab.hpp"
#include "cli/verdicts.hpp"
#include "fixtures/revisions/bisection.hpp"
#include "support/json_fields.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace kerngauge::cli {
namespace {

namespace fs = std::filesystem;

/// Each side starts in its own root, and must still find the files that the user named.
AbPlan prepare_sides(const RevisionOptions& options) {
  AbPlan plan = prepare_ab(options);
  Sources& sources = plan.selection.sources;
  if (std::error_code absent; fs::exists(sources.input, absent))
    sources.input = fs::absolute(sources.input);
  for (std::string& plugin : sources.plugins) plugin = fs::absolute(plugin);
  return plan;
}

/// With no --policy, the working tree's own applies, so that a change can bring its excuse along.
GateOptions prepare_gate_of(const Repository& repository, GateArguments arguments) {
  const fs::path own = repository.root() / arguments.baselines / "policy.json";
  if (std::error_code absent;
      arguments.policy.empty() && fs::exists(fs::symlink_status(own, absent)))
    arguments.policy = own;
  return prepare_gate(arguments);
}

template <class Work>
auto showing_failed_builds(Work work) {
  try {
    return work();
  } catch (const BuildFailed& fault) {
    print_note(fault.last_lines);
    throw;
  }
}

Json::Object fields_of(const Bisection& found) {
  Json::Array steps;
  for (const BisectStep& each : found.steps) {
    Json& step =
        steps.emplace_back(Json::Object{{"commit", each.commit}, {"outcome", each.outcome}});
    step.set(each.ratio > 0 ? "ratio" : "detail",
             each.ratio > 0 ? Json(each.ratio) : Json(printable(each.detail)));
  }
  const char* verdict = found.status == ExitStatus::done ? "pass" : "inconclusive";
  return {{"verdict", found.commit.empty() ? verdict : "regression"},
          {"commit", found.commit.empty() ? Json() : Json(found.commit)},
          {"conclusion", printable(found.conclusion)},
          {"case", found.followed ? Json(found.followed->name) : Json()},
          {"candidates", to_json(found.candidates)},
          {"unexplained", to_json(found.unexplained)},
          {"steps", steps}};
}

std::vector<std::string> conclusion_of(const Bisection& found, const Repository& repository) {
  std::vector<std::string> lines{found.conclusion};
  for (const std::string& commit : found.candidates) {
    if (found.candidates.size() > 1) lines.push_back("It may be " + repository.title_of(commit));
  }
  for (const std::string& name : found.unexplained)
    lines.push_back(name + " is slower too, but not by this commit; bisect it by itself.");
  return lines;
}

}  // namespace

ExitStatus gate(const RevisionOptions& options) {
  const bool output_is_taken = takes_standard_output(options.gate);
  const Repository repository(options.repository);
  const std::string commit = repository.commit_of(options.base);
  const AbPlan plan = prepare_sides(options);
  const GateOptions gate = prepare_gate_of(repository, options.gate);
  Builds builds(repository, {options.build, options.run});
  if (repository.working_commit() == commit)
    print_warnings({fmt::format("no tracked file differs from {}, so no change is being tested",
                                options.base)});
  const AbOutcome outcome = showing_failed_builds([&] {
    const Program newer = builds.of_working_tree();
    return judge_programs(builds.of_commit(commit), newer, plan, gate);
  });
  write_samples(outcome, options);
  write_verdict(outcome.comparison, options.gate);
  return print_verdict(outcome.comparison, options.gate, output_is_taken);
}

ExitStatus bisect(const RevisionOptions& options) {
  const bool output_is_taken = takes_standard_output(options.gate);
  const Repository repository(options.repository);
  const std::string good = repository.commit_of(options.base),
                    bad = repository.commit_of(options.bad);
  repository.require_ancestor(good, bad);
  const AbPlan plan = prepare_sides(options);
  const GateOptions gate = prepare_gate_of(repository, options.gate);
  Builds builds(repository, {options.build, options.run});
  const Bisection found = showing_failed_builds(
      [&] { return kerngauge::bisect(repository, builds, good, bad, plan, gate); });
  Comparison last = found.last.comparison;
  if (found.status == ExitStatus::no_verdict && last.status() == ExitStatus::done)
    last.unfinished = "the bisection names no commit";
  last.bisection = conclusion_of(found, repository);
  write_samples(found.last, options);
  write_verdict(last, options.gate, fields_of(found));
  print_verdict(last, options.gate, output_is_taken, fields_of(found));
  std::string closing = "\n";
  for (const std::string& line : last.bisection) closing += printable(line) + '\n';
  (output_is_taken ? print_note : print_result)(closing);
  return found.status;
}

}  // namespace kerngauge::cli
