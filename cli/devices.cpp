#include <fmt/format.h>

#include "analysis/files.hpp"
#include "analysis/json_fields.hpp"
#include "analysis/table.hpp"
#include "cli/terminal.hpp"
#include "cli/verbs.hpp"
#include "fixtures/context.hpp"
#include "fixtures/process.hpp"
#include "fixtures/survey.hpp"

namespace kerngauge::cli {
namespace {

std::string as_text(const Survey& survey) {
  const bool colour = takes_colour(stdout);
  std::string text;
  for (const Device& device : survey.devices) {
    text += painted(fmt::format("{}  {}", device.name, device.model), Tone::heading, colour) + '\n';
    const auto detail = [&](const std::string& name, const std::string& value) {
      if (!value.empty()) text += fmt::format("  {:<20}{}\n", name, printable(value));
    };
    detail("hardware", device.hardware);
    detail("memory", format_bytes(device.memory));
    for (const auto& [name, value] : device.facts) detail(name, value);
    for (const auto& [what, reason] : device.lacks) detail("no " + what, reason);
  }
  for (const auto& [name, reason] : survey.missing_backends) {
    text += painted(fmt::format("{}  unavailable: {}", name, reason), Tone::warning, colour) + '\n';
  }
  return text;
}

}  // namespace

ExitStatus devices(const DevicesOptions& options) {
  // A pattern that no case matches, since only the devices are wanted.
  Survey survey = survey_devices({.pattern = "^$", .devices = options.devices},
                                 probe_in_workers(own_command()));
  if (options.devices.empty()) {
    survey.missing_backends.push_back(
        {"dpu", "not probed, since that can load a bitstream; 'devices --device dpu' looks"});
  }
  if (!options.json.empty()) {
    const Json document = Json::Object{{"devices", devices_json(survey.devices)},
                                       {"unavailable", to_json(survey.missing_backends)}};
    write_file(options.json, document.pretty());
  }
  if (options.json != "-") print_result(as_text(survey));
  return ExitStatus::done;
}

}  // namespace kerngauge::cli
