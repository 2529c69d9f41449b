#include "analysis/results/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <iterator>
#include <set>
#include <sstream>
#include <unordered_set>

#include "analysis/results/count_rows.hpp"
#include "analysis/results/writer.hpp"
#include "support/json_fields.hpp"
#include "support/json_file.hpp"
#include "support/limits.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"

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

unsigned threads_of(const Json& row, const std::string& name) {
  constexpr std::string_view mark = "/threads:";
  const std::size_t at = name.rfind(mark);
  const double threads = row["threads"].get_or(
      at == std::string::npos ? 1 : std::strtod(&name[at + mark.size()], nullptr));
  return threads >= 1 && threads < 1e9 ? static_cast<unsigned>(threads) : 1;
}

/// The rows of `Complexity()` have no time. A case's own row may have a counter named "rms".
bool is_complexity(const Json& row) {
  return row["real_time"].is_null() && (!row["big_o"].is_null() || !row["rms"].is_null());
}

Round sustained_of(const Json& power) {
  const double watts = power["watts"].get_or(0.0);
  if (!(watts > 0)) return {};
  Round round{.iterations = 1,
              .seconds = power["joules_per_operation"].get_or(0.0) / watts,
              .disturbances = from_json<std::vector<std::string>>(power["disturbances"])};
  for (const auto& [key, value] : power.members()) {
    if (value.get_if<double>() != nullptr && key.find("joule") == std::string::npos)
      round.counters[key] = value.get_or(0.0);
  }
  return round;
}

/// What all rows of a case have in common, or only its first has.
CaseResult case_of(const Json& row, const std::string& full_name) {
  CaseResult result{.full_name = full_name,
                    .error = row["measured_error"].get_or(0.0),
                    .tolerance = row["tolerance"].get_or(0.0),
                    .library_threads = threads_of(row, full_name),
                    .wall_only = row["wall_only"].get_or(false),
                    .notes = from_json<std::map<std::string, std::string>>(row["notes"]),
                    .kernels = from_json<Kernels>(row["kernels"]),
                    .layers = from_json<std::vector<LayerResult>>(row["layers"]),
                    .sustained = sustained_of(row["power"]),
                    .input_digest = row["input_digest"].text(),
                    .area = row["area"].text()};
  result.work.ceiling = row["ceiling"].text();
  result.counts = counts_in(row);
  result.functions = from_json<decltype(result.functions)>(row["functions"]);
  return result;
}

Counters counters_of(const Json& row) {
  static const std::unordered_set<std::string_view> fields{
      "real_time",   "cpu_time",         "iterations",   "threads",
      "repetitions", "repetition_index", "family_index", "per_family_instance_index",
      "tolerance",   "measured_error"};
  Counters counters;
  for (const auto& [key, value] : row.members()) {
    const auto* number = value.get_if<double>();
    if (number != nullptr && !fields.contains(key)) counters.emplace(key, *number);
  }
  return counters;
}

/// Our rates are the same work over each round's time, so the work is all that need be kept.
void recover_work(CaseResult& result) {
  if (result.rounds.empty()) return;
  const auto take = [&](const char* rate) {
    const Round& first = result.rounds.front();
    const auto found = first.counters.find(rate);
    const double amount = found != first.counters.end() ? found->second * first.seconds : 0;
    for (Round& round : result.rounds) round.counters.erase(rate);
    return std::isfinite(amount) ? std::max(amount, 0.0) : 0;
  };
  result.work.items = take("items_per_second");
  result.work.operations = take("operations_per_second");
  result.work.bytes = take("bytes_per_second");
  if (result.work.load() == 0) return;
  if (const double least_seconds = take("ceiling_share"); least_seconds > 0)
    result.ceiling_rate = result.work.load() / least_seconds;
}

/// Up to 1.8.5, rates were over the CPU time of all threads together, unless the case chose another
/// clock. From 1.9.0 to 1.9.4, every clock was summed like that.
bool has_rates_of_one_thread(const CaseResult& result, const RunContext& context) {
  static const Pattern summed_every_clock(R"(^v?1\.9\.[0-4]($|-))"),
      other_clock("/(real|manual|process)_time(/|$)");
  if (result.library_threads == 1) return false;
  return divides_by_threads(context) ? !other_clock(result.full_name)
                                     : summed_every_clock(context.library_version);
}

/// Gathers the rows of one file into cases.
class Gatherer {
 public:
  explicit Gatherer(std::string source) : source_(std::move(source)) {}

  /// Takes a row as it is read. Refuses the rows of old files, which only later rows explain.
  bool take(const Json& row) {
    if (row["run_type"].is_null()) return false;
    add(row);
    return true;
  }

  /// Adds the rows that `take` refused, and gives the cases.
  std::vector<CaseResult> finish(const Json& document, const RunContext& context) {
    for (const Json& row : document["benchmarks"].elements()) {
      const std::string name = row["name"].text();
      if (row["run_type"].is_null() && name.ends_with("_stddev")) {
        old_style_repeated_.insert(name.substr(0, name.rfind('_')));
      }
    }
    for (const Json& row : document["benchmarks"].elements()) add(row);
    // Random interleaving reports in another order each time; the indices keep the program's.
    std::vector<Group*> order;
    order.reserve(groups_.size());
    for (Group& group : groups_) order.push_back(&group);
    std::ranges::stable_sort(order, {}, &Group::indices);
    const bool divided = divides_by_threads(context);
    std::vector<CaseResult> cases;
    cases.reserve(groups_.size());
    for (Group* group : order) {
      CaseResult& result = cases.emplace_back(completed(*group));
      move_counts_out_of_counters(result);
      if (context.is_ours) adopt(result);
      if (!context.is_ours && has_rates_of_one_thread(result, context))
        result.rate_scale = result.library_threads;
      if (divided) multiply_by_threads(result);
    }
    name_uniquely(cases);
    return cases;
  }

 private:
  using Indices = std::pair<double, double>;
  struct Group {
    Indices indices;
    CaseResult result;
    std::map<std::string, Round> aggregates;
    double repetitions = 0;
  };

  void add(const Json& row) {
    const auto [name, aggregate] = identify(row);
    if (is_complexity(row)) return;
    Group& group = group_for(row, name, aggregate);
    CaseResult& result = group.result;
    if (row["error_occurred"].get_or(false)) {
      const auto* const named = std::ranges::find(status_names, row["status"].text());
      const auto status = static_cast<Status>(named - status_names.begin());
      result.status =
          named != status_names.end() && status >= Status::wrong ? status : Status::error;
      result.message = row["error_message"].text();
    } else if (row["skipped"].get_or(false)) {
      if (result.failed()) return;
      result.status = Status::skipped;
      result.message = row["skip_message"].text();
    } else if (aggregate.empty()) {
      add_round(result, round_of(row));
    } else {
      group.aggregates[aggregate] = result.rounds.empty() ? round_of(row) : Round{};
      // Since there has been a run_type, an aggregate's iterations are its repetitions.
      const double repetitions = row["repetitions"].get_or(0.0);
      group.repetitions = repetitions > 0 || row["run_type"].is_null()
                              ? repetitions
                              : row["iterations"].get_or(0.0);
    }
  }

  static void add_round(CaseResult& result, Round round) {
    if (std::isfinite(round.seconds) && round.seconds > 0) {
      result.rounds.push_back(std::move(round));
    } else if (!result.failed()) {
      result.status = Status::untimed;
      result.message = round.seconds == 0 ? "its time is 0, as when a manual time is never set"
                                          : "its time is not a positive number";
    }
  }

  /// The case's name, and the aggregate's if the row is one.
  [[nodiscard]] std::pair<std::string, std::string> identify(const Json& row) const {
    const std::string name = row["name"].text();
    if (name.empty()) throw UsageError(source_ + " has a benchmark with no name");
    if (std::max(name.size(), row["run_name"].text().size()) > most_name_bytes) {
      throw UsageError(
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
        throw UsageError(
            fmt::format("{} has more cases than the limit of {}", source_, most_cases));
      Group& group = groups_.emplace_back();
      group.indices = indices;
      group.result = case_of(row, name);
    }
    return groups_[latest->second];
  }

  [[nodiscard]] Round round_of(const Json& row) const {
    static const std::map<std::string, double> units{
        {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
    const auto unit = row["time_unit"].get_or<std::string>("ns");
    const auto scale = units.find(unit);
    if (scale == units.end()) {
      throw UsageError(fmt::format("{} has the unknown time unit '{}'", source_, unit));
    }
    const double cpu_time = row["cpu_time"].get_or(0.0);
    return {row["iterations"].get_or(0.0), row["real_time"].get_or(std::nan("")) * scale->second,
            std::isfinite(cpu_time) && cpu_time > 0 ? cpu_time * scale->second : 0,
            counters_of(row), from_json<std::vector<std::string>>(row["disturbances"])};
  }

  /// A case with no repetitions gets its median as its only round.
  static CaseResult completed(Group& group) {
    CaseResult& result = group.result;
    if (!result.rounds.empty() || (result.failed() && group.aggregates.empty()))
      return std::move(result);
    const auto find = [&](const char* name, const Round& otherwise) {
      return group.aggregates.contains(name) ? group.aggregates.at(name) : otherwise;
    };
    const Round none{.seconds = std::nan("")};
    add_round(result, find("median", find("mean", none)));
    const double deviation = find("stddev", none).seconds;
    const bool is_known = std::isfinite(deviation) && std::isfinite(group.repetitions);
    result.aggregates = is_known ? Aggregates{deviation, group.repetitions} : Aggregates{};
    return std::move(result);
  }

  /// Fills in the id and the work of a case from one of kerngauge's own files.
  static void adopt(CaseResult& result) {
    result.id = parse_case_name(without_suffixes(result.full_name)).value_or(CaseId{});
    result.library_threads = 1;
    recover_work(result);
  }

  static void multiply_by_threads(CaseResult& result) {
    for (Round& round : result.rounds) round.seconds *= result.library_threads;
    if (result.aggregates) result.aggregates->deviation *= result.library_threads;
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
    throw UsageError(fmt::format("{} has the unknown {} {}; a newer kerngauge may read it", source,
                                 what, version.compact()));
  }
}

RunResult completed_run(Gatherer& gatherer, const Json& document, const std::string& source) {
  const Json& context = document["context"];
  require_known_version(context["json_schema_version"], 1, "schema version", source);
  require_known_version(context["kerngauge"]["format"], result_format_version, "format", source);
  if (document["benchmarks"].get_if<Json::Array>() == nullptr) {
    throw UsageError(source + " is not a result file: it has no list of \"benchmarks\"");
  }
  RunResult run{.source = source, .context = context};
  run.cases = gatherer.finish(document, run.context);
  run.moment = moment_of(run.context.date);
  // More shards than problems leave some with no case.
  if (run.cases.empty() && run.context.shard.is_null())
    throw UsageError(source + " holds no benchmarks");
  return run;
}

}  // namespace

std::string without_suffixes(std::string_view full_name) {
  // The suffixes stand at the end, beside /threads:N, which is part of the case's name and stays.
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

void name_uniquely(std::span<CaseResult> cases) {
  std::map<std::string, std::set<std::string_view>> spellings;
  for (CaseResult& each : cases) {
    each.name = without_suffixes(each.full_name);
    spellings[each.name].insert(each.full_name);
  }
  std::map<std::string, int> seen;
  for (CaseResult& each : cases) {
    if (spellings[each.name].size() > 1) each.name = each.full_name;
    if (const int count = ++seen[each.name]; count > 1) each.name += fmt::format(" #{}", count);
  }
}

bool divides_by_threads(const RunContext& context) {
  if (context.is_ours) return false;
  if (const bool* divides = context.json[divides_key].get_if<bool>()) return *divides;
  // The library stopped dividing in 1.9.0, and began to name its version just before 1.8.4. Any
  // lower version is the tag of a project that has the library copied into it.
  static const Pattern last_to_divide(R"(^v?1\.8\.(3-|[45]($|-)))");
  return context.library_version.empty() || last_to_divide(context.library_version);
}

RunResult interpret_run(const Json& document, const std::string& source) {
  Gatherer gatherer(source);
  return completed_run(gatherer, document, source);
}

RunResult parse_run(std::string bytes, const std::string& source) {
  Gatherer gatherer(source);
  const JsonFile file = parse_json_file(std::move(bytes), source, true,
                                        [&](const Json& row) { return gatherer.take(row); });
  RunResult run = completed_run(gatherer, file.value, source);
  if (!run.context.shard.is_null())
    run.warnings.push_back(source + " is one shard of a run; 'kerngauge merge' joins them");
  if (file.had_other_text) {
    run.warnings.push_back(source + " has other text around its JSON; --benchmark_out avoids that");
  }
  return run;
}

}  // namespace kerngauge
