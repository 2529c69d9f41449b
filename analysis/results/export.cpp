#include "analysis/results/export.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/results/context.hpp"
#include "support/statistics.hpp"
#include "support/text.hpp"

namespace kerngauge {
namespace {

/// A spreadsheet runs a cell that starts like a formula, quoted or not. An apostrophe stops that.
std::string text_cell(std::string_view raw) {
  const std::string text = printable(raw);
  if (text.empty()) return "";
  const std::size_t start = text.find_first_not_of(' ');
  std::string cell = start != std::string::npos &&
                             std::string_view("=+-@").find(text[start]) != std::string_view::npos
                         ? "\"'"
                         : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

std::string number_cell(double value) { return value > 0 ? fmt::format("{:.9g}", value) : ""; }

/// The fastest and the slowest time, or nothing if the case has only aggregates or no rounds.
std::optional<Interval> extremes_of(const CaseResult& stored) {
  if (stored.aggregates || stored.rounds.empty()) return std::nullopt;
  const auto [least, most] = std::ranges::minmax(stored.times());
  return Interval{least, most};
}

std::string csv_row(const RunResult& run, const CaseResult& stored) {
  const RecordedDevice& device = run.context.device(stored.id.device);
  const CaseId& id = stored.id;
  std::vector<std::string> cells;
  for (const std::string& text :
       {std::filesystem::path(run.source).filename().string(), run.context.date, run.context.host,
        run.context.commit, stored.name, id.workload, id.variant, id.device, phase_name(id.phase),
        device.model, device.driver, stored.failure()}) {
    cells.push_back(text_cell(text));
  }
  const bool timed = !stored.failed();
  const auto add = [&](double value) { cells.push_back(timed ? number_cell(value) : ""); };
  const Interval range = extremes_of(stored).value_or(Interval{});
  add(stored.aggregates ? stored.aggregates->count : static_cast<double>(stored.times().size()));
  for (const double seconds : {timed ? stored.centre() : 0, range.low, range.high}) add(seconds);
  std::ranges::for_each(stored.rates(), add);
  add(stored.watts());
  add(stored.joules());
  return fmt::format("{}\r\n", fmt::join(cells, ","));
}

Json measures_of(const CaseResult& stored) {
  Json latency = Json::Object{{"value", stored.centre() * 1e9}};
  if (const auto range = extremes_of(stored); range && stored.rounds.size() > 1) {
    latency.set("lower_value", range->low * 1e9);
    latency.set("upper_value", range->high * 1e9);
  }
  Json measures = Json::Object{{"latency", latency}};
  for (const auto& [measure, value] :
       {std::pair("throughput", stored.rates().front()), std::pair("power", stored.watts()),
        std::pair("energy", stored.joules())}) {
    if (value > 0) measures.set(measure, Json::Object{{"value", value}});
  }
  return measures;
}

}  // namespace

std::string export_csv(std::span<const RunResult> runs) {
  std::string text = fmt::format(
      "file,date,host,commit,name,workload,variant,device,phase,model,driver,failure,samples,"
      "seconds,min_seconds,max_seconds,{},watts,joules_per_operation\r\n",
      fmt::join(rate_names, ","));
  for (const RunResult& run : runs) {
    for (const CaseResult& each : run.cases) text += csv_row(run, each);
  }
  return text;
}

std::string export_bencher(std::span<const RunResult> runs, std::vector<std::string>& warnings) {
  constexpr std::size_t longest_name = 1024;  // In bytes, as Bencher counts.
  Json::Object benchmarks;
  std::map<std::string, std::string> sources;
  for (const RunResult& run : runs) {
    for (const CaseResult& each : run.cases) {
      if (each.failed()) {
        warnings.push_back(fmt::format("{} is left out: {}", each.name, each.failure()));
        continue;
      }
      if (each.name.size() > longest_name) {
        throw UsageError(fmt::format("{} has a name of {} bytes, and Bencher takes {}", run.source,
                                     each.name.size(), longest_name));
      }
      if (const auto [first, is_new] = sources.emplace(each.name, run.source); !is_new) {
        throw UsageError(fmt::format("{} and {} both have {}, and Bencher takes one run at a time",
                                     first->second, run.source, each.name));
      }
      benchmarks.emplace_back(each.name, measures_of(each));
    }
  }
  return Json(std::move(benchmarks)).pretty();
}

}  // namespace kerngauge
