#include "analysis/result_writer.hpp"

#include <fmt/format.h>

#include <array>

#include "analysis/files.hpp"
#include "analysis/json_fields.hpp"
#include "analysis/statistics.hpp"

namespace kerngauge {
namespace {

/// The numbers that Google Benchmark aggregates.
Json::Object measures(const CaseResult& result, const Round& round) {
  Json::Object values{{"real_time", round.seconds * 1e9}, {"cpu_time", round.cpu_seconds * 1e9}};
  const auto add_rate = [&](const char* key, double amount) {
    if (amount > 0) values.emplace_back(key, amount / round.seconds);
  };
  add_rate("items_per_second", result.work.items);
  add_rate("operations_per_second", result.work.operations);
  add_rate("bytes_per_second", result.work.bytes);
  if (result.ceiling_rate > 0) add_rate("ceiling_share", result.work.load() / result.ceiling_rate);
  values.insert(values.end(), round.counters.begin(), round.counters.end());
  return values;
}

Json start_row(const CaseResult& result, std::size_t family, const char* run_type) {
  return Json::Object{{"name", run_name(result.id)},
                      {"family_index", family},
                      {"per_family_instance_index", 0},
                      {"run_name", run_name(result.id)},
                      {"run_type", run_type},
                      {"repetitions", std::max<std::size_t>(result.rounds.size(), 1)},
                      {"threads", 1},
                      {"time_unit", "ns"}};
}

Json iteration_row(const CaseResult& result, std::size_t family, std::size_t index) {
  Json row = start_row(result, family, "iteration");
  row.set("repetition_index", index);
  if (result.failed()) {
    row.set("error_occurred", true);
    row.set("error_message", without_home(result.message));
    // Google Benchmark's tools need these keys on every row, and it writes 0 itself.
    for (const char* key : {"iterations", "real_time", "cpu_time"}) row.set(key, 0);
  } else {
    row.set("iterations", result.rounds[index].iterations);
    for (const auto& [key, value] : measures(result, result.rounds[index])) row.set(key, value);
    if (const auto& disturbances = result.rounds[index].disturbances; !disturbances.empty()) {
      row.set("disturbances", to_json(disturbances));
    }
  }
  annotate_row(row, result);
  return row;
}

Json power_of(const CaseResult& result) {
  const double joules = result.watts() * result.sustained.seconds;
  Json power = to_json(result.sustained.counters);
  power.set("joules_per_operation", joules);
  for (const auto& [key, amount] : {std::pair("items_per_joule", result.work.items),
                                    std::pair("operations_per_joule", result.work.operations),
                                    std::pair("bytes_per_joule", result.work.bytes)}) {
    if (amount > 0) power.set(key, amount / joules);
  }
  if (const auto& disturbances = result.sustained.disturbances; !disturbances.empty()) {
    power.set("disturbances", to_json(disturbances));
  }
  return power;
}

double coefficient_of_variation(std::span<const double> values) {
  return mean(values) > 0 ? standard_deviation(values) / mean(values) : 0;
}

struct Aggregate {
  const char* name;
  const char* unit;
  double (*of)(std::span<const double>);
};
constexpr std::array aggregates{Aggregate{"mean", "time", mean},
                                Aggregate{"median", "time", median},
                                Aggregate{"stddev", "time", standard_deviation},
                                Aggregate{"cv", "percentage", coefficient_of_variation}};

Json aggregate_row(const CaseResult& result, std::size_t family, const Aggregate& aggregate) {
  Json row = start_row(result, family, "aggregate");
  row.set("name", fmt::format("{}_{}", run_name(result.id), aggregate.name));
  row.set("aggregate_name", aggregate.name);
  row.set("aggregate_unit", aggregate.unit);
  row.set("iterations", result.rounds.size());
  std::map<std::string, std::vector<double>> columns;
  for (const Round& round : result.rounds) {
    for (const auto& [key, value] : measures(result, round)) {
      columns[key].push_back(value.get_or(0.0));
    }
  }
  for (const auto& [key, values] : columns) row.set(key, aggregate.of(values));
  annotate_row(row, result);
  return row;
}

}  // namespace

std::string run_name(const CaseId& id) {
  const std::string count =
      id.phase == "cold" ? fmt::format("/iterations:{}", cold_iterations) : "";
  return id.name() + count + "/manual_time";
}

void annotate_row(Json& row, const CaseResult& result) {
  row.set("case", to_json(result.id));
  row.set("status", result.outcome());
  if (result.status == Status::ok && !result.unverified()) {
    row.set("measured_error", result.error);
    row.set("tolerance", result.tolerance);
  }
  if (result.ceiling_rate > 0) row.set("ceiling", result.work.ceiling);
  if (!result.input_digest.empty()) row.set("input_digest", result.input_digest);
  if (!result.notes.empty()) row.set("notes", to_json(result.notes));
  if (row["run_type"].text() == "aggregate") return;  // The rest is large, and no aggregate.
  if (!result.kernels.empty()) row.set("kernels", to_json(result.kernels));
  if (result.watts() > 0) row.set("power", power_of(result));
}

Json::Array result_rows(std::span<const CaseResult> results) {
  Json::Array rows;
  std::size_t family = 0;
  for (const CaseResult& result : results) {
    if (result.status == Status::unavailable) continue;
    const std::size_t count = result.failed() ? 1 : result.rounds.size();
    for (std::size_t i = 0; i < count; ++i) rows.push_back(iteration_row(result, family, i));
    if (count > 1) {
      for (const Aggregate& each : aggregates) rows.push_back(aggregate_row(result, family, each));
    }
    ++family;
  }
  return rows;
}

}  // namespace kerngauge
