#include "analysis/print/verdict_output.hpp"
#include "analysis/print/verdict_wording.hpp"
#include "analysis/report/views.hpp"
#include "support/json_fields.hpp"

namespace kerngauge {
namespace {

/// For each case's name, its samples in all runs, and its power in the newest.
Json measurements_of(const RunGroup& group) {
  struct Seen {
    std::vector<double> seconds;
    const CaseResult* newest = nullptr;
  };
  std::map<std::string, Seen> cases;
  for (const RunResult& run : group.runs) {
    for (const CaseResult& each : run.cases) {
      if (each.failed()) continue;
      Seen& seen = cases[each.name];
      std::ranges::copy(each.times(), std::back_inserter(seen.seconds));
      seen.newest = &each;
    }
  }
  Json::Array list;
  for (const auto& [name, seen] : cases) {
    list.emplace_back(Json::Object{{"name", name},
                                   {"seconds", rounded(median(seen.seconds))},
                                   {"samples", sample_list(seen.seconds)},
                                   {"watts", rounded(seen.newest->watts())},
                                   {"joules", rounded(seen.newest->joules())}});
  }
  return list;
}

Json judged(const Comparison& comparison) {
  Json document = verdict_document(comparison);
  document.set("headline", headline(comparison));
  document.set("findings", to_json(findings(comparison)));
  return document;
}

}  // namespace

Json compare_view(std::span<const RunGroup> environments, const GateOptions& gate) {
  const RunGroup& first = environments.front();
  const Base base{first.runs, first.ledger ? &*first.ledger : nullptr};
  Json::Array columns;
  for (const RunGroup& group : environments) {
    Json column = Json::Object{{"label", group.name},
                               {"moment", group.runs.back().moment},
                               {"measurements", measurements_of(group)}};
    if (!columns.empty()) column.set("comparison", judged(compare_runs(base, group.runs, gate)));
    columns.push_back(std::move(column));
  }
  return columns;
}

Json fleet_view(const Fleet* base, const Fleet& fleet, const GateOptions& gate) {
  Json view = Json::Object{{"against", base != nullptr ? "itself" : "peers"}};
  std::vector<HostVerdict> hosts;
  if (base != nullptr) {
    Comparison comparison = compare_fleets(*base, fleet, gate);
    Json document = judged(comparison);
    document.set("hosts", {});  // The hosts follow below, shortened.
    hosts = std::move(comparison.hosts);
    view.set("comparison", std::move(document));
  } else {
    hosts = compare_with_peers(fleet, gate);
  }
  view.set("findings", to_json(findings_on(hosts)));
  // A fleet may have a million verdicts, so all but each node's worst are only a few numbers.
  constexpr std::size_t most_cases_in_full = 20;
  std::map<std::string, std::size_t> numbers;
  Json::Array rows, names;
  for (HostVerdict& host : hosts) {
    const std::string remark = base != nullptr ? remark_on(host) : remark_among_peers(host);
    const bool is_slower = host.is_slower();
    Json::Array rest;
    for (const CaseVerdict& each :
         std::span(host.cases).subspan(std::min(host.cases.size(), most_cases_in_full))) {
      const auto [number, is_new] = numbers.try_emplace(each.name, names.size());
      if (is_new) names.emplace_back(each.name);
      rest.emplace_back(Json::Array{number->second, verdict_name(each.judgement.verdict),
                                    rounded(each.judgement.ratio)});
    }
    host.cases.resize(host.cases.size() - rest.size());
    Json& row = rows.emplace_back(host_json(host));
    row.set("detail", remark);
    row.set("slower", is_slower);
    row.set("withoutPeers", host.cases_without_peers > 0);
    row.set("rest", std::move(rest));
  }
  view.set("names", std::move(names));
  view.set("hosts", std::move(rows));
  return view;
}

}  // namespace kerngauge
