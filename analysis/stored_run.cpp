#include "analysis/stored_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <deque>
#include <iterator>
#include <map>
#include <set>
#include <sstream>

#include "analysis/json_fields.hpp"
#include "analysis/json_file.hpp"
#include "analysis/limits.hpp"
#include "analysis/result_writer.hpp"

namespace kerngauge {
namespace {

/// The whole numbers in a text, in order: 1, 9 and 5 of "v1.9.5".
std::vector<int> numbers_in(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c < '0' || c > '9'; }, ' ');
  std::istringstream stream(text);
  return {std::istream_iterator<int>(stream), {}};
}

/// Seconds since 1970, or 0. Old files have no zone, and those from Windows have month/day/year.
std::time_t moment_of(const std::string& date) {
  std::vector<int> part = numbers_in(date);
  if (part.size() < 6) return 0;
  if (part[0] <= 12)
    std::ranges::copy(std::array{(part[2] % 100) + 2000, part[0], part[1]}, part.begin());
  std::tm time{.tm_sec = part[5],
               .tm_min = part[4],
               .tm_hour = part[3],
               .tm_mday = part[2],
               .tm_mon = part[1] - 1,
               .tm_year = part[0] - 1900};
  const std::time_t zone = part.size() == 8 ? ((std::time_t{part[6]} * 60) + part[7]) * 60 : 0;
  return timegm(&time) + (date.find('+') != std::string::npos ? -zone : zone);
}

Circumstances circumstances_of(const Json& row) {
  return {.notes = from_json<std::map<std::string, std::string>>(row["notes"]),
          .kernels = from_json<Kernels>(row["kernels"]),
          .watts = row["power"]["watts"].get_or(0.0),
          .joules = row["power"]["joules_per_operation"].get_or(0.0)};
}

void add_disturbances(Circumstances& circumstances, const Json& row) {
  const Json::Array& disturbances = row["disturbances"].elements();
  for (const Json& each : disturbances) circumstances.disturbances.insert(each.text());
  if (!disturbances.empty()) ++circumstances.disturbed_rounds;
}

double threads_of(const Json& row, const std::string& name) {
  constexpr std::string_view mark = "/threads:";
  const std::size_t at = name.rfind(mark);
  return row["threads"].get_or(
      at == std::string::npos ? 1 : std::strtod(&name[at + mark.size()], nullptr));
}

/// Gathers the rows of one file into cases.
class Gatherer {
 public:
  explicit Gatherer(std::string source) : source_(std::move(source)) {}

  /// False for the rows of old files, which only the rows after them explain.
  bool take(const Json& row) {
    if (row["run_type"].is_null()) return false;
    add(row);
    return true;
  }

  /// Takes the rows that are left.
  std::vector<StoredCase> finish(const Json& document) {
    for (const Json& row : document["benchmarks"].elements()) {
      const std::string name = row["name"].text();
      if (row["run_type"].is_null() && name.ends_with("_stddev")) {
        old_style_repeated_.insert(name.substr(0, name.rfind('_')));
      }
    }
    for (const Json& row : document["benchmarks"].elements()) add(row);
    // Random interleaving reports in another order each time; the indices keep the program's.
    std::ranges::stable_sort(groups_, {}, &Group::indices);
    std::vector<StoredCase> cases;
    cases.reserve(groups_.size());
    for (Group& group : groups_) {
      apply_context(group, document["context"]);
      settle(group);
      cases.push_back(std::move(group.stored));
    }
    give_unique_names(cases);
    return cases;
  }

 private:
  using Indices = std::pair<double, double>;
  struct Group {
    Indices indices;
    StoredCase stored;
    double threads = 1;
    std::map<std::string, double> aggregates;
    std::array<std::vector<double>, rate_names.size()> rates;
  };

  void add(const Json& row) {
    const auto [name, aggregate] = identify(row);
    const bool is_complexity = !row["big_o"].is_null() || !row["rms"].is_null();
    if (is_complexity) return;
    Group& group = group_for(row, name, aggregate);
    StoredCase& stored = group.stored;
    if (aggregate.empty() || (aggregate == "median" && stored.seconds.empty()))
      add_rates(group, row);
    add_disturbances(stored.circumstances, row);
    if (row["error_occurred"].get_or(false)) {
      stored.failure = "error: " + row["error_message"].text();
      stored.skipped = false;
    } else if (row["skipped"].get_or(false)) {
      stored.skipped = stored.skipped || stored.failure.empty();
      if (stored.skipped) stored.failure = "skipped: " + row["skip_message"].text();
    } else if (aggregate.empty()) {
      stored.seconds.push_back(seconds(row, "real_time"));
      stored.cpu_seconds.push_back(seconds(row, "cpu_time"));
    } else {
      group.aggregates[aggregate] = seconds(row, "real_time");
      // Since there has been a run_type, an aggregate's iterations are its repetitions.
      const double repetitions = row["repetitions"].get_or(0.0);
      stored.aggregates.count = repetitions > 0 || row["run_type"].is_null()
                                    ? repetitions
                                    : row["iterations"].get_or(0.0);
    }
  }

  static void add_rates(Group& group, const Json& row) {
    for (std::size_t i = 0; i < rate_names.size(); ++i) {
      const double rate = row[rate_names.at(i)].get_or(0.0);
      if (std::isfinite(rate) && rate > 0) group.rates.at(i).push_back(rate);
    }
  }

  /// The case's name, and the aggregate's if the row is one.
  [[nodiscard]] std::pair<std::string, std::string> identify(const Json& row) const {
    const std::string name = row["name"].text();
    if (name.empty()) throw std::invalid_argument(source_ + " has a benchmark with no name");
    if (std::max(name.size(), row["run_name"].text().size()) > most_name_bytes) {
      throw std::invalid_argument(
          fmt::format("{} has a name longer than the limit of {} bytes", source_, most_name_bytes));
    }
    if (row["run_type"].text() == "iteration") return {name, ""};
    const std::size_t mark = std::min(name.rfind('_'), name.size());
    const std::string stem = name.substr(0, mark),
                      suffix = name.substr(std::min(mark + 1, name.size()));
    if (row["run_type"].text() == "aggregate") {
      return {row["run_name"].get_or(stem), row["aggregate_name"].get_or(suffix)};
    }
    return old_style_repeated_.contains(stem) ? std::pair(stem, suffix)
                                              : std::pair(name, std::string());
  }

  /// Two families may share a name. Old files tell them apart only by starting over.
  Group& group_for(const Json& row, const std::string& name, const std::string& aggregate) {
    const Indices indices{row["family_index"].get_or(0.0),
                          row["per_family_instance_index"].get_or(0.0)};
    // The last row's entry is the hint, since repetitions mostly follow each other.
    const auto latest = last_ = latest_.try_emplace(last_, {name, indices}, groups_.size());
    if (latest->second < groups_.size() && row["family_index"].is_null()) {
      const Group& open = groups_[latest->second];
      const bool starts_over =
          aggregate.empty() ? !open.aggregates.empty() || row["repetition_index"].get_or(1.0) == 0
                            : open.aggregates.contains(aggregate);
      if (starts_over) latest->second = groups_.size();
    }
    if (latest->second == groups_.size()) {
      if (groups_.size() == most_cases)
        throw std::invalid_argument(
            fmt::format("{} has more cases than the limit of {}", source_, most_cases));
      groups_.push_back({indices,
                         {.full_name = name,
                          .ceiling = row["ceiling"].text(),
                          .input_digest = row["input_digest"].text(),
                          .circumstances = circumstances_of(row)},
                         threads_of(row, name)});
    }
    return groups_[latest->second];
  }

  [[nodiscard]] double seconds(const Json& row, const char* key) const {
    static const std::map<std::string, double> units{
        {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
    const auto unit = row["time_unit"].get_or<std::string>("ns");
    const auto scale = units.find(unit);
    if (scale == units.end()) {
      throw std::invalid_argument(fmt::format("{} has the unknown time unit '{}'", source_, unit));
    }
    return row[key].get_or(std::nan("")) * scale->second;
  }

  static void apply_context(Group& group, const Json& context) {
    StoredCase& stored = group.stored;
    if (!context["kerngauge"].is_null()) {
      stored.device = parse_case_name(without_suffixes(stored.full_name)).value_or(CaseId{}).device;
      return;
    }
    // Before 1.9, times were divided by the threads. Files name no version before 1.8.4.
    if (group.threads > 1 && numbers_in(context["library_version"].text()) < std::vector{1, 9}) {
      for (double& time : stored.seconds) time *= group.threads;
      for (auto& [aggregate, time] : group.aggregates) time *= group.threads;
    }
  }

  static void settle(Group& group) {
    StoredCase& stored = group.stored;
    std::ranges::transform(group.rates, stored.rates.begin(), [](const std::vector<double>& rates) {
      return rates.empty() ? 0 : median(rates);
    });
    std::vector<double> times = stored.seconds;
    if (times.empty()) {
      const auto find = [&](const char* name, double otherwise) {
        return group.aggregates.contains(name) ? group.aggregates.at(name) : otherwise;
      };
      stored.aggregates.centre = find("median", find("mean", std::nan("")));
      stored.aggregates.deviation = find("stddev", std::nan(""));
      if (!std::isfinite(stored.aggregates.deviation)) stored.aggregates.count = 1;
      times.push_back(stored.aggregates.centre);
    }
    for (const double time : times) {
      if (!stored.failure.empty()) return;
      if (time == 0) stored.failure = "its time is 0, as when a manual time is never set";
      if (!std::isfinite(time) || time < 0) stored.failure = "its time is not a positive number";
    }
  }

  /// Cases that differ only in their suffixes keep them, and those that share a name are numbered.
  static void give_unique_names(std::vector<StoredCase>& cases) {
    std::map<std::string, std::set<std::string_view>> spellings;
    for (StoredCase& each : cases) {
      each.name = without_suffixes(each.full_name);
      spellings[each.name].insert(each.full_name);
    }
    std::map<std::string, int> seen;
    for (StoredCase& each : cases) {
      if (spellings[each.name].size() > 1) each.name = each.full_name;
      if (const int count = ++seen[each.name]; count > 1) each.name += fmt::format(" #{}", count);
    }
  }

  std::string source_;
  std::set<std::string> old_style_repeated_;
  std::map<std::pair<std::string, Indices>, std::size_t> latest_;
  decltype(latest_)::iterator last_ = latest_.end();
  std::deque<Group> groups_;
};

void require_known_version(const Json& version, double known, const char* what,
                           const std::string& source) {
  if (!version.is_null() && !(version.get_or(known + 1) <= known)) {
    throw std::invalid_argument(
        fmt::format("{} has the unknown {} {}; a newer kerngauge may read it", source, what,
                    version.compact()));
  }
}

std::size_t values_in(const Json& value) {
  std::size_t count = 1;
  for (const Json& each : value.elements()) count += values_in(each);
  for (const auto& [key, member] : value.members()) count += values_in(member);
  return count;
}

StoredRun completed_run(Gatherer& gatherer, const Json& document, const std::string& source) {
  const Json& context = document["context"];
  require_known_version(context["json_schema_version"], 1, "schema version", source);
  require_known_version(context["kerngauge"]["format"], result_format_version, "format", source);
  if (values_in(context) > most_context_values) {
    throw std::invalid_argument(fmt::format(
        "{} has more values in its context than the limit of {}", source, most_context_values));
  }
  if (document["benchmarks"].get_if<Json::Array>() == nullptr) {
    throw std::invalid_argument(source + " is not a result file: it has no list of \"benchmarks\"");
  }
  StoredRun run{.source = source,
                .context = context,
                .cases = gatherer.finish(document),
                .moment = moment_of(context["date"].text())};
  if (run.cases.empty()) throw std::invalid_argument(source + " holds no benchmarks");
  return run;
}

}  // namespace

std::string without_suffixes(std::string_view full_name) {
  // They stand at the end, but for /threads:N, which is part of what the case is.
  constexpr std::array flags{"/manual_time", "/real_time", "/process_time"};
  constexpr std::array settings{"/iterations:", "/repeats:", "/min_time:", "/min_warmup_time:"};
  std::string_view threads;
  for (std::size_t slash = 0; (slash = full_name.rfind('/')) != std::string_view::npos;) {
    const std::string_view last = full_name.substr(slash);
    if (threads.empty() && last.starts_with("/threads:")) {
      threads = last;
    } else if (std::ranges::count(flags, last) == 0 &&
               std::ranges::none_of(settings,
                                    [&](auto start) { return last.starts_with(start); })) {
      break;
    }
    full_name.remove_suffix(last.size());
  }
  return std::string(full_name).append(threads);
}

StoredRun interpret_run(const Json& document, const std::string& source) {
  Gatherer gatherer(source);
  return completed_run(gatherer, document, source);
}

StoredRun parse_run(std::string bytes, const std::string& source) {
  Gatherer gatherer(source);
  const JsonFile file = parse_json_file(std::move(bytes), source, true,
                                        [&](const Json& row) { return gatherer.take(row); });
  StoredRun run = completed_run(gatherer, file.value, source);
  if (!run.context["kerngauge"]["shard"].is_null())
    run.warnings.push_back(source + " is one shard of a run; 'kerngauge merge' joins them");
  if (file.had_other_text) {
    run.warnings.push_back(source + " has other text around its JSON; --benchmark_out avoids that");
  }
  return run;
}

}  // namespace kerngauge
