#include "support/json.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "cli/estimate/output.hpp"
#include "models/zoo/zoo.hpp"

namespace kerngauge::cli {
namespace {

using models::Estimate;

Json settings_json(const models::Choices& settings) {
  Json::Object members;
  for (const auto& [name, text] : settings) {
    double number = 0;
    const char* const end = text.data() + text.size();
    const bool is_number = std::from_chars(text.data(), end, number).ptr == end;
    members.emplace_back(name, is_number ? Json(number) : Json(text));
  }
  return members;
}

Json resources_json(const models::Resources& resources, bool with_registers) {
  Json::Object members;
  for (const auto& [key, title, amount] : models::resource_kinds) {
    const bool known = with_registers || amount != &models::Resources::registers;
    members.emplace_back(key, known ? Json(resources.*amount) : Json());
  }
  return members;
}

/// What all the estimates of an answer share.
Json::Object common_members(const Answer& answer) {
  const std::vector<std::string> sentences = caveats(*answer.subject, answer.processor);
  Json::Object members{
      {"kind", "estimated"},
      {"model", answer.subject->model.name},
      {"processor", models::processor_names.at(static_cast<std::size_t>(answer.processor))},
      {"operations", answer.subject->row != nullptr ? answer.subject->row->operations
                                                    : answer.subject->model.operations()},
      {"method", answer.subject->row != nullptr ? "scaled" : "layers"},
      {"calibrated", answer.processor == models::Processor::dpu},
      {"notes", Json::Array(sentences.begin(), sentences.end())}};
  if (answer.target_fps) {
    members.insert(members.end(), {{"target_fps", *answer.target_fps},
                                   {"reaches_target", answer.reaches_target()}});
  }
  return members;
}

Json estimate_json(Json::Object members, const Estimate& estimate) {
  members.insert(
      members.end(),
      {{"settings", settings_json(estimate.settings)},
       {"fps", estimate.fps},
       {"fps_source", estimate.is_published ? "published" : "estimated"},
       {"fps_interval", Json::Array{estimate.lowest_fps, estimate.highest_fps}},
       {"limit", estimate.limit},
       {"latency_ms", 1e3 * estimate.latency_seconds()},
       {"accelerator_ms", 1e3 * estimate.accelerator_seconds},
       {"shared_accelerator_ms", 1e3 * estimate.shared_accelerator_seconds},
       {"arm_ms", 1e3 * estimate.arm_seconds},
       {"resources", resources_json(estimate.resources, estimate.resources.registers > 0)},
       {"board_resources", resources_json(estimate.board->has, true)},
       {"fits", estimate.fits()}});
  return members;
}

Json boards_json(std::span<const Estimate> best, double target_fps) {
  Json::Array rows;
  for (const Estimate& each : best)
    rows.push_back(estimate_json({{"reaches_target", each.reaches(target_fps)}}, each));
  return rows;
}

/// A search has millions of layers, which as Json values would take most of its time.
class LayerWriter {
 public:
  explicit LayerWriter(const Estimate& any) {
    for (const models::LayerEstimate& each : any.layers) {
      openings_.push_back(fmt::format("\n  {{\"name\":{},\"op\":{},", Json(each.name()).compact(),
                                      Json(each.op()).compact()));
    }
  }

  void append(const Estimate& estimate, std::string& text) const {
    for (std::size_t i = 0; i < estimate.layers.size(); ++i) {
      const models::LayerEstimate& each = estimate.layers[i];
      text.append(i > 0 ? "," : "").append(openings_[i]);
      append_number(R"("cycles":)", std::round(each.cycles), text);
      append_number(R"(,"ms":)", std::round(1e6 * estimate.milliseconds(each)) / 1e6, text);
      append_number(R"(,"bytes":)", std::round(each.bytes), text);
      append_number(R"(,"utilisation":)", std::round(1e4 * each.utilisation) / 1e4, text);
      text.append(R"(,"limit":")").append(each.limit).append("\"}");
    }
  }

 private:
  static void append_number(const char* key, double number, std::string& text) {
    std::array<char, 32> digits{};
    text.append(key).append(
        digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
  }

  std::vector<std::string> openings_;
};

}  // namespace

std::string names_json(std::span<const models::PublishedModel> rows) {
  Json::Array names;
  for (const models::PublishedModel& row : rows) {
    names.emplace_back(Json::Object{{"model", row.name},
                                    {"operations", row.operations},
                                    {"in_zoo", models::find_in_zoo(row.name) != nullptr}});
  }
  return Json(names).pretty();
}

std::string answer_json(const Answer& answer) {
  const Json::Object common = common_members(answer);
  const bool several = !answer.on_front.empty();
  const LayerWriter layers(answer.estimates.front());
  std::string text = several ? "[" : "";
  for (std::size_t i = 0; i < answer.estimates.size(); ++i) {
    Json object = estimate_json(common, answer.estimates[i]);
    if (several) object.set("pareto", answer.on_front[i]);
    if (answer.target_fps && !answer.of_boards.empty())
      object.set("boards", boards_json(answer.of_boards, *answer.target_fps));
    text.append(i > 0 ? ",\n" : "").append(object.compact());
    text.back() = ',';
    text += R"("layers":[)";
    layers.append(answer.estimates[i], text);
    text += "]}";
  }
  text += several ? "]\n" : "\n";
  return text;
}

}  // namespace kerngauge::cli
