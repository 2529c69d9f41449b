// Where the time of a frame goes, and how devices compare on a model.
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
constexpr std::array frame_parts{
    Part{"latency", "latency_median_ns"},    Part{"p99", "latency_p99_ns"},
    Part{"pre", "preprocessing_ns"},         Part{"subgraphs", "subgraphs_ns"},
    Part{"host nodes", "host_subgraphs_ns"}, Part{"post", "postprocessing_ns"}};

bool has_part(const CaseResult* result, const Part& part) {
  return !result->rounds.empty() && result->rounds.front().counters.contains(part.counter);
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
  std::ranges::copy_if(results, std::back_inserter(timed),
                       [](const CaseResult* result) { return has_part(result, frame_parts[0]); });
  if (timed.empty()) return "";
  std::vector<Part> parts;
  std::ranges::copy_if(frame_parts, std::back_inserter(parts), [&](const Part& part) {
    return std::ranges::any_of(timed,
                               [&](const CaseResult* result) { return has_part(result, part); });
  });
  const bool with_published = std::ranges::any_of(timed, is_published);
  std::vector<Table::Column> columns{{"frames of"},
                                     {"device", Align::left, Table::Role::key},
                                     {"threads", Align::right, Table::Role::detail},
                                     {"phase", Align::left, Table::Role::detail},
                                     {"frames/s", Align::right},
                                     {"GOP/s", Align::right}};
  for (const Part& part : parts) columns.push_back({part.title, Align::right});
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
    for (const Part& part : parts) cells.push_back(part_cell(*result, part));
    if (with_published) cells.push_back(published_cell(*result, footnotes));
    if (result->notes.contains("host_nodes")) {
      footnotes.insert(fmt::format("{}: a DPU cannot run these nodes, so the host does: {}",
                                   cells.front(), result->notes.at("host_nodes")));
    }
    table.add(cells, result->unverified() ? Tone::warning : Tone::plain);
  }
  std::string text = table.render(colour);
  for (const std::string& footnote : footnotes) text += printable(footnote) + '\n';
  return text + '\n';
}

std::string layer_table(const CaseResult& result, bool colour) {
  const double all = result.layers_milliseconds();
  const auto percent = [](double share) {
    return share > 0 ? fmt::format("{:.1f}%", 100 * share) : "-";
  };
  Table table({{"layer"},
               {"op"},
               {"time", Align::right},
               {"share", Align::right},
               {"operations", Align::right},
               {"of peak", Align::right}});
  for (const LayerResult& layer : result.layers) {
    table.add({brief_name(layer.name), brief_ops(layer.op) + (layer.on_host ? " (host)" : ""),
               layer.milliseconds > 0 ? format_seconds(layer.milliseconds / 1e3) : "fused",
               percent(layer.milliseconds / all),
               layer.operations > 0 ? format_metric(layer.operations) : "-",
               percent(result.ceiling_share_of(layer))});
  }
  return fmt::format("The layers of {}, which take {} of a {}:\n{}\n", printable(result.name),
                     format_seconds(all / 1e3), result.work.items > 1 ? "batch" : "frame",
                     table.render(colour));
}

/// The processor's and the GPU's frames beside the board's. It is for runs that have a GPU case.
class DeviceTable {
 public:
  void add(const CaseResult& result) {
    const CaseId& id = result.id;
    const bool is_gpu = id.device != "cpu";
    const double seconds = median(result.times()), frames = result.work.items;
    table_.add({id.axes.front().second, id.device,
                id.phase == Phase::steady ? "measured" : "measured, with transfers",
                fmt::format("{:.0f}", frames), std::to_string(id.threads),
                rate_cell(frames / seconds),
                is_gpu ? format_seconds(seconds * id.threads) : part_cell(result, frame_parts[0]),
                result.joules() > 0 ? rate_cell(frames / result.joules()) : "-"});
    footnotes_.insert(
        is_gpu ? "cuda: the network alone, and the latency of a whole batch; joules are the whole "
                 "card's"
               : "cpu: whole frames, with pre- and postprocessing; joules need a readable sensor");
    if (result.notes.contains("host_nodes"))
      footnotes_.insert(
          fmt::format("{}: its time includes nodes that the host runs", id.axes.front().second));
  }

  void add_board(const CaseResult& result) {
    const auto& notes = result.notes;
    if (!notes.contains("board")) return;
    const std::string &model = result.id.axes.front().second, &board = notes.at("board");
    const double single = std::stod(notes.at("board_fps_single"));
    table_.add(
        {model, board, "published", "1", "1", rate_cell(single), format_seconds(1 / single), "-"});
    table_.add({model, board, "published", "1", "several",
                rate_cell(std::stod(notes.at("board_fps_multi"))), "-", "-"});
    footnotes_.insert(fmt::format("{}: {}, by Xilinx with Vitis AI 1.4; whole frames, and no power",
                                  board, notes.at("board_dpu")));
  }

  [[nodiscard]] std::string render(bool colour) const {
    std::string text = table_.render(colour);
    for (const std::string& footnote : footnotes_) text += printable(footnote) + '\n';
    return text + '\n';
  }

 private:
  static std::string rate_cell(double rate) {
    return fmt::format("{:.{}f}", rate, rate < 1000 ? 1 : 0);
  }

  Table table_{{{"model"},
                {"device", Align::left, Table::Role::key},
                {"figure"},
                {"batch", Align::right},
                {"threads", Align::right},
                {"frames/s", Align::right},
                {"latency", Align::right},
                {"frames/J", Align::right}}};
  std::set<std::string> footnotes_;
};

std::string device_table(std::span<const CaseResult* const> results, bool colour) {
  std::map<std::string, std::vector<const CaseResult*>> by_model;
  bool has_gpu = false;
  for (const CaseResult* result : results) {
    const CaseId& id = result->id;
    const bool is_gpu = id.device.starts_with("cuda");
    if (result->rounds.empty() || (!is_gpu && id.device != "cpu") ||
        (id.phase != Phase::steady && id.phase != Phase::roundtrip))
      continue;
    has_gpu = has_gpu || is_gpu;
    by_model[id.axes.front().second].push_back(result);
  }
  if (!has_gpu) return "";
  DeviceTable table;
  for (const auto& [model, rows] : by_model) {
    for (const CaseResult* result : rows) table.add(*result);
    table.add_board(*rows.front());
  }
  return table.render(colour);
}

std::string tables(std::span<const CaseResult* const> results, bool colour) {
  std::string text = frame_table(results, colour) + device_table(results, colour);
  for (const CaseResult* result : results) {
    if (!result->layers.empty()) text += layer_table(*result, colour);
  }
  return text;
}

const bool summarised = workload_summaries().emplace("dpu", tables).second;

}  // namespace
}  // namespace kerngauge::dpu
