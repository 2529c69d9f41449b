#include "analysis/gate/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <unordered_set>

#include "analysis/results/writer.hpp"
#include "support/files.hpp"
#include "support/json_fields.hpp"
#include "support/text.hpp"

namespace kerngauge {
namespace {

constexpr int testbed_format_version = 2;

RunNumber run_number(const Json& value) {
  const double number = value.get_or(-1.0);
  if (std::isnan(number) || number < 0 || number >= 1e10)
    throw UsageError(value.compact() + " is not the number of a run");
  return static_cast<RunNumber>(number);
}

LedgerEntry entry_of(const Json& line) {
  const std::string name = line["name"].text();
  if (name.empty()) throw UsageError(R"(it needs a "name")");
  LedgerEntry entry{.name = {name, line["full_name"].get_or(name)},
                    .dropped = line["dropped"].get_or(false),
                    .since = run_number(line["since"])};
  for (const Json& each : line["accepted_ns"].elements()) {
    const double seconds = entry.accepted.emplace_back(each.get_or(0.0) * 1e-9);
    if (!std::isnormal(seconds) || seconds < 0) throw UsageError(each.compact() + " is not a time");
  }
  if (!line["settled"].is_null()) entry.settled = run_number(line["settled"]);
  if (entry.settled && entry.accepted.empty())
    throw UsageError(R"(it needs the times of "accepted_ns")");
  std::ranges::transform(line["noise"].elements(), std::back_inserter(entry.noise), run_number);
  entry.counts = from_json<Counts>(line["counts"]);
  for (const auto& [metric, samples] : entry.counts.samples) {
    if (samples.empty() ||
        !std::ranges::all_of(samples, [](double each) { return each >= 0 && std::isfinite(each); }))
      throw UsageError(metric + " needs a list of counts");
  }
  return entry;
}

Json line_of(const LedgerEntry& entry) {
  Json line = Json::Object{{"name", entry.name.name}};
  if (entry.name.full_name != entry.name.name) line.set("full_name", entry.name.full_name);
  Json::Array accepted;
  for (const double seconds : entry.accepted)
    accepted.emplace_back(rounded_for_baseline(seconds * 1e9));
  line.set("since", entry.since);
  line.set("accepted_ns", std::move(accepted));
  if (entry.settled) line.set("settled", *entry.settled);
  if (!entry.noise.empty()) line.set("noise", to_json(entry.noise));
  if (entry.counts.processes() > 0) line.set("counts", to_json(entry.counts));
  if (entry.dropped) line.set("dropped", true);
  return line;
}

Json parsed(const std::string& line) {
  if (line.starts_with("<<<<<<<"))
    throw UsageError("a merge left a conflict here; keep one line for each case");
  return Json::parse(line);
}

}  // namespace

RunNumber number_of(const std::filesystem::path& file) {
  static const Pattern numbered(R"(^\d{4,9}-\d{4}-\d\d-\d\d(-\w+)?\.json$)");
  const std::string name = file.filename();
  return numbered(name) ? std::stoul(name) : 0;
}

std::optional<Ledger> read_ledger(const std::filesystem::path& testbed) {
  const std::filesystem::path file = testbed / ledger_file;
  if (std::error_code absent;
      !std::filesystem::exists(std::filesystem::symlink_status(file, absent)))
    return std::nullopt;
  const std::string text = decoded_text(read_file(file), file);
  if (!is_utf8(text)) throw UsageError(file.string() + " is not UTF-8 or UTF-16 text");
  std::optional<Ledger> ledger;
  std::unordered_set<std::string> spellings;
  std::istringstream lines(text);
  std::size_t number = 1;
  try {
    for (std::string line; std::getline(lines, line); ++number) {
      if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
      const Json value = parsed(line);
      if (ledger) {
        const CaseName& name = ledger->emplace_back(entry_of(value)).name;
        if (!spellings.insert(name.spelling()).second)
          throw UsageError(name.name + " stands twice");
      } else if (value["format"] == Json(testbed_format_version)) {
        ledger.emplace();
      } else {
        throw UsageError(fmt::format("the format {} is unknown; a newer kerngauge may read it",
                                     value["format"].compact()));
      }
    }
  } catch (const UsageError& fault) {
    throw UsageError(fmt::format("{}, line {}: {}", file.string(), number, fault.what()));
  }
  if (!ledger) throw UsageError(file.string() + " is empty");
  return ledger;
}

void write_ledger(const std::filesystem::path& testbed, const Ledger& ledger) {
  std::string text = Json(Json::Object{{"format", testbed_format_version}}).compact() + '\n';
  for (const LedgerEntry& entry : ledger) text += line_of(entry).compact() + '\n';
  write_file(testbed / ledger_file, text);
}

}  // namespace kerngauge
