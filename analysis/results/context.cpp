#include "analysis/results/context.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace kerngauge {
namespace {

std::string as_text(const Json& value) {
  return value.is_null() ? "" : value.get_or<std::string>(value.compact());
}

std::string caches_of(const Json& context) {
  const Json::Array& caches = context["caches"].elements();
  if (caches.empty()) return "";
  // Up to Google Benchmark 1.5.0, sizes were 1000 times too large, and on Linux a K was 1000.
  const double first = caches.front()["size"].get_or(0.0);
  double kibibyte = 1024;
  if (first > 1e6) kibibyte = std::fmod(first, 1e6) == 0 ? 1e6 : 1024e3;
  std::vector<std::string> levels;
  for (const Json& cache : caches) {
    levels.push_back(
        fmt::format("L{} {} KiB", as_text(cache["level"]), cache["size"].get_or(0.0) / kibibyte));
  }
  return fmt::format("{}", fmt::join(levels, ", "));
}

std::string model_of(const Json& device) {
  const std::string details = device["hardware"].text();
  return device["model"].text() + (details.empty() ? "" : ", " + details);
}

Fact software(const std::string& field, const Json& value) {
  return {.field = field, .value = as_text(value), .is_software = true};
}

std::vector<Fact> facts_of_device(const Json& device) {
  std::vector<Fact> facts;
  const std::string name = device["name"].text();
  // On ROCm, files of format 1 may have only the instruction set, and have it as the model.
  const std::string instruction_set = device["facts"]["instruction_set"].text();
  facts.push_back({name, instruction_set.empty() ? model_of(device) : instruction_set, true});
  if (!instruction_set.empty()) facts.push_back({name + " product", model_of(device), true});
  // Memory is rounded to the gibibyte, since what a kernel or a driver keeps for itself varies.
  if (const double gibibytes = std::round(device["memory_bytes"].get_or(0.0) / 0x1p30);
      gibibytes > 0) {
    facts.push_back({name + " memory", fmt::format("{} GiB", gibibytes)});
  }
  static const std::set<std::string> of_software{
      "architectures", "code",     "cuda_driver",      "cuda_runtime", "driver",
      "nvcc",          "platform", "platform_version", "simd"};
  for (const auto& [fact, value] : device["facts"].members()) {
    // These follow from the hardware.
    if (fact == "cores" || fact == "simd_targets" || fact == "instruction_set") continue;
    // One name may stand for GPUs of several sizes.
    const bool is_size =
        device["kind"].text() == "gpu" && (fact == "compute_units" || fact == "multiprocessors");
    facts.push_back(
        {fmt::format("{} {}", name, fact), as_text(value), is_size, of_software.contains(fact)});
  }
  return facts;
}

std::vector<Fact> facts_of_build_and_system(const Json& context, const std::string& commit) {
  const Json& ours = context["kerngauge"];
  std::vector<Fact> facts{software("commit", commit)};
  for (const char* field : {"version", "build_type", "compiler", "flags", "flags_digest"}) {
    facts.push_back(software(field, ours[field]));
  }
  for (const auto& [name, version] : ours["libraries"].members())
    facts.push_back(software(name, version));
  for (const char* field : {"library_version", "library_build_type"})
    facts.push_back(software(field, context[field]));
  for (const auto& [name, value] : ours["system"].members())
    facts.push_back({name, as_text(value)});
  for (const auto& [name, value] : context[machine_key]["system"].members())
    facts.push_back({name, as_text(value)});
  const Json& counting = context[counting_key];
  facts.push_back(
      {.field = "processor features", .value = counting["features"].text(), .moves_counts = true});
  facts.push_back({.field = "C library", .value = counting["libc"].text(), .moves_counts = true});
  facts.push_back(software("valgrind", counting["valgrind"]));
  facts.push_back({"cpu_scaling_enabled", as_text(context["cpu_scaling_enabled"])});
  // The rest of the texts are the host's name and what --benchmark_context or --label added.
  static const std::set<std::string> covered{"commit",          "date",
                                             "executable",      interleaved_key,
                                             unfinished_key,    program_digest_key,
                                             "library_version", "library_build_type",
                                             metrics_key};
  for (const Json* place : {&context, &context["labels"]}) {
    for (const auto& [name, value] : place->members()) {
      if (!covered.contains(name)) facts.push_back({name, value.text()});
    }
  }
  return facts;
}

}  // namespace

RunContext::RunContext(Json given) : json(std::move(given)) {
  const Json& ours = json["kerngauge"];
  for (const auto& [text, key] : {std::pair(&date, "date"),
                                  {&host, "host_name"},
                                  {&executable, "executable"},
                                  {&library_version, "library_version"},
                                  {&library_build_type, "library_build_type"},
                                  {&interleaving, interleaved_key},
                                  {&unfinished, unfinished_key},
                                  {&program_digest, program_digest_key}})
    *text = json[key].text();
  labels = json["labels"];
  for (const Json* place : std::initializer_list<const Json*>{&labels, &ours, &json}) {
    if (commit.empty()) commit = (*place)["commit"].text();
  }
  processor = {{"num_cpus", as_text(json["num_cpus"]), true},
               {"caches", caches_of(json), true},
               {"processor", json[machine_key]["processor"].text(), true}};
  if (const std::string list = json[metrics_key].text(); !list.empty())
    metrics = parse_metrics(list);
  only_counts = has_only_counts(metrics);
  other_facts = facts_of_build_and_system(json, commit);
  is_ours = !ours.is_null();
  build_type = ours["build_type"].text();
  planned_cases = ours["cases"].get_or(0.0);
  rounds = ours["rounds"].get_or(0.0);
  min_time = ours["min_time"].get_or(0.0);
  for (const Json& each : ours["devices"].elements()) {
    devices.push_back({each["name"].text(), each["model"].text(), each["facts"]["driver"].text(),
                       each["facts"]["cores"].text(), each["kind"].text() == "gpu",
                       facts_of_device(each)});
  }
  for (const auto& [name, rate] : ours["ceilings"].members()) ceilings[name] = rate.get_or(0.0);
  selection = ours["selection"];
  shard = ours["shard"];
  soak = ours["soak"];
}

void RunContext::set(std::string_view key, Json value) {
  json.set(key, std::move(value));
  *this = RunContext(std::move(json));
}

const RecordedDevice& RunContext::device(const std::string& name) const {
  static const RecordedDevice none;
  const auto found = std::ranges::find(devices, name, &RecordedDevice::name);
  return found != devices.end() ? *found : none;
}

std::set<std::string> RunContext::device_names() const {
  std::set<std::string> names;
  for (const RecordedDevice& each : devices) names.insert(each.name);
  return names;
}

std::vector<Fact> RunContext::environment(const std::set<std::string>& names) const {
  std::vector<Fact> facts = is_ours ? std::vector<Fact>() : processor;
  for (const std::string& name : names)
    std::ranges::copy(device(name).facts, std::back_inserter(facts));
  std::ranges::copy(other_facts, std::back_inserter(facts));
  std::erase_if(facts, [](const Fact& fact) { return fact.value.empty(); });
  return facts;
}

std::vector<Difference> differences(const RunContext& base, const RunContext& newer,
                                    const std::set<std::string>& devices) {
  std::vector<Fact> before = base.environment(devices), after = newer.environment(devices);
  if (base.is_ours != newer.is_ours)
    std::ranges::copy((base.is_ours ? base : newer).processor,
                      std::back_inserter(base.is_ours ? before : after));
  std::multimap<std::string, std::string> now;  // A label may have a fact's name.
  for (const Fact& fact : after) now.emplace(fact.field, fact.value);
  std::vector<Difference> found;
  for (const Fact& fact : before) {
    const auto twin = now.lower_bound(fact.field);
    if (twin == now.end() || twin->first != fact.field) continue;
    if (!fact.value.empty() && !twin->second.empty() && twin->second != fact.value) {
      const bool by_counts = base.only_counts || newer.only_counts;
      found.push_back({fact.field, fact.value, twin->second,
                       by_counts ? fact.moves_counts : fact.is_hardware, fact.is_software,
                       fact.moves_counts});
    }
    now.erase(twin);
  }
  return found;
}

std::vector<std::vector<Difference>> departures(std::span<const RunContext* const> contexts) {
  struct Kind {
    std::size_t members = 0;
    std::map<std::string, std::map<std::string, std::size_t>> holders;  // By field and value.
  };
  std::map<std::string, Kind> kinds;
  std::vector<std::pair<const Kind*, std::map<std::string, std::string>>> members;
  for (const RunContext* context : contexts) {
    const std::set<std::string> devices = context->device_names();
    Kind& kind = kinds[hardware_of(*context, devices)];
    ++kind.members;
    auto& facts = members.emplace_back(&kind, std::map<std::string, std::string>{}).second;
    for (const Fact& fact : context->environment(devices)) {
      if (facts.emplace(fact.field, fact.value).second) ++kind.holders[fact.field][fact.value];
    }
  }
  std::vector<std::vector<Difference>> found;
  for (const auto& [own_kind, facts] : members) {
    const Kind* kind = own_kind;
    for (const auto& [hardware, other] : kinds) {
      if (own_kind->members < fewest_alike && other.members > kind->members) kind = &other;
    }
    std::vector<Difference>& own = found.emplace_back();
    for (const auto& [field, value] : facts) {
      if (!kind->holders.contains(field) || field == "host_name") continue;
      const auto& [usual, count] = *std::ranges::max_element(
          kind->holders.at(field), {}, [](const auto& each) { return each.second; });
      if (2 * count > kind->members && usual != value) own.push_back({field, usual, value});
    }
  }
  return found;
}

std::string hardware_of(const RunContext& context, const std::set<std::string>& devices) {
  std::string text;
  for (const Fact& fact : context.environment(devices)) {
    if (fact.is_hardware) text += fact.value + '\n';
  }
  return text;
}

bool same_hardware(const RunContext& base, const RunContext& newer,
                   const std::set<std::string>& devices) {
  return std::ranges::none_of(differences(base, newer, devices), &Difference::is_hardware);
}

}  // namespace kerngauge
