// Chooses the views that suit the files.
#include "analysis/report/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/report/views.hpp"

namespace kerngauge {
namespace {

namespace fs = std::filesystem;
using Runs = std::vector<const RunResult*>;

constexpr std::size_t most_columns = 11;  // More runs than that are a history.
constexpr std::size_t shortest_history = 3, smallest_fleet = 3;

/// Drops the folders, which may hold a user's name, from each name unless they tell two apart.
void shorten_names(std::vector<RunGroup>& groups) {
  const auto last_part = [](const fs::path& path) {
    const fs::path whole = fs::absolute(path).lexically_normal();
    return whole.has_filename() ? whole : whole.parent_path();
  };
  std::map<std::string, int> uses;
  for (const RunGroup& group : groups) ++uses[last_part(group.name).filename()];
  for (RunGroup& group : groups) {
    const fs::path path = last_part(group.name);
    group.name = uses[path.filename()] > 1 ? path.parent_path().filename() / path.filename()
                                           : path.filename();
    if (group.name.ends_with(".json")) group.name = fs::path(group.name).replace_extension();
  }
}

/// Whether the runs are of several nodes, once each, with one build on one day.
bool look_like_a_fleet(const Runs& runs) {
  constexpr std::time_t day = 86400;
  std::set<std::string> hosts, commits;
  for (const RunResult* run : runs) {
    hosts.insert(run->context.host);
    commits.insert(run->context.commit);
  }
  return runs.size() >= smallest_fleet && hosts.size() == runs.size() && !hosts.contains("") &&
         commits.size() == 1 && runs.back()->moment - runs.front()->moment < day;
}

Fleet fleet_of(const Runs& runs) {
  std::vector<RunResult> copies;
  for (const RunResult* run : runs) copies.push_back(*run);
  return by_host(std::move(copies));
}

/// A column for each set of versions and hardware. None if there are too many.
std::vector<RunGroup> by_environment(const Runs& runs) {
  std::vector<std::pair<std::string, Runs>> found;
  const auto version_change = [](const RunResult* before, const RunResult* after) {
    for (const Difference& each :
         differences(before->context, after->context, after->context.device_names())) {
      if ((each.is_hardware || each.is_software) && each.field != "commit") return each;
    }
    return Difference{};
  };
  for (const RunResult* run : runs) {
    const auto same = std::ranges::find_if(found, [&](const auto& each) {
      return version_change(each.second.front(), run).field.empty();
    });
    if (same != found.end()) {
      same->second.push_back(run);
    } else if (found.size() == most_columns) {
      return {};
    } else {
      const Difference change = version_change(runs.front(), run);
      if (found.size() == 1) found.front().first = fmt::format("{} {}", change.field, change.base);
      found.push_back({fmt::format("{} {}", change.field, change.newer), {run}});
    }
  }
  std::vector<RunGroup> groups;
  if (found.size() < 2) return groups;
  for (const auto& [name, members] : found) {
    groups.push_back({name});
    for (const RunResult* run : members) groups.back().runs.push_back(*run);
  }
  return groups;
}

/// A lone folder of a few runs is the same as naming each of them.
std::vector<RunGroup> split_small_folder(std::vector<RunGroup> groups) {
  if (groups.size() > 1 || groups.front().runs.size() > most_columns) return groups;
  std::vector<RunResult>& runs = groups.front().runs;
  // The two files of `ab` are written at one time.
  if (!runs.front().context.interleaving.empty()) std::ranges::sort(runs, {}, &RunResult::source);
  std::vector<RunGroup> each;
  for (RunResult& run : runs) {
    each.push_back({run.source});
    each.back().runs.push_back(std::move(run));
  }
  return each;
}

/// The data as JSON in which nothing can end the script element that it stands in.
std::string as_script_text(const Json& data) {
  std::string text;
  for (const char c : data.compact()) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

/// Each node's newest run, and then the newest of each column that is not among those.
std::vector<OfferedRun> runs_to_offer(const Fleet& fleet, std::span<const RunGroup> columns) {
  std::vector<OfferedRun> offered;
  for (const auto& [node, runs] : fleet) offered.push_back({&runs.back(), node, node});
  for (const RunGroup& group : columns) {
    const auto is_offered = [&](const OfferedRun& each) {
      return !each.node.empty() && each.run->source == group.runs.back().source;
    };
    if (std::ranges::none_of(offered, is_offered))
      offered.push_back({&group.runs.back(), group.name});
  }
  return offered;
}

Json views_of_rollout(RunGroup before, RunGroup after, const GateOptions& gate) {
  const Fleet base = by_host(std::move(before.runs)), fleet = by_host(std::move(after.runs));
  std::vector<OfferedRun> offered = runs_to_offer(fleet, {});
  for (const auto& [node, runs] : base) offered.push_back({&runs.back(), node + ", before"});
  Json data = Json::Object{{"opens", "fleet"}};
  data.set("runs", run_view(offered));
  data.set("fleet", fleet_view(&base, fleet, gate));
  return data;
}

Json views_of(std::vector<RunGroup> groups, const PageOptions& options) {
  shorten_names(groups);
  Runs runs;
  for (const RunGroup& group : groups) {
    for (const RunResult& run : group.runs) runs.push_back(&run);
  }
  std::ranges::stable_sort(runs, {}, &RunResult::moment);

  const bool were_named = groups.size() > 1 && groups.size() <= most_columns;
  const std::vector<RunGroup> found = were_named ? std::vector<RunGroup>() : by_environment(runs);
  const std::vector<RunGroup>& columns = were_named ? groups : found;
  Json data = Json::Object{{"opens", "runs"}};
  const Fleet fleet = options.by_host || look_like_a_fleet(runs) ? fleet_of(runs) : Fleet();
  std::vector<OfferedRun> offered = runs_to_offer(fleet, columns);
  if (offered.empty()) offered.push_back({runs.back(), fs::path(runs.back()->source).stem()});
  data.set("runs", run_view(offered));
  if (!columns.empty()) data.set("compare", compare_view(columns, options.gate));
  if (runs.size() >= shortest_history && !options.by_host)
    data.set("history", history_view(runs, options.gate));
  if (runs.size() > 1) data.set("opens", were_named ? "compare" : "history");
  if (!fleet.empty()) {
    data.set("fleet", fleet_view(nullptr, fleet, options.gate));
    if (options.by_host || columns.empty() || by_environment(runs).empty())
      data.set("opens", "fleet");
  }
  return data;
}

}  // namespace

std::string report_page(std::vector<RunGroup> groups, const PageOptions& options) {
  const bool is_rollout = options.by_host && groups.size() == 2 && groups.front().runs.size() > 1;
  Json data = is_rollout ? views_of_rollout(std::move(groups.front()), std::move(groups.back()),
                                            options.gate)
                         : views_of(split_small_folder(std::move(groups)), options);
  data.set("title", options.title);
  std::string page(page_template());
  constexpr std::string_view place = "DATA_GOES_HERE";
  return page.replace(page.find(place), place.size(), as_script_text(data));
}

}  // namespace kerngauge
