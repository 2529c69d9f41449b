#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/estimate/output.hpp"
#include "cli/verbs.hpp"
#include "fixtures/cases/selection.hpp"
#include "models/estimator/search.hpp"
#include "support/file_roles.hpp"
#include "support/files.hpp"
#include "support/process/isolated.hpp"
#include "support/terminal.hpp"

namespace kerngauge::cli {
namespace {

/// Each combination's estimate keeps its layers, so more would take gigabytes.
constexpr double most_combinations = 25000;

Settings settings_of(const EstimateOptions& options) {
  Arguments all = options.settings;
  for (const std::string& boards : options.boards) all.push_back("board=" + boards);
  for (const std::string& threads : options.threads) all.push_back("threads=" + threads);
  Settings settings = parse_settings(all);
  if (const auto given = settings.find("board");
      given != settings.end() && std::ranges::count(given->second, "all") > 0) {
    std::erase(given->second, "all");
    std::ranges::copy(models::names_of(models::boards), std::back_inserter(given->second));
  }
  for (auto& [name, values] : settings) {
    std::set<std::string> seen;
    std::erase_if(values,
                  [&](const std::string& value) { return !seen.insert(lower_case(value)).second; });
  }
  return settings;
}

/// The names of those that have several values.
Arguments varied(const Settings& settings) {
  Arguments names;
  for (const auto& [name, values] : settings) {
    if (values.size() > 1) names.push_back(name);
  }
  return names;
}

std::vector<Point> combinations(const Settings& settings) {
  std::vector<Axis> axes;
  double count = 1;
  for (const auto& [name, values] : settings) {
    axes.push_back({.name = name});
    count *= static_cast<double>(values.size());
  }
  if (count > most_combinations) {
    throw UsageError(fmt::format("these settings make {} combinations, and the limit is {}", count,
                                 most_combinations));
  }
  return expand(axes, Preset::quick, settings);
}

models::Subject subject_of(const EstimateOptions& options) {
  if (options.model.empty()) throw UsageError("MODEL is required; --list shows the names");
  try {
    return models::find_subject(options.model);
  } catch (const Unavailable& reason) {
    throw UsageError(fmt::format("cannot read {}: {}", options.model, reason.what()));
  }
}

Answer answer_for(const models::Subject& subject, models::Processor processor,
                  const EstimateOptions& options) {
  Settings settings = settings_of(options);
  const bool several = !varied(settings).empty(),
             searches = options.fps || varied(settings) == Arguments{"board"};
  if (searches) settings.merge(models::search_space(processor));
  Answer answer{.subject = &subject, .processor = processor, .target_fps = options.fps};
  for (const Point& point : combinations(settings)) {
    answer.estimates.push_back(models::estimate(subject, processor, point.values));
  }
  answer.tried = answer.estimates.size();
  if (searches) {
    const double fps = options.fps.value_or(std::numeric_limits<double>::infinity());
    answer.estimates = models::best_of_each_board(answer.estimates, fps);
    if (answer.estimates.size() > 1) answer.of_boards = answer.estimates;
    if (options.fps)
      answer.estimates = std::vector{models::on_smallest_board(answer.estimates, fps)};
  }
  if (several && !options.fps) answer.on_front = models::pareto_front(answer.estimates);
  return answer;
}

/// The output as JSON and as text. Each is empty unless it is wanted.
struct Forms {
  std::string json, text;
};

Forms both_forms(const EstimateOptions& options, const auto& result, auto json, auto text) {
  return {options.json.empty() ? "" : json(result),
          options.json == "-" ? "" : text(result, takes_colour(stdout))};
}

Forms forms_of_answer(const EstimateOptions& options, models::Processor processor) {
  const models::Subject subject = subject_of(options);
  std::ranges::for_each(subject.model.files, claim_input);
  return both_forms(options, answer_for(subject, processor, options), answer_json, answer_text);
}

/// XIR takes most of one estimate's time, so the child that tries a file also gives the answer.
Forms answer_from_a_child(const EstimateOptions& options, models::Processor processor) {
  try {
    const std::string both = run_isolated([&] {
      const Forms forms = forms_of_answer(options, processor);
      return forms.json + '\0' + forms.text;
    });
    const std::size_t end = both.find('\0');
    return {both.substr(0, end), both.substr(end + 1)};
  } catch (const Aborted&) {
    subject_of(options);  // Throws with the file's fault, if it has one.
    throw;
  }
}

std::string names_text(std::span<const models::PublishedModel> rows, bool /*colour*/) {
  std::string text;
  for (const models::PublishedModel& row : rows) text += row.name + '\n';
  return text;
}

Forms forms_for(const EstimateOptions& options) {
  const models::Processor processor = models::processor_named(options.processor);
  if (options.validate) {
    return both_forms(options, models::validate(), validation_json, validation_text);
  }
  if (options.list) return both_forms(options, models::published_models(), names_json, names_text);
  return varied(settings_of(options)).empty() ? answer_from_a_child(options, processor)
                                              : forms_of_answer(options, processor);
}

}  // namespace

ExitStatus estimate(const EstimateOptions& options) {
  claim_output(options.json, "json");
  const Forms forms = forms_for(options);
  if (!options.json.empty()) write_file(options.json, forms.json);
  print_result(forms.text);
  return ExitStatus::done;
}

}  // namespace kerngauge::cli
