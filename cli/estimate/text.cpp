#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "cli/estimate/output.hpp"
#include "models/estimator/dlhdl.hpp"
#include "support/table.hpp"

namespace kerngauge::cli {
namespace {

using models::Estimate;
using models::Processor;
using models::resource_kinds;
using models::ResourceKind;

/// Frames a second to three digits, which is already more than an estimate has.
std::string rate(double fps) {
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(fps)));
  return fmt::format("{:.{}f}", fps, std::clamp(decimals, 0, 9));
}

std::string interval(const Estimate& estimate) {
  if (estimate.is_published) return "published";
  return fmt::format("{} to {}", rate(estimate.lowest_fps), rate(estimate.highest_fps));
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string layer_table(const Estimate& estimate, bool colour) {
  if (estimate.layers.empty()) return "";
  Table table({{"layer"},
               {"op"},
               {"output"},
               {"ms", Align::right},
               {"cycles", Align::right},
               {"bytes", Align::right},
               {"utilisation", Align::right},
               {"limit"}});
  for (const models::LayerEstimate& each : estimate.layers) {
    const auto& [height, width, channels] = each.layer->shape;
    table.add({brief_name(each.name()), brief_ops(each.op()),
               fmt::format("{}x{}x{}", height, width, channels),
               fmt::format("{:.3f}", estimate.milliseconds(each)),
               fmt::format("{:.0f}", each.cycles), fmt::format("{:.0f}", each.bytes),
               percent(each.utilisation), each.limit});
  }
  double in_rows = 0;
  for (const models::LayerEstimate& each : estimate.layers) {
    if (std::string_view(each.limit) == "ARM") in_rows += estimate.milliseconds(each) / 1e3;
  }
  const double rest = estimate.arm_seconds - in_rows;
  return '\n' + table.render(colour) +
         (rest > 1e-9 ? wrapped(fmt::format("The ARM takes a further {} to convert the input, "
                                            "start the DPU and read the outputs.",
                                            format_seconds(rest)))
                      : "");
}

std::string resource_table(const Estimate& estimate, bool colour) {
  Table table({{"resource"},
               {"estimated", Align::right},
               {estimate.board->title, Align::right},
               {"share", Align::right}});
  for (const auto& [key, title, amount] : resource_kinds) {
    const double takes = estimate.resources.*amount;
    const double has = estimate.board->has.*amount;
    if (takes == 0) continue;
    table.add({title, fmt::format("{}", takes), fmt::format("{}", has), percent(takes / has)},
              takes > has ? Tone::bad : Tone::plain);
  }
  const std::vector<const char*> lacking = estimate.lacking();
  const std::string verdict = lacking.empty()
                                  ? fmt::format("It fits the {}.", estimate.board->title)
                                  : fmt::format("It does not fit the {}: it needs more {}.",
                                                estimate.board->title, fmt::join(lacking, ", "));
  return table.render(colour) + painted(verdict, lacking.empty() ? Tone::good : Tone::bad, colour) +
         '\n';
}

/// The indices of the settings that differ between the estimates or, without `vary`, that do not.
std::vector<std::size_t> settings_that(bool vary, const std::vector<Estimate>& estimates) {
  std::vector<std::size_t> places;
  const models::Choices& first = estimates.front().settings;
  for (std::size_t i = 0; i < first.size(); ++i) {
    const auto differs = [&](const Estimate& each) { return each.settings[i] != first[i]; };
    if (std::ranges::any_of(estimates, differs) == vary) places.push_back(i);
  }
  return places;
}

std::string heading(const Answer& answer, const std::vector<Estimate>& designs) {
  std::vector<std::string> words{answer.subject->model.name, "on",
                                 answer.processor == Processor::dpu ? "a DPU" : "dlhdl", "with"};
  for (const std::size_t i : settings_that(false, designs)) {
    const auto& [name, value] = designs.front().settings[i];
    words.push_back(fmt::format("{}={}", name, value));
  }
  return wrapped(fmt::format("{}", fmt::join(words, " "))) + '\n';
}

std::string speed_lines(const Estimate& estimate, bool colour) {
  const std::string speed =
      estimate.is_published
          ? fmt::format("Speed, as published by Xilinx for this design: {:g} frames/s",
                        estimate.fps)
          : fmt::format("Speed, estimated: {} frames/s ({}), limited by the {}", rate(estimate.fps),
                        interval(estimate), estimate.limit);
  std::string text = painted(speed, Tone::heading, colour);
  text += fmt::format("\nLatency, {}: {}", estimate.is_published ? "from that" : "estimated",
                      format_seconds(estimate.latency_seconds()));
  if (estimate.arm_seconds > 0) {
    text += fmt::format("; a frame alone takes {}{} on the DPU and {} on the ARM",
                        estimate.is_published ? "an estimated " : "",
                        format_seconds(estimate.accelerator_seconds),
                        format_seconds(estimate.arm_seconds));
  }
  if (estimate.shared_accelerator_seconds > 1.01 * estimate.accelerator_seconds) {
    text += fmt::format("\nWith the other cores sharing the memory, it takes {} on the DPU",
                        format_seconds(estimate.shared_accelerator_seconds));
  }
  if (std::string_view(estimate.limit) == "threads") text += "\nMore --threads would be faster";
  return text + "\n\n";
}

/// The first column's marks are the caller's.
std::string design_table(const std::vector<Estimate>& designs, const std::vector<bool>& marked,
                         bool colour) {
  const std::vector<std::size_t> varied = settings_that(true, designs);
  std::vector<ResourceKind> used;
  std::ranges::copy_if(resource_kinds, std::back_inserter(used), [&](const ResourceKind& kind) {
    return std::ranges::any_of(
        designs, [&](const Estimate& each) { return each.resources.*kind.amount > 0; });
  });
  std::vector<Table::Column> columns{{""}};
  for (const std::size_t i : varied) columns.push_back({designs.front().settings[i].first});
  columns.insert(columns.end(),
                 {{"frames/s", Align::right}, {"estimated interval"}, {"latency", Align::right}});
  for (const ResourceKind& kind : used) columns.push_back({kind.title, Align::right});
  columns.push_back({"fits"});
  Table table(columns);
  for (std::size_t row = 0; row < designs.size(); ++row) {
    const Estimate& each = designs[row];
    std::vector<std::string> cells{marked[row] ? "*" : ""};
    for (const std::size_t i : varied) cells.push_back(each.settings[i].second);
    cells.insert(cells.end(),
                 {rate(each.fps), interval(each), format_seconds(each.latency_seconds())});
    for (const ResourceKind& kind : used) {
      cells.push_back(fmt::format("{}", each.resources.*kind.amount));
    }
    cells.emplace_back(each.fits() ? "yes" : "no");
    table.add(std::move(cells), each.fits() ? Tone::plain : Tone::warning);
  }
  return table.render(colour);
}

std::string sweep_text(const Answer& answer, bool colour) {
  return heading(answer, answer.estimates) +
         design_table(answer.estimates, answer.on_front, colour) +
         "*: on the Pareto front, fitting or not. No other row for that board is as fast and as "
         "small.\n";
}

std::string boards_text(const Answer& answer, bool colour) {
  const std::vector<Estimate>& best = answer.of_boards;
  std::vector<bool> reach;
  reach.reserve(best.size());
  for (const Estimate& each : best)
    reach.push_back(answer.target_fps && each.reaches(*answer.target_fps));
  const std::string table = heading(answer, best) + design_table(best, reach, colour);
  if (!answer.target_fps)
    return table +
           "Each row is the fastest design that fits its board, the smallest board first.\n";
  return table + wrapped(fmt::format("*: reaches {} frames/s, with the board's smallest design "
                                     "that does.{}",
                                     *answer.target_fps,
                                     std::ranges::count(reach, false) > 0
                                         ? " A row without * has the fastest design that fits."
                                         : ""));
}

std::string doubt(const Estimate& estimate, double target) {
  return estimate.lowest_fps >= target
             ? ""
             : fmt::format(" (but it may reach only {})", rate(estimate.lowest_fps));
}

std::string board_verdict(const Answer& answer, double target) {
  const Estimate& chosen = answer.estimates.front();
  if (!chosen.reaches(target)) return fmt::format("No board reaches {} frames/s.", target);
  return fmt::format("The smallest board that reaches {} frames/s is the {}{}.", target,
                     chosen.board->title, doubt(chosen, target));
}

std::string search_verdict(const Answer& answer, double target) {
  const std::string tried = counted(answer.tried, "configuration");
  if (!answer.estimates.front().fits()) {
    return fmt::format(
        "None of {} fits the board, so none reaches {} frames/s. The nearest to fitting is:\n",
        tried, target);
  }
  if (!answer.reaches_target()) {
    return fmt::format("None of {} reaches {} frames/s on the board. The fastest that fits is:\n",
                       tried, target);
  }
  return fmt::format("The smallest of {} that reaches {} frames/s{} is:\n", tried, target,
                     doubt(answer.estimates.front(), target));
}

/// What the user asked, before its details.
std::string lead(const Answer& answer, bool colour) {
  const std::optional<double>& target = answer.target_fps;
  if (!answer.of_boards.empty())
    return (target ? painted(board_verdict(answer, *target), Tone::heading, colour) + "\n\n" : "") +
           boards_text(answer, colour);
  if (!answer.on_front.empty()) return sweep_text(answer, colour);
  const Estimate& only = answer.estimates.front();
  return (target ? search_verdict(answer, *target) : "") + heading(answer, answer.estimates) +
         speed_lines(only, colour) + resource_table(only, colour);
}

}  // namespace

std::string answer_text(const Answer& answer, bool colour) {
  std::string text = lead(answer, colour);
  text += '\n';
  for (const std::string& caveat : caveats(*answer.subject, answer.processor)) {
    text += wrapped(caveat);
  }
  if (answer.processor == Processor::dlhdl &&
      answer.subject->model.name == models::dlhdl_stand_in) {
    text += '\n' + public_points_text(colour);
  }
  if (answer.on_front.empty() && answer.of_boards.empty())
    text += layer_table(answer.estimates.front(), colour);
  return text;
}

}  // namespace kerngauge::cli
