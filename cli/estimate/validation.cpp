// What `estimate --validate` shows.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "cli/estimate/output.hpp"
#include "models/estimator/dlhdl.hpp"
#include "support/json.hpp"
#include "support/table.hpp"

namespace kerngauge::cli {
namespace {

using models::Prediction;
using models::Predictions;
using models::Validation;

std::string fine_percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string title_of(const Predictions& check) {
  return fmt::format("{}, {}", check.board, counted(check.threads, "thread"));
}

std::string constants_table(const Validation& validation, bool colour) {
  Table table({{"constant"}, {"refitted", Align::right}, {"in use", Align::right}, {"meaning"}});
  for (const auto& [name, value, meaning] : models::constant_names) {
    table.add({name, fmt::format("{:.4g}", validation.constants.*value),
               fmt::format("{:.4g}", models::fitted.*value), meaning});
  }
  return table.render(colour);
}

std::string errors_table(const std::vector<Predictions>& checks, bool colour) {
  Table table({{"estimated for"},
               {"from"},
               {"models", Align::right},
               {"median", Align::right},
               {"p90", Align::right},
               {"published / estimated, 5% to 95%"}});
  for (const Predictions& check : checks) {
    table.add({title_of(check), check.scaled ? "scaling" : "layers",
               std::to_string(check.rows.size()), fine_percent(check.error_at(0.5)),
               fine_percent(check.error_at(0.9)),
               fmt::format("{:.3f} to {:.3f}", check.spread().low, check.spread().high)});
  }
  return table.render(colour);
}

std::string families_table(const Validation& validation, bool colour) {
  std::vector<Table::Column> columns{{"family left out"}};
  std::map<std::string, std::vector<std::string>> rows;
  for (const Predictions& check : validation.checks) {
    if (check.scaled) continue;
    columns.push_back({title_of(check), Align::right});
    std::map<std::string, Predictions> families;
    for (const Prediction& row : check.rows) families[row.family].rows.push_back(row);
    for (const auto& [family, part] : families) {
      rows.try_emplace(family, 1, family).first->second.push_back(fine_percent(part.error_at(0.5)));
    }
  }
  Table table(columns);
  for (const auto& [family, cells] : rows) table.add(cells);
  return table.render(colour);
}

std::string worst_table(const Predictions& check, bool colour) {
  constexpr std::size_t shown = 6;
  std::vector<Prediction> rows = check.rows;
  std::ranges::sort(rows, {}, [](const Prediction& row) { return -std::abs(row.error()); });
  rows.resize(shown);
  Table table({{"worst on " + title_of(check)},
               {"published", Align::right},
               {"estimated", Align::right},
               {"error", Align::right}});
  for (const Prediction& row : rows) {
    table.add({row.model, fmt::format("{}", row.published), fmt::format("{:.1f}", row.estimated),
               fmt::format("{:+.0f}%", 100 * row.error())});
  }
  return table.render(colour);
}

Json check_json(const Predictions& check) {
  Json::Array rows;
  for (const Prediction& row : check.rows) {
    rows.emplace_back(Json::Object{{"model", row.model},
                                   {"family", row.family},
                                   {"published_fps", row.published},
                                   {"estimated_fps", row.estimated}});
  }
  return Json::Object{{"board", lower_case(check.board)},
                      {"threads", check.threads},
                      {"method", check.scaled ? "scaled" : "layers"},
                      {"median_error", check.error_at(0.5)},
                      {"p90_error", check.error_at(0.9)},
                      {"rows", rows}};
}

}  // namespace

std::string public_points_text(bool colour) {
  Table table({{"dlhdl: conv + fc threads, conv memory"},
               {"figure"},
               {"MathWorks", Align::right},
               {"estimated", Align::right}});
  for (const models::PublicPoint& point : models::dlhdl_points()) {
    table.add({point.configuration,
               point.network.empty() ? point.quantity : point.network + ", " + point.quantity,
               fmt::format("{}", point.published),
               fmt::format("{:.6g}", std::round(10 * point.estimated) / 10)});
  }
  return table.render(colour) +
         "Our costs for each unit were chosen with these figures in view, so they are no test.\n";
}

std::string validation_text(const Validation& validation, bool colour) {
  const std::array parts{
      "The DPU's model, fitted to the zoo's published frames/s on the ZCU102:\n" +
          constants_table(validation, colour),
      "Its errors, each family left out of its own fit, and nothing fitted to the ZCU104:\n" +
          errors_table(validation.checks, colour),
      "The networks that the zoo gained later, by the fit from before it had them:\n" +
          errors_table(validation.held_out, colour),
      "Median errors by family:\n" + families_table(validation, colour),
      worst_table(validation.checks.at(0), colour),
      worst_table(validation.checks.at(1), colour),
      "The model of MathWorks' processor is not calibrated:\n" + public_points_text(colour)};
  return fmt::format("{}", fmt::join(parts, "\n"));
}

std::string validation_json(const Validation& validation) {
  Json constants;
  for (const auto& [name, value, meaning] : models::constant_names) {
    constants.set(name, validation.constants.*value);
  }
  Json::Array checks;
  std::ranges::transform(validation.checks, std::back_inserter(checks), check_json);
  Json::Array held_out;
  std::ranges::transform(validation.held_out, std::back_inserter(held_out), check_json);
  return Json(Json::Object{{"constants", constants}, {"checks", checks}, {"held_out", held_out}})
      .pretty();
}

}  // namespace kerngauge::cli
