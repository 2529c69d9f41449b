#include "analysis/results/merge.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "analysis/results/environment.hpp"
#include "analysis/results/reader.hpp"
#include "support/limits.hpp"
#include "support/table.hpp"

namespace kerngauge {
namespace {

const Json& ours(const ShardFile& file) { return file.document["context"]["kerngauge"]; }
double index_of(const ShardFile& file) { return ours(file)["shard"]["index"].get_or(-1.0); }
double count_of(const ShardFile& file) { return ours(file)["shard"]["count"].get_or(0.0); }
std::string title_of(const ShardFile& file) {
  return fmt::format("shard {}/{} ({})", index_of(file), count_of(file), file.source);
}

void require_shard(const ShardFile& file) {
  if (index_of(file) < 0 || index_of(file) >= count_of(file) || count_of(file) > most_shards) {
    throw std::invalid_argument(file.source + " is not a shard; 'run --shard I/N' writes those");
  }
}

void require_same_run(const ShardFile& first, const ShardFile& other,
                      std::vector<std::string>& warnings) {
  const auto refuse = [&](const std::string& cause) {
    throw std::invalid_argument(
        fmt::format("{} does not belong with {}: {}", title_of(other), title_of(first), cause));
  };
  if (count_of(first) != count_of(other)) refuse("the number of shards differs");
  if (ours(first)["shard"]["selection"] != ours(other)["shard"]["selection"]) {
    refuse("it was split from other cases; the selection, the input or the devices differ");
  }
  for (const char* field : {"format", "rounds", "min_time"}) {
    if (ours(first)[field] == ours(other)[field]) continue;
    refuse(fmt::format("{} is {}, not {}", field, ours(other)[field].compact(),
                       ours(first)[field].compact()));
  }
  const Json& context = first.document["context"];
  for (const Difference& each :
       differences(context, other.document["context"], devices_in(context))) {
    const std::string text = fmt::format("{} is {}, not {}", each.field, each.newer, each.base);
    if (each.is_hardware || each.is_software) refuse(text);
    if (each.field != "host_name")
      warnings.push_back(fmt::format("in {}, {}", title_of(other), text));
  }
}

void require_each_once(const std::vector<ShardFile>& files) {
  if (const auto twice = std::ranges::adjacent_find(files, {}, index_of); twice != files.end()) {
    throw std::invalid_argument(
        fmt::format("{} is repeated in {}", title_of(*twice), std::next(twice)->source));
  }
  const double count = count_of(files.front());
  std::vector<int> missing;
  for (int index = 0; index < count; ++index) {
    if (!std::ranges::binary_search(files, index, {}, index_of)) missing.push_back(index);
  }
  if (!missing.empty()) {
    throw std::invalid_argument(fmt::format(
        "missing: shard {} of {}; run {} again with --shard {}/{}", fmt::join(missing, ", "), count,
        missing.size() == 1 ? "it" : "each", missing.front(), count));
  }
}

/// Empty if none of its cases failed.
std::string failure_of(const ShardFile& file) {
  // More shards than problems leave some with no case.
  if (file.document["benchmarks"] == Json::Array{}) return "";
  std::vector<CaseResult> failed = interpret_run(file.document, file.source).cases;
  std::erase_if(failed, [](const CaseResult& each) { return !each.failed(); });
  if (failed.empty()) return "";
  return fmt::format("{} failed in {}, such as {} ({}); --shard {}/{} runs it again alone",
                     title_of(file), counted(failed.size(), "case"), failed.front().name,
                     failed.front().failure(), index_of(file), count_of(file));
}

Json joined_context(const std::vector<ShardFile>& files) {
  Json::Object whole = ours(files.front()).members();
  std::erase_if(
      whole, [](const auto& member) { return member.first == "shard" || member.first == "soak"; });
  Json ceilings = Json::Object{};
  Json::Array left_out, shards;
  double cases = 0;
  for (const ShardFile& file : files) {
    cases += ours(file)["cases"].get_or(0.0);
    for (const auto& [name, rate] : ours(file)["ceilings"].members()) ceilings.set(name, rate);
    for (const Json& each : ours(file)["left_out"].elements()) {
      if (std::ranges::count(left_out, each) == 0) left_out.push_back(each);
    }
    const Json& context = file.document["context"];
    Json& shard = shards.emplace_back(Json::Object{
        {"index", index_of(file)}, {"host_name", context["host_name"]}, {"date", context["date"]}});
    if (!ours(file)["soak"].is_null()) shard.set("soak", ours(file)["soak"]);
  }
  Json joined = std::move(whole);
  joined.set("cases", cases);
  joined.set("ceilings", std::move(ceilings));
  joined.set("left_out", std::move(left_out));
  joined.set("shards", std::move(shards));
  Json context = files.front().document["context"];
  context.set("kerngauge", std::move(joined));
  return context;
}

Json::Array joined_rows(const std::vector<ShardFile>& files) {
  Json::Array rows;
  std::map<std::pair<double, double>, std::size_t> families;
  for (const ShardFile& file : files) {
    for (Json row : file.document["benchmarks"].elements()) {
      row.set(
          "family_index",
          families.try_emplace({index_of(file), row["family_index"].get_or(0.0)}, families.size())
              .first->second);
      rows.push_back(std::move(row));
    }
  }
  return rows;
}

}  // namespace

Merged merge_shards(std::vector<ShardFile> files) {
  std::ranges::for_each(files, require_shard);
  std::ranges::stable_sort(files, {}, index_of);
  Merged merged;
  for (const ShardFile& file : files) require_same_run(files.front(), file, merged.warnings);
  require_each_once(files);
  std::ranges::transform(files, std::back_inserter(merged.failures), failure_of);
  std::erase(merged.failures, "");
  merged.document =
      Json::Object{{"context", joined_context(files)}, {"benchmarks", joined_rows(files)}};
  return merged;
}

}  // namespace kerngauge
