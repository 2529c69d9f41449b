#include "analysis/results/merge.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/results/context.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

namespace kerngauge {
namespace {

const Json& ours(const RunResult& file) { return file.context.json["kerngauge"]; }
double index_of(const RunResult& file) { return file.context.shard["index"].get_or(-1.0); }
double count_of(const RunResult& file) { return file.context.shard["count"].get_or(0.0); }
std::string title_of(const RunResult& file) {
  return fmt::format("shard {}/{} ({})", index_of(file), count_of(file), file.source);
}

void require_shard(const RunResult& file) {
  if (index_of(file) < 0 || index_of(file) >= count_of(file) || count_of(file) > most_shards) {
    throw UsageError(file.source + " is not a shard; 'run --shard I/N' writes those");
  }
}

void require_same_run(const RunResult& first, const RunResult& other,
                      std::vector<std::string>& warnings) {
  const auto refuse = [&](const std::string& cause) {
    throw UsageError(
        fmt::format("{} does not belong with {}: {}", title_of(other), title_of(first), cause));
  };
  if (count_of(first) != count_of(other)) refuse("the number of shards differs");
  if (first.context.shard["selection"] != other.context.shard["selection"]) {
    refuse("it was split from other cases; the selection, the input or the devices differ");
  }
  for (const char* field : {"format", "rounds", "min_time"}) {
    if (ours(first)[field] == ours(other)[field]) continue;
    refuse(fmt::format("{} is {}, not {}", field, ours(other)[field].compact(),
                       ours(first)[field].compact()));
  }
  for (const Difference& each :
       differences(first.context, other.context, first.context.device_names())) {
    const std::string text = fmt::format("{} is {}, not {}", each.field, each.newer, each.base);
    if (each.is_hardware || each.is_software) refuse(text);
    if (each.field != "host_name")
      warnings.push_back(fmt::format("in {}, {}", title_of(other), text));
  }
}

void require_each_once(const std::vector<RunResult>& files) {
  if (const auto twice = std::ranges::adjacent_find(files, {}, index_of); twice != files.end()) {
    throw UsageError(
        fmt::format("{} is repeated in {}", title_of(*twice), std::next(twice)->source));
  }
  const double count = count_of(files.front());
  std::vector<int> missing;
  for (int index = 0; index < count; ++index) {
    if (!std::ranges::binary_search(files, index, {}, index_of)) missing.push_back(index);
  }
  if (!missing.empty()) {
    throw UsageError(fmt::format("missing: shard {} of {}; run {} again with --shard {}/{}",
                                 fmt::join(missing, ", "), count,
                                 missing.size() == 1 ? "it" : "each", missing.front(), count));
  }
}

/// A line on the shard's failures, or empty if none of its cases failed.
std::string failure_of(const RunResult& file) {
  std::vector<CaseResult> failed = file.cases;
  std::erase_if(failed, [](const CaseResult& each) { return !each.failed(); });
  if (failed.empty()) return "";
  return fmt::format("{} failed in {}, such as {} ({}); --shard {}/{} runs it again alone",
                     title_of(file), counted(failed.size(), "case"), failed.front().name,
                     failed.front().failure(), index_of(file), count_of(file));
}

Json joined_context(const std::vector<RunResult>& files) {
  Json::Object whole = ours(files.front()).members();
  std::erase_if(
      whole, [](const auto& member) { return member.first == "shard" || member.first == "soak"; });
  Json ceilings = Json::Object{};
  Json::Array left_out, shards;
  double cases = 0;
  for (const RunResult& file : files) {
    cases += file.context.planned_cases;
    for (const auto& [name, rate] : file.context.ceilings) ceilings.set(name, rate);
    for (const Json& each : ours(file)["left_out"].elements()) {
      if (std::ranges::count(left_out, each) == 0) left_out.push_back(each);
    }
    Json& shard = shards.emplace_back(Json::Object{
        {"index", index_of(file)}, {"host_name", file.context.host}, {"date", file.context.date}});
    if (!file.context.soak.is_null()) shard.set("soak", file.context.soak);
  }
  Json joined = std::move(whole);
  joined.set("cases", cases);
  joined.set("ceilings", std::move(ceilings));
  joined.set("left_out", std::move(left_out));
  joined.set("shards", std::move(shards));
  Json context = files.front().context.json;
  context.set("kerngauge", std::move(joined));
  return context;
}

}  // namespace

Merged merge_shards(std::vector<RunResult> files) {
  std::ranges::for_each(files, require_shard);
  std::ranges::stable_sort(files, {}, index_of);
  Merged merged;
  for (const RunResult& file : files) require_same_run(files.front(), file, merged.run.warnings);
  require_each_once(files);
  std::ranges::transform(files, std::back_inserter(merged.failures), failure_of);
  std::erase(merged.failures, "");
  merged.run.context = joined_context(files);
  for (RunResult& file : files) std::ranges::move(file.cases, std::back_inserter(merged.run.cases));
  return merged;
}

}  // namespace kerngauge
