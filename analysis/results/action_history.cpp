#include "analysis/results/action_history.hpp"

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "analysis/results/reader.hpp"
#include "support/files.hpp"
#include "support/json_file.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"

namespace kerngauge {
namespace {

constexpr std::string_view suite_mark = ".js#";

/// The file is one assignment of JSON. Blanks take the place of the rest, so that a fault's line
/// and column stay true.
Json assigned_value(const std::string& file) {
  std::string text = decoded_text(read_file(file), file);
  if (!Pattern(R"(^\s*window\.BENCHMARK_DATA\s*=)")(text.substr(0, 200))) {
    throw UsageError(file + " is not github-action-benchmark's data.js, which starts with " +
                     "'window.BENCHMARK_DATA ='");
  }
  const auto start = static_cast<std::ptrdiff_t>(text.find('=') + 1);
  std::replace_if(text.begin(), text.begin() + start, [](char c) { return c != '\n'; }, ' ');
  text.resize(text.find_last_not_of("; \t\r\n") + 1);
  return parse_json_file(std::move(text), file, false).value;
}

bool is_of_google_benchmark(const Json& entry) { return entry["tool"].text() == "googlecpp"; }

const Json::Object::value_type& chosen_suite(const Json& data, const std::string& file,
                                             const std::string& wanted) {
  std::vector<std::string> names;
  const Json::Object::value_type* found = nullptr;
  for (const auto& suite : data["entries"].members()) {
    if (std::ranges::none_of(suite.second.elements(), is_of_google_benchmark)) continue;
    names.push_back('\'' + suite.first + '\'');
    if (wanted.empty() || suite.first == wanted) found = &suite;
  }
  if (names.empty()) throw UsageError(file + " has no run of the tool googlecpp");
  if (found == nullptr || (wanted.empty() && names.size() > 1)) {
    throw UsageError(fmt::format("{0} has the suites {1}; choose one as '{0}#SUITE'", file,
                                 fmt::join(names, ", ")));
  }
  return *found;
}

/// A row as Google Benchmark wrote it. The action keeps its other numbers as lines of "extra".
Json benchmark_row(const Json& bench, const std::set<std::string>& repeated) {
  const std::string name = bench["name"].text(), unit = bench["unit"].text();
  const bool is_aggregate =
      repeated.contains(name.substr(0, name.rfind('_'))) && !repeated.contains(name);
  Json row = Json::Object{{"name", name},
                          {"run_type", is_aggregate ? "aggregate" : "iteration"},
                          {"real_time", bench["value"]},
                          {"time_unit", unit.substr(0, unit.find('/'))}};
  for (const std::string& line : tokens(bench["extra"].text(), "\r\n")) {
    const std::string key = line.substr(0, line.find(": "));
    if (key != "cpu" && key != "iterations" && key != "threads") continue;
    const double value = std::strtod(&line[std::min(key.size() + 2, line.size())], nullptr);
    row.set(key == "cpu" ? "cpu_time" : key, value);
  }
  return row;
}

/// The action does not keep the library's version. Only one that divides by the threads gives a
/// real time far below the CPU time of one thread.
bool shows_division_by_threads(const Json& row) {
  return row["threads"].get_or(1.0) > 1 &&
         row["name"].text().find("/process_time") == std::string::npos &&
         row["name"].text().find("/manual_time") == std::string::npos &&
         row["real_time"].get_or(0.0) < 0.8 * row["cpu_time"].get_or(0.0);
}

Json result_document(const Json& entry, const std::string& suite) {
  std::set<std::string> repeated;
  for (const Json& bench : entry["benches"].elements()) {
    if (const std::string name = bench["name"].text(); name.ends_with("_stddev"))
      repeated.insert(name.substr(0, name.rfind('_')));
  }
  Json::Array rows;
  for (const Json& bench : entry["benches"].elements()) {
    // The rows of Complexity() have no time, and so the action gave them no value.
    if (!bench["value"].is_null()) rows.push_back(benchmark_row(bench, repeated));
  }
  constexpr double year_9999 = 253e9;
  const auto moment =
      static_cast<std::time_t>(std::clamp(entry["date"].get_or(0.0) / 1000, 0.0, year_9999));
  const Json::Object context{
      {"date", fmt::format("{:%Y-%m-%dT%H:%M:%S}+00:00", fmt::gmtime(moment))},
      {"commit", entry["commit"]["id"].text()},
      {"suite", suite},
      {divides_key, std::ranges::any_of(rows, shows_division_by_threads)}};
  return Json::Object{{"context", context}, {"benchmarks", rows}};
}

}  // namespace

bool is_action_history(const std::filesystem::path& path) {
  std::error_code absent;
  if (exists(path, absent))
    return lower_case(path.extension()) == ".js" && !is_directory(path, absent);
  return path.string().find(suite_mark) != std::string::npos;
}

std::vector<RunResult> read_action_history(const std::filesystem::path& path) {
  std::string file = path, wanted;
  if (std::error_code absent; !exists(path, absent)) {
    const std::size_t end = file.find(suite_mark) + suite_mark.size();
    wanted = file.substr(end);
    file.resize(end - 1);
  }
  const Json data = assigned_value(file);
  const auto& [suite, entries] = chosen_suite(data, file, wanted);
  if (entries.elements().size() > most_runs)
    throw UsageError(fmt::format("{} has more runs than the limit of {}", file, most_runs));
  std::vector<RunResult> runs;
  for (const Json& entry : entries.elements()) {
    if (!is_of_google_benchmark(entry) || entry["benches"].elements().empty()) continue;
    runs.push_back(interpret_run(result_document(entry, suite),
                                 fmt::format("{} run {}", file, runs.size() + 1)));
  }
  if (runs.empty()) throw UsageError(file + " holds no benchmarks");
  std::ranges::stable_sort(runs, {}, &RunResult::moment);
  return runs;
}

}  // namespace kerngauge
