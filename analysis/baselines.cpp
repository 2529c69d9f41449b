// Filing a run as a baseline.
#include "analysis/baselines.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "analysis/files.hpp"
#include "analysis/json_file.hpp"
#include "analysis/result.hpp"

namespace kerngauge {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

void require_fit(const StoredRun& run, const SaveRequest& request) {
  for (const StoredCase& each : run.cases) {
    if (each.failure.empty()) continue;
    throw std::runtime_error(
        fmt::format("{} is no baseline: {}: {}", run.source, each.name, each.failure));
  }
  const auto refuse = [&](const std::string& cause) {
    throw std::invalid_argument(fmt::format("{} is no baseline: {}", run.source, cause));
  };
  const Json& ours = run.context["kerngauge"];
  if (ours.is_null()) {
    if (run.context["library_build_type"].text() == "debug" && !request.allow_debug_library) {
      refuse(
          "it is from a debug build of Google Benchmark. Debian's package always says so; if "
          "your own code was optimised, add --allow-debug-library");
    }
    return;
  }
  if (!ours["shard"].is_null()) refuse("it is one shard of a run; 'kerngauge merge' joins them");
  const std::string build = ours["build_type"].text();
  if (build != "Release" && build != "RelWithDebInfo") {
    refuse(fmt::format("it is from a debug build ('{}'); build with -DCMAKE_BUILD_TYPE=Release",
                       build));
  }
  if (const double planned = ours["cases"].get_or(0.0);
      static_cast<double>(run.cases.size()) < planned) {
    refuse(
        fmt::format("the run is unfinished: it has {} of its {} cases", run.cases.size(), planned));
  }
}

Json rounded(Json value) {
  if (auto* members = value.get_if<Json::Object>()) {
    for (auto& [key, member] : *members) member = rounded(member);
  }
  const auto* number = value.get_if<double>();
  return number != nullptr ? Json(std::strtod(fmt::format("{:.6g}", *number).c_str(), nullptr))
                           : value;
}

/// Of our own rows, only the rounds, and only what the gate or a reviewer reads.
Json::Array essential_rows(const Json& document) {
  const Json::Array& rows = document["benchmarks"].elements();
  const auto is_round = [](const Json& row) { return row["run_type"].text() == "iteration"; };
  if (document["context"]["kerngauge"].is_null() || std::ranges::none_of(rows, is_round))
    return rows;
  Json::Array kept;
  for (const Json& row : rows) {
    if (!is_round(row)) continue;
    Json& lean = kept.emplace_back();
    for (const char* key :
         {"name", "real_time", "cpu_time", "time_unit", "run_type", "items_per_second", "ceiling",
          "ceiling_share", "measured_error", "input_digest", "operations_per_second",
          "bytes_per_second", "clock_mhz", "temperature_c"}) {
      if (!row[key].is_null()) lean.set(key, rounded(row[key]));
    }
    if (!row["disturbances"].is_null()) lean.set("disturbances", row["disturbances"]);
    for (const char* key : {"notes", "kernels", "power"}) {  // They are the same in every round.
      if (row["repetition_index"].get_or(0.0) == 0 && !row[key].is_null())
        lean.set(key, rounded(row[key]));
    }
    if (row["status"].text() == unverified_note) lean.set("status", row["status"]);
  }
  return kept;
}

/// A line for each row, so that a diff shows rounds and not fields.
std::string line_by_line(const Json& context, const Json::Array& rows) {
  Lines lines;
  for (const Json& row : rows) lines.push_back(row.compact());
  std::string head = Json(Json::Object{{"context", context}}).pretty();
  head.resize(head.rfind("\n}"));
  return fmt::format("{},\n  \"benchmarks\": [\n    {}\n  ]\n}}\n", head,
                     fmt::join(lines, ",\n    "));
}

/// The number of a file that `save` wrote, such as 7 of "0007-2026-01-31.json". 0 for any other.
unsigned long number_of(const fs::path& file) {
  const std::string name = file.filename();
  return Pattern(R"(^\d{4,9}-\d{4}-\d\d-\d\d(-\w+)?\.json$)")(name) ? std::stoul(name) : 0;
}

std::string next_file_name(const fs::path& testbed, const Json& context) {
  unsigned long last = 0;
  for (const fs::path& file : run_files_in(testbed)) last = std::max(last, number_of(file));
  const std::string date = context["date"].text().substr(0, 10);
  const std::string commit = commit_of(context).substr(0, 7);
  return fmt::format("{:04}-{}{}.json", last + 1,
                     Pattern(R"(^\d{4}-\d\d-\d\d$)")(date) ? date : "0000-00-00",
                     Pattern(R"(^\w+$)")(commit) ? "-" + commit : "");
}

/// The cases whose history starts again with this run.
std::set<std::string> cases_to_restart(std::span<const StoredRun> history, const StoredRun& run,
                                       const fs::path& testbed, const SaveRequest& request,
                                       Lines& report) {
  GateOptions gate;
  if (const fs::path policy = policy_of(testbed); !policy.empty())
    gate.policy = Policy::read(policy);
  const Comparison comparison = compare_runs(history, {&run, 1}, gate);
  if (comparison.hardware_differs()) {
    report.emplace_back("The older runs are from other hardware, and no longer count.");
  }
  std::set<std::string> names;
  for (const CaseVerdict& each : comparison.cases) {
    const auto& [verdict, evidence, ratio, interval, visible] = each.judgement;
    if (request.reset && (*request.reset)(each.name)) {
      names.insert(each.name);
      report.push_back(fmt::format("Dropped the older runs of {}, as asked.", each.name));
    } else if (comparison.hardware_differs()) {
      continue;
    } else if (verdict == Verdict::faster) {
      names.insert(each.name);
      report.push_back(
          fmt::format("Dropped the older runs of {}: it is faster, at {:.2f} times their time, "
                      "and they would excuse undoing that.",
                      each.name, ratio));
    } else if (verdict == Verdict::slower) {
      report.push_back(
          fmt::format("{} takes {:.2f} times as long as before, which widens what will pass; "
                      "--reset restarts its history.",
                      each.name, ratio));
    } else if (verdict == Verdict::missing) {
      const bool ran = std::ranges::count(run.cases, each.name, &StoredCase::name) > 0;
      report.push_back(each.name +
                       (ran ? " has another input now, so its older runs no longer count."
                            : " is not in this run, and is no longer expected."));
    }
  }
  if (request.reset && names.empty()) throw std::invalid_argument("--reset matches no case");
  return names;
}

void drop_cases(const StoredRun& run, const std::set<std::string>& names) {
  std::set<std::string> spellings;
  for (const StoredCase& each : run.cases) {
    if (names.contains(each.name)) spellings.insert(each.full_name);
  }
  if (spellings.empty()) return;
  const Json document = parse_json_file(read_file(run.source), run.source, true).value;
  Json::Array rows = document["benchmarks"].elements();
  std::erase_if(rows, [&](const Json& row) {
    const std::string name = row["name"].text();
    const bool may_be_aggregate = row["run_type"].text() != "iteration";
    return spellings.contains(name) ||
           (may_be_aggregate && spellings.contains(name.substr(0, name.rfind('_'))));
  });
  const auto is_dropped = [&](const StoredCase& each) {
    return spellings.contains(each.full_name);
  };
  if (std::ranges::all_of(run.cases, is_dropped)) {
    fs::remove(run.source);
  } else {
    write_file(run.source, line_by_line(document["context"], rows));
  }
}

/// Files that people put there themselves are left alone.
void remove_oldest(const fs::path& testbed, std::size_t keep, Lines& report) {
  std::vector<fs::path> files = run_files_in(testbed);
  std::erase_if(files, [](const fs::path& file) { return number_of(file) == 0; });
  std::ranges::sort(files, {}, number_of);
  for (std::size_t i = 0; i + keep < files.size(); ++i) {
    fs::remove(files[i]);
    report.push_back(fmt::format("Removed {}, to keep the last {}.", files[i].string(), keep));
  }
}

}  // namespace

std::vector<std::string> save_baseline(const SaveRequest& request) {
  if (!request.testbed.empty() && !Pattern(R"(^\w[\w.+-]*$)")(request.testbed)) {
    throw std::invalid_argument(fmt::format(
        "a testbed's name has only letters, digits and _ . + -, unlike '{}'", request.testbed));
  }
  const Json document = parse_json_file(read_file(request.file), request.file, true).value;
  const StoredRun run = interpret_run(document, request.file);
  require_fit(run, request);
  const fs::path testbed =
      request.root / (request.testbed.empty() ? default_testbed(run.context) : request.testbed);
  const std::string content = line_by_line(run.context, essential_rows(document));

  const std::vector<fs::path> files = run_files_in(testbed);
  std::vector<StoredRun> history = files.empty() ? std::vector<StoredRun>() : read_runs(testbed);
  // The same run twice would pass for two runs that agree.
  const auto twin = std::ranges::find_if(
      history, [&](const StoredRun& old) { return read_file(old.source) == content; });
  const bool is_new = twin == history.end();
  const fs::path file =
      is_new ? testbed / next_file_name(testbed, run.context) : fs::path(twin->source);
  const bool was_last = !is_new && twin + 1 == history.end();
  if (!is_new) history.erase(twin);

  Lines report{fmt::format("{} {}", is_new ? "Saved" : "Already saved as", file.string())};
  if (run.context["kerngauge"].is_null())
    report.emplace_back("It is another program's run: kerngauge did not check its outputs.");
  // Only the newest run says which cases are expected, so no other may stand alone for one.
  const bool is_newest =
      history.empty() || (is_new ? run.moment >= history.back().moment : was_last);
  if (!is_newest && request.reset) {
    throw std::invalid_argument("--reset takes the newest run, and " + history.back().source +
                                " is newer");
  }
  if (!is_newest)
    report.push_back(history.back().source + " is newer, so no history is restarted.");
  const bool may_restart = !history.empty() && is_newest && (is_new || request.reset);
  const auto restarted = may_restart ? cases_to_restart(history, run, testbed, request, report)
                                     : std::set<std::string>();
  // The new run is safe before anything old goes.
  make_folder(testbed);
  write_file(file, content);
  for (const StoredRun& old : history) drop_cases(old, restarted);
  remove_oldest(testbed, request.keep, report);
  return report;
}

}  // namespace kerngauge
