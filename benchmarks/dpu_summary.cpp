// Where the time of a frame goes.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "analysis/results/result.hpp"
#include "support/statistics.hpp"
#include "support/table.hpp"

namespace kerngauge::dpu {
namespace {

struct Part {
  const char* title;
  const char* counter;
};
constexpr std::array frame_parts{Part{"latency", "latency_median_ns"},
                                 Part{"p99", "latency_p99_ns"}, Part{"pre", "preprocessing_ns"},
                                 Part{"subgraphs", "subgraphs_ns"},
                                 Part{"post", "postprocessing_ns"}};

bool has_latency(const CaseResult* result) {
  return !result->rounds.empty() &&
         result->rounds.front().counters.contains(frame_parts[0].counter);
}

bool is_published(const CaseResult* result) { return result->notes.contains("published_on"); }

std::string part_cell(const CaseResult& result, const Part& part) {
  std::vector<double> values;
  for (const Round& round : result.rounds) {
    if (const auto found = round.counters.find(part.counter); found != round.counters.end()) {
      values.push_back(found->second);
    }
  }
  return values.empty() ? "-" : format_seconds(median(values) * 1e-9);
}

std::string published_cell(const CaseResult& result, std::set<std::string>& footnotes) {
  if (!is_published(&result)) return "-";
  footnotes.insert("published: frames/s with one thread / with several, on " +
                   result.notes.at("published_on"));
  const bool flattering = result.notes.at("postprocessing") == "left out";
  if (flattering)
    footnotes.insert("*: that includes the model's postprocessing, and ours does not");
  return fmt::format("{} / {}{}", result.notes.at("published_fps_single"),
                     result.notes.at("published_fps_multi"), flattering ? " *" : "");
}

std::string frame_table(std::span<const CaseResult* const> results, bool colour) {
  std::vector<const CaseResult*> timed;
  std::ranges::copy_if(results, std::back_inserter(timed), has_latency);
  if (timed.empty()) return "";
  const bool with_published = std::ranges::any_of(timed, is_published);
  std::vector<Table::Column> columns{{"frames of"},
                                     {"device"},
                                     {"threads", Align::right},
                                     {"phase"},
                                     {"frames/s", Align::right},
                                     {"GOP/s", Align::right}};
  for (const Part& part : frame_parts) columns.push_back({part.title, Align::right});
  if (with_published) columns.push_back({"published"});
  Table table(columns);
  std::set<std::string> footnotes;
  for (const CaseResult* result : timed) {
    const CaseId& id = result->id;
    const double seconds = median(result->times());
    std::vector<std::string> cells{id.axes.empty() ? id.variant : id.axes.front().second,
                                   id.device == "cpu" ? "cpu (host)" : id.device,
                                   std::to_string(id.threads),
                                   phase_name(id.phase),
                                   fmt::format("{:.{}f}", 1 / seconds, seconds > 0.1 ? 2 : 1),
                                   fmt::format("{:.1f}", result->work.operations / seconds / 1e9)};
    for (const Part& part : frame_parts) cells.push_back(part_cell(*result, part));
    if (with_published) cells.push_back(published_cell(*result, footnotes));
    table.add(cells, result->unverified() ? Tone::warning : Tone::plain);
  }
  std::string text = table.render(colour);
  for (const std::string& footnote : footnotes) text += printable(footnote) + '\n';
  return text + '\n';
}

const bool summarised = workload_summaries().emplace("dpu", frame_table).second;

}  // namespace
}  // namespace kerngauge::dpu
