#include <fmt/format.h>

#include "cli/verbs.hpp"
#include "fixtures/cases/case_list.hpp"
#include "fixtures/run/context.hpp"
#include "fixtures/worker/client.hpp"
#include "support/file_roles.hpp"
#include "support/files.hpp"
#include "support/json_fields.hpp"
#include "support/table.hpp"
#include "support/terminal.hpp"

namespace kerngauge::cli {
namespace {

std::string as_text(const CaseList& listing) {
  const bool colour = takes_colour(stdout);
  std::string text;
  for (const Device& device : listing.devices) {
    text += painted(fmt::format("{}  {}", device.name, device.model), Tone::heading, colour) + '\n';
    const auto detail = [&](const std::string& name, const std::string& value) {
      if (!value.empty()) {
        const std::string line = fmt::format("  {:<20}{}", name, printable(value));
        const bool fits = output_columns() == 0 || columns_of(line) <= output_columns();
        text += fits ? line + '\n' : fmt::format("  {}\n   {}", name, wrapped(value, "      "));
      }
    };
    detail("hardware", device.hardware);
    detail("memory", format_bytes(device.memory));
    for (const auto& [name, value] : device.facts) detail(name, value);
    for (const auto& [what, reason] : device.lacks) detail("no " + what, reason);
  }
  for (const auto& [name, reason] : listing.missing_backends) {
    text += painted(fmt::format("{}  unavailable: {}", name, reason), Tone::warning, colour) + '\n';
  }
  return text;
}

}  // namespace

ExitStatus devices(const DevicesOptions& options) {
  claim_output(options.json, "json");
  // A pattern that no case matches, since only the devices are wanted.
  CaseList listing =
      list_devices({.pattern = "^$", .devices = options.devices}, listing_in_workers());
  if (options.devices.empty()) {
    listing.missing_backends.push_back({"dpu",
                                        "not probed, since that can load a bitstream; run "
                                        "'kerngauge devices --device dpu' to probe it"});
  }
  if (!options.json.empty()) {
    const Json document = Json::Object{{"devices", devices_json(listing.devices)},
                                       {"unavailable", to_json(listing.missing_backends)}};
    write_file(options.json, document.pretty());
  }
  if (options.json != "-") print_result(as_text(listing));
  return ExitStatus::done;
}

}  // namespace kerngauge::cli
