#include "analysis/gate/policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "support/files.hpp"
#include "support/json_file.hpp"
#include "support/text.hpp"

namespace kerngauge {
namespace {

constexpr double policy_format_version = 1;

template <class T>
const T& typed(const std::string& key, const Json& value, const char* expected) {
  const T* held = value.get_if<T>();
  if (held == nullptr) {
    throw UsageError(fmt::format("\"{}\" must be {}, not {}", key, expected, value.compact()));
  }
  return *held;
}

void set_field(Rule& rule, const std::string& key, const Json& value) {
  const auto text = [&] { return typed<std::string>(key, value, "text in quotes"); };
  const auto percent = [&] {
    return parse_percent('"' + key + '"', value.get_or(value.compact()));
  };
  if (key == "match") {
    rule.match = text();
    rule.matches = Pattern(rule.match);
  } else if (key == "threshold" || key == "accept") {
    (key == "accept" ? rule.accept : rule.threshold) = percent();
  } else if (key == "advisory") {
    rule.advisory = typed<bool>(key, value, "true or false");
  } else if (key == "removed") {
    rule.removed = typed<bool>(key, value, "true or false");
  } else if (key == "base") {
    rule.base = lower_case(text());
  } else if (key == "metric") {
    rule.metric = text();
  } else if (key == "reason") {
    rule.reason = text();
  } else if (key == "rename") {
    rule.rename = text();
  } else {
    throw UsageError(fmt::format(
        "unknown key \"{}\"; the keys are match, metric, threshold, advisory, accept, base, "
        "rename, removed and reason",
        key));
  }
}

void require_no_key_twice(const Json& object) {
  std::set<std::string_view> keys;
  for (const auto& [key, value] : object.members()) {
    if (!keys.insert(key).second) throw UsageError(fmt::format("\"{}\" stands twice", key));
  }
}

Rule read_rule(const Json& json) {
  require_no_key_twice(json);
  Rule rule;
  for (const auto& [key, value] : json.members()) set_field(rule, key, value);
  if (json["match"].is_null()) throw UsageError("it needs a \"match\"");
  if (rule.rename && !rule.metric.empty()) throw UsageError(R"(a "rename" is for every "metric")");
  if (!json["base"].is_null() && (!rule.accept || !Pattern("^(xxh3:)?[0-9a-f]{4,}$")(rule.base))) {
    throw UsageError(
        R"("base" goes with "accept", and is 4 or more digits of a commit, or the digest that a failure printed)");
  }
  return rule;
}

}  // namespace

Policy Policy::read(const std::filesystem::path& path) {
  const Json document = parse_json_file(read_file(path), path, false).value;
  Policy policy;
  policy.source_ = path;
  std::string place = path;
  try {
    require_no_key_twice(document);
    if (document["version"] != Json(policy_format_version)) {
      throw UsageError(fmt::format("\"version\" is {}, and this kerngauge reads the number 1",
                                   document["version"].compact()));
    }
    for (const Json& rule : typed<Json::Array>("rules", document["rules"], "a list")) {
      if (policy.rules_.size() == most_rules)
        throw UsageError(fmt::format("more rules follow, and the limit is {}", most_rules));
      place = fmt::format("{}, rule {}", path.string(), policy.rules_.size() + 1);
      policy.rules_.push_back(read_rule(rule));
    }
  } catch (const UsageError& fault) {
    throw UsageError(fmt::format("{}: {}", place, fault.what()));
  }
  return policy;
}

std::string BaseIdentity::for_rule() const {
  const std::size_t digits = std::min(
      {commit.find_first_not_of("0123456789abcdefABCDEF"), commit.size(), std::size_t{12}});
  return digits >= 4 ? commit.substr(0, digits) : digest;
}

Policy Policy::for_base(const BaseIdentity& base, std::vector<std::string>& warnings) const {
  Policy current = *this;
  current.rules_.clear();
  for (const Rule& rule : rules_) {
    const std::string name = fmt::format("the rule that accepts '{}'", rule.match);
    const bool by_digest = rule.base.starts_with("xxh3:");
    const std::string& commit = by_digest ? base.digest : base.commit;
    if (rule.accept && (rule.base.empty() || commit.empty())) {
      warnings.push_back(fmt::format(
          "{} cannot lapse, since {} names no commit; remove it once the change is in the base",
          name, commit.empty() ? "the base" : "it"));
    } else if (rule.accept && !lower_case(commit).starts_with(rule.base) &&
               !rule.base.starts_with(lower_case(commit))) {
      warnings.push_back(fmt::format("{} has lapsed: it is for the base {}, not {}", name,
                                     rule.base, by_digest ? commit : commit.substr(0, 12)));
      continue;
    }
    current.rules_.push_back(rule);
  }
  return current;
}

Policy Policy::only_renames() const {
  Policy renames;
  for (const Rule& rule : rules_) {
    if (rule.rename)
      renames.rules_.push_back(
          {.match = rule.match, .matches = rule.matches, .rename = rule.rename});
  }
  return renames;
}

void Policy::warn_of_unused_rules(std::span<const std::string> names,
                                  std::vector<std::string>& warnings) const {
  for (const Rule& rule : rules_) {
    if (std::ranges::none_of(names, rule.matches)) {
      warnings.push_back(
          fmt::format("the rule for '{}' in {} matches no case here", rule.match, source_));
    }
  }
}

const Rule* Policy::last_matching(const std::string& name, const std::string& metric,
                                  bool (*is_of_kind)(const Rule&)) const {
  const auto found = std::ranges::find_if(rules_.rbegin(), rules_.rend(), [&](const Rule& rule) {
    return is_of_kind(rule) && (rule.metric.empty() || rule.metric == metric) && rule.matches(name);
  });
  return found != rules_.rend() ? &*found : nullptr;
}

const Rule* Policy::rule_for(const std::string& name, const std::string& metric) const {
  return last_matching(name, metric, [](const Rule& rule) {
    return rule.threshold || rule.accept || rule.advisory || (!rule.rename && !rule.removed);
  });
}

const Rule* Policy::removal_of(const std::string& name, const std::string& metric) const {
  const Rule* rule =
      last_matching(name, metric, [](const Rule& each) { return each.removed.has_value(); });
  return rule != nullptr && rule->removed.value_or(false) ? rule : nullptr;
}

std::string Policy::renamed(const std::string& name) const {
  const Rule* rule =
      last_matching(name, "", [](const Rule& each) { return each.rename.has_value(); });
  return rule != nullptr ? rule->matches.replace(name, rule->rename.value_or("")) : name;
}

double parse_percent(const std::string& what, const std::string& text) {
  double percent = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, percent);
  const std::string_view unit(stop, end);
  // A bare 0.05 could mean 5% or 0.05%, so the sign is required.
  if (error != std::errc{} || (unit != "%" && unit != " %") || !std::isfinite(percent) ||
      percent < 0) {
    throw UsageError(fmt::format("{} must be a percentage such as 5%, not '{}'", what, text));
  }
  return percent / 100;
}

}  // namespace kerngauge
