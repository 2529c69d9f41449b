#include "analysis/results/writer.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "analysis/results/count_rows.hpp"
#include "analysis/results/reader.hpp"
#include "support/files.hpp"
#include "support/json_fields.hpp"
#include "support/pattern.hpp"
#include "support/statistics.hpp"

namespace kerngauge {
namespace {

double coefficient_of_variation(Samples values) {
  return mean(values) > 0 ? standard_deviation(values) / mean(values) : 0;
}

struct Statistic {
  const char* name;
  const char* unit;
  double (*of)(Samples);
};
constexpr std::array statistics{Statistic{"mean", "time", mean},
                                Statistic{"median", "time", median},
                                Statistic{"stddev", "time", standard_deviation},
                                Statistic{"cv", "percentage", coefficient_of_variation}};

Json power_of(const CaseResult& result) {
  Json power = to_json(result.sustained.counters);
  power.set("joules_per_operation", result.joules());
  for (const auto& [key, amount] : {std::pair("items_per_joule", result.work.items),
                                    std::pair("operations_per_joule", result.work.operations),
                                    std::pair("bytes_per_joule", result.work.bytes)}) {
    if (amount > 0) power.set(key, amount / result.joules());
  }
  if (const auto& disturbances = result.sustained.disturbances; !disturbances.empty()) {
    power.set("disturbances", to_json(disturbances));
  }
  return power;
}

/// Writes the rows of one case.
class Rows {
 public:
  Rows(const CaseResult& result, std::size_t family, bool divides_by_threads)
      : result_(result),
        family_(family),
        nanoseconds_(divides_by_threads ? 1e9 / result.library_threads : 1e9) {}

  /// The rows of what was measured, which are all that the reader needs.
  [[nodiscard]] Json::Array measured() const {
    Json::Array rows;
    for (const Round& round : result_.rounds) {
      if (result_.aggregates) {
        rows.push_back(aggregate("median", "time", measures(round)));
        if (result_.aggregates->count < 2) continue;
        rows.push_back(aggregate(
            "stddev", "time",
            {{"real_time", result_.aggregates->deviation * nanoseconds_}, {"cpu_time", 0}}));
      } else {
        rows.push_back(repetition(round, rows.size()));
      }
    }
    if (result_.failed()) rows.push_back(failure());
    if (rows.empty()) return rows;
    const Counts& counts = result_.counts;
    if (counts.iterations > 0 || !counts.fault.empty() || !counts.blind.empty())
      rows.front().set("counting", counting_of(counts));
    if (!result_.functions.empty()) rows.front().set("functions", to_json(result_.functions));
    return rows;
  }

  /// The aggregate rows that the library would add to the repetitions.
  [[nodiscard]] Json::Array summarised() const {
    if (result_.rounds.size() < 2) return {};
    const bool takes_all = result_.always_interrupted();
    std::map<std::string, std::vector<double>> columns;
    for (const Round& round : result_.rounds) {
      if (round.interrupted() && !takes_all) continue;
      for (const auto& [key, value] : measures(round)) columns[key].push_back(value.get_or(0.0));
    }
    Json::Array rows;
    for (const auto& [name, unit, of] : statistics) {
      Json::Object values;
      for (const auto& [key, column] : columns) values.emplace_back(key, of(column));
      rows.push_back(aggregate(name, unit, values));
    }
    return rows;
  }

 private:
  /// The numbers that Google Benchmark aggregates.
  [[nodiscard]] Json::Object measures(const Round& round) const {
    Json::Object values{{"real_time", round.seconds * nanoseconds_},
                        {"cpu_time", round.cpu_seconds * 1e9}};
    const Rates rates = result_.rates_of_work(round.seconds);
    for (std::size_t i = 0; i < rates.size(); ++i) {
      if (rates.at(i) > 0) values.emplace_back(rate_names.at(i), rates.at(i));
    }
    Counters counters = round.counters;
    for (const auto& [name, samples] : result_.counts.samples) {
      if (result_.counts.iterations > 0) counters[name] = median(samples);
    }
    values.insert(values.end(), counters.begin(), counters.end());
    return values;
  }

  [[nodiscard]] double repetitions() const {
    return result_.aggregates ? result_.aggregates->count
                              : std::max(static_cast<double>(result_.rounds.size()), 1.0);
  }

  [[nodiscard]] Json row(const char* run_type, const Json::Object& fields) const {
    Json row = Json::Object{{"name", result_.full_name},
                            {"family_index", family_},
                            {"per_family_instance_index", 0},
                            {"run_name", result_.full_name},
                            {"run_type", run_type},
                            {"repetitions", repetitions()},
                            {"threads", result_.library_threads},
                            {"time_unit", "ns"}};
    for (const auto& [key, value] : fields) row.set(key, value);
    annotate_row(row, result_);
    return row;
  }

  [[nodiscard]] Json repetition(const Round& round, std::size_t index) const {
    Json::Object fields{{"repetition_index", index}, {"iterations", round.iterations}};
    std::ranges::move(measures(round), std::back_inserter(fields));
    if (!round.disturbances.empty())
      fields.emplace_back("disturbances", to_json(round.disturbances));
    return row("iteration", fields);
  }

  [[nodiscard]] Json aggregate(const char* name, const char* unit, Json::Object values) const {
    values.insert(values.begin(), {{"name", fmt::format("{}_{}", result_.full_name, name)},
                                   {"aggregate_name", name},
                                   {"aggregate_unit", unit},
                                   {"iterations", repetitions()}});
    return row("aggregate", values);
  }

  [[nodiscard]] Json failure() const {
    const bool skipped = result_.status == Status::skipped;
    // Google Benchmark's tools need the last three on every row, and it writes 0 itself.
    return row("iteration",
               {{"repetition_index", result_.rounds.size()},
                {skipped ? "skipped" : "error_occurred", true},
                {skipped ? "skip_message" : "error_message", without_home(result_.message)},
                {"status", result_.outcome()},
                {"iterations", 0},
                {"real_time", 0},
                {"cpu_time", 0}});
  }

  const CaseResult& result_;
  std::size_t family_;
  double nanoseconds_;  // How many make a second of real time, as the run's library counts it.
};

void for_each_case(const RunResult& run, const std::function<void(const Rows&)>& write) {
  const bool divides = divides_by_threads(run.context);
  std::size_t family = 0;
  for (const CaseResult& result : run.cases) {
    if (result.status != Status::unavailable) write(Rows(result, family++, divides));
  }
}

Json context_to_share(const Json& context) {
  Json::Object members = context.members();
  for (auto& [key, value] : members) {
    if (auto* text = value.get_if<std::string>()) *text = without_home(*text);
  }
  return members;
}

Json rounded(Json value) {
  if (auto* members = value.get_if<Json::Object>()) {
    for (auto& [key, member] : *members) member = rounded(std::move(member));
  }
  const auto* number = value.get_if<double>();
  return number != nullptr ? Json(rounded_for_baseline(*number)) : std::move(value);
}

Json layers_of(const CaseResult& result) {
  const double all = result.layers_milliseconds();
  Json::Array rows;
  for (const LayerResult& layer : result.layers) {
    Json& row = rows.emplace_back(to_json(layer));
    row.set("share", all > 0 ? layer.milliseconds / all : 0);
    if (result.ceiling_rate > 0) row.set("ceiling_share", result.ceiling_share_of(layer));
  }
  return rows;
}

/// The row without the fields that its name, or the case's first row, already gives.
Json lean(Json row, bool is_first) {
  static const std::set<std::string_view> implied{"per_family_instance_index", "run_name",
                                                  "repetition_index", "case", "aggregate_unit"};
  static const std::set<std::string_view> once{"notes", "kernels", "layers", "power", "tolerance"};
  const bool is_round = row["run_type"].text() == "iteration";
  std::erase_if(*row.get_if<Json::Object>(), [&](const auto& member) {
    const auto& [key, value] = member;
    return implied.contains(key) || (!is_first && once.contains(key)) ||
           (key == "repetitions" && is_round) || (key == "status" && value.text() == "ok");
  });
  return rounded(std::move(row));
}

}  // namespace

void annotate_row(Json& row, const CaseResult& result) {
  if (result.is_ours()) {
    row.set("case", to_json(result.id));
    row.set("status", result.outcome());
  }
  if (result.is_ours() && result.status == Status::ok && !result.unverified()) {
    row.set("measured_error", result.error);
    row.set("tolerance", result.tolerance);
  }
  if (result.ceiling_rate > 0) row.set("ceiling", result.work.ceiling);
  if (!result.area.empty()) row.set("area", result.area);
  if (!result.input_digest.empty()) row.set("input_digest", result.input_digest);
  if (!result.notes.empty()) row.set("notes", to_json(result.notes));
  if (result.wall_only) row.set("wall_only", true);
  if (row["run_type"].text() == "aggregate") return;  // The rest is large, and no aggregate.
  if (!result.kernels.empty()) row.set("kernels", to_json(result.kernels));
  if (!result.layers.empty()) row.set("layers", layers_of(result));
  if (result.watts() > 0) row.set("power", power_of(result));
}

std::string result_file_text(const RunResult& run) {
  Json::Array all;
  for_each_case(run, [&](const Rows& rows) {
    std::ranges::move(rows.measured(), std::back_inserter(all));
    std::ranges::move(rows.summarised(), std::back_inserter(all));
  });
  Json document = Json::Object{{"context", context_to_share(run.context.json)}};
  document.set("benchmarks", std::move(all));
  return document.pretty();
}

std::string baseline_file_text(const RunResult& run) {
  std::vector<std::string> lines;
  for_each_case(run, [&](const Rows& rows) {
    bool is_first = true;
    for (Json& row : rows.measured())
      lines.push_back(lean(std::move(row), std::exchange(is_first, false)).compact());
  });
  std::string head = Json(Json::Object{{"context", context_to_share(run.context.json)}}).pretty();
  head.resize(head.rfind("\n}"));
  return fmt::format("{},\n  \"benchmarks\": [\n    {}\n  ]\n}}\n", head,
                     fmt::join(lines, ",\n    "));
}

bool is_baseline_file_text(const std::string& text) {
  return Pattern(R"(\n  "benchmarks": \[\r?\n    \{")")(text);
}

double rounded_for_baseline(double value) {
  return std::strtod(fmt::format("{:.6g}", value).c_str(), nullptr);
}

}  // namespace kerngauge
