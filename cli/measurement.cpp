#include "cli/measurement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/results/writer.hpp"
#include "cli/progress.hpp"
#include "cli/terminal.hpp"
#include "fixtures/cases/case_list.hpp"
#include "fixtures/worker/process.hpp"
#include "support/files.hpp"
#include "support/process/hardware_lock.hpp"
#include "support/process/shell_words.hpp"
#include "support/statistics.hpp"

namespace kerngauge::cli {
namespace {

bool has_result_file(const RunOptions& options) {
  return !options.out.empty() && options.out != "-" && !is_stream(options.out);
}

Schedule schedule_for(const RunOptions& options) {
  if (options.resume && !has_result_file(options))
    throw std::invalid_argument("--resume needs the --out FILE of the run to continue");
  const bool quick = options.selection.preset == Preset::quick;
  Schedule schedule{.rounds = quick ? 3U : 10U,
                    .min_time = min_time_of(options.selection.preset),
                    .timeout = options.workers.timeout,
                    .program = own_command(split_words(options.workers.launcher))};
  if (options.rounds > 0) schedule.rounds = options.rounds;
  if (options.min_time > 0) schedule.min_time = options.min_time;
  if (schedule.timeout > 0 && schedule.timeout <= schedule.min_time) {
    throw std::invalid_argument("--timeout must be longer than --min-time");
  }
  return schedule;
}

}  // namespace

Measurement::Measurement(const RunOptions& options)
    : options_(options),
      schedule_(schedule_for(options)),
      labels_(parse_labels(options.labels)),
      listing_(list_cases(options.selection, listing_in_workers(schedule_.program))) {
  if (options.shard) shard_.emplace(*options.shard, listing_);
  const auto is_steady = [](const Case& each) { return each.id.phase == "steady"; };
  if (options.soak > 0 && std::ranges::none_of(listing_.cases, is_steady)) {
    throw std::invalid_argument("--soak needs a case in the phase 'steady'");
  }
  if (!options.no_power) schedule_.metered = cases_with_power(listing_);
  cases_ = listing_.cases;
  cases_.insert(cases_.end(), listing_.ceilings.begin(), listing_.ceilings.end());
}

void Measurement::measure() {
  wait_for_hardware(hardware_under(cases_));
  if (has_result_file(options_)) {
    schedule_.journal =
        std::make_shared<Journal>(options_.out, context(), listing_, options_.resume);
    if (const std::size_t visits = schedule_.journal->recalled(); visits > 0) {
      print_note(fmt::format("Resuming after {} of {} measurements\n", visits,
                             (cases_.size() * schedule_.rounds) + schedule_.metered.size()));
    }
  }
  results_ = run_with_progress(cases_, options_.selection.sources, schedule_);
  apply_ceilings(cases_, results_);
}

void Measurement::measure_again(const std::set<std::string>& names, unsigned rounds) {
  std::set<std::string> wanted = names;
  for (const Case& each : cases_) {
    if (names.contains(each.id.name())) wanted.insert(each.ceiling);
  }
  std::vector<Case> again;
  for (std::size_t i = 0; i < cases_.size(); ++i) {
    if (results_[i].status == Status::ok && wanted.contains(cases_[i].id.name()))
      again.push_back(cases_[i]);
  }
  Schedule schedule = schedule_;
  schedule.rounds = rounds;
  schedule.verify = false;
  schedule.metered.clear();
  schedule.journal.reset();
  for (const CaseResult& more : run_with_progress(again, options_.selection.sources, schedule)) {
    absorb(*std::ranges::find(results_, more.id, &CaseResult::id), more);
  }
  apply_ceilings(cases_, results_);
}

void Measurement::soak() {
  if (options_.soak == 0) return;
  const std::vector<std::size_t> chosen =
      heaviest_cases(listing_.cases, results_, options_.selection.devices.empty());
  std::vector<Case> loads;
  loads.reserve(chosen.size());
  for (const std::size_t index : chosen) loads.push_back(cases_[index]);
  ProgressBar bar;
  const auto results =
      soak_together(loads, options_.selection.sources, schedule_, options_.soak,
                    [&] { bar.draw(std::max(0.0, options_.soak - bar.elapsed()), "soak"); });
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    CaseResult& alone = results_[chosen[i]];
    soaked_.push_back({results[i], median(alone.times()), loads[i].location});
    if (!results[i].failed()) continue;
    absorb(alone, results[i]);
    alone.message = "in the soak, " + alone.message;
  }
}

std::vector<CaseResult> Measurement::results() const {
  std::vector<CaseResult> shown;
  for (std::size_t i = 0; i < results_.size(); ++i) {
    if (i < listing_.cases.size() || results_[i].failed()) shown.push_back(results_[i]);
  }
  return shown;
}

Json Measurement::context() const {
  Json context = result_context(listing_, results_, labels_);
  Json ours = context["kerngauge"];
  ours.set("rounds", schedule_.rounds);
  ours.set("min_time", schedule_.min_time);
  if (schedule_.journal && schedule_.journal->recalled() > 0) ours.set("resumed", true);
  if (shard_) ours.set("shard", shard_->json());
  if (!soaked_.empty()) ours.set("soak", soak_json(soaked_, options_.soak));
  context.set("kerngauge", std::move(ours));
  return context;
}

RunResult Measurement::run() const {
  return {.source = "this run", .context = context(), .cases = results()};
}

void Measurement::save() const {
  if (!options_.out.empty()) write_file(options_.out, result_file_text(run()));
  if (schedule_.journal) schedule_.journal->discard();
}

}  // namespace kerngauge::cli
