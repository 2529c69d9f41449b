#include "analysis/gate/fleet.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace kerngauge {
namespace {

constexpr double fleet_risk = 0.0125;  // The chance of blaming a sound node, by case or as a whole.
constexpr double risk_of_missing_a_node = 0.025;
constexpr std::size_t enough_peers = 8;  // For their spread to say more than a node's own rounds.
constexpr std::size_t enough_cases = 3;  // For their median to stand for a node.

/// How far one node's logarithm may lie from the others' by chance.
struct PeerSpread {
  PeerSpread(Samples values, std::size_t tests) {
    const auto count = static_cast<double>(values.size());
    const double deviation = robust_deviation(values) * std::sqrt(1 + (1.5 / count));
    const double freedom = 0.7 * (count - 1);  // The robust estimate is that much less sure.
    below = deviation * t_limit(freedom, fleet_risk / static_cast<double>(tests));
    above = deviation * t_limit(freedom, risk_of_missing_a_node);
  }

  [[nodiscard]] Judgement judge(double shift, const Criteria& criteria) const {
    return decide(Evidence::peers, shift, {shift - below, shift + above}, 0, criteria);
  }

  double below, above;
};

struct Node {
  std::string name;
  Comparison comparison;
  std::size_t cases_without_peers = 0;
};

/// For each case, its verdicts on the nodes that timed it.
using Columns = std::map<std::string, std::vector<CaseVerdict*>>;

Columns timed_columns(std::vector<Node>& nodes) {
  Columns columns;
  for (Node& node : nodes) {
    if (node.comparison.hardware_differs()) continue;
    for (CaseVerdict& each : node.comparison.cases) {
      if (each.timed()) columns[each.name].push_back(&each);
    }
  }
  return columns;
}

std::vector<double> shifts_of(const std::vector<CaseVerdict*>& column) {
  std::vector<double> shifts(column.size());
  std::ranges::transform(column, shifts.begin(),
                         [](const CaseVerdict* each) { return std::log(each->judgement.ratio); });
  return shifts;
}

/// One run cannot show how much a case drifts between runs, but the other nodes do.
void use_peers_drift(const std::vector<CaseVerdict*>& column, std::size_t tests, double threshold) {
  if (column.size() < enough_peers) return;
  const PeerSpread spread(shifts_of(column), tests);
  for (CaseVerdict* each : column) {
    const Judgement own = each->judgement;
    if (own.evidence < Evidence::ranks || own.evidence == Evidence::one_sample) continue;
    const double shift = std::log(own.ratio);
    Interval interval{shift - spread.below, shift + spread.above};
    if (own.evidence != Evidence::few_samples) {
      interval = {std::min(interval.low, std::log(own.interval.low)),
                  std::max(interval.high, std::log(own.interval.high))};
    }
    each->judgement = decide(Evidence::peers, shift, interval, 0, {.threshold = threshold});
  }
}

/// Applies the policy again, after judgements have changed.
void settle(Comparison& comparison) {
  for (CaseVerdict& each : std::exchange(comparison.cases, {})) {
    each.excused.clear();
    comparison.add(std::move(each));
  }
  comparison.put_worst_first();
}

/// The logarithms of the ratios of the cases with no policy rule. A rule alone judges the others.
std::vector<double> unruled_shifts(const Comparison& comparison) {
  std::vector<double> shifts;
  for (const CaseVerdict& each : comparison.cases) {
    if (each.timed() && comparison.options.policy.rule_for(each.name) == nullptr) {
      shifts.push_back(std::log(each.judgement.ratio));
    }
  }
  return shifts;
}

/// Whether most cases are much slower. A few nodes cannot show drift, so this is only a suspicion.
bool is_slower_throughout(Samples shifts, double threshold) {
  const auto slower =
      std::ranges::count_if(shifts, [&](double shift) { return shift > std::log1p(threshold); });
  return !shifts.empty() && 4 * slower >= 3 * std::ssize(shifts) &&
         median(shifts) > std::log1p(std::max(0.15, 2 * threshold));
}

/// A node that is a little slower in every case may be too noisy in each of them alone.
std::vector<HostVerdict> judge_nodes(std::vector<Node>& nodes, double threshold) {
  std::vector<double> typical;
  for (const Node& node : nodes) {
    const std::vector<double> shifts = unruled_shifts(node.comparison);
    if (shifts.size() >= enough_cases) typical.push_back(median(shifts));
  }
  std::optional<PeerSpread> spread;
  if (typical.size() >= enough_peers) spread.emplace(typical, typical.size());
  std::vector<HostVerdict> hosts;
  for (auto& [name, comparison, without_peers] : nodes) {
    HostVerdict host{.name = name,
                     .verdict = comparison.verdict(),
                     .status = comparison.status(),
                     .cases_without_peers = without_peers};
    const std::vector<double> shifts = unruled_shifts(comparison);
    if (spread && shifts.size() >= enough_cases) {
      host.typical = spread->judge(median(shifts), {.threshold = threshold});
    } else if (!shifts.empty()) {
      host.typical.ratio = std::exp(median(shifts));
    }
    if (host.typical.verdict == Verdict::slower && host.status != ExitStatus::failed &&
        !comparison.hardware_differs()) {
      host.verdict = "regression";
      host.status = ExitStatus::regression;
    }
    host.is_suspect = !spread &&
                      (host.status == ExitStatus::done || host.status == ExitStatus::failed) &&
                      is_slower_throughout(shifts, threshold);
    if (host.status == ExitStatus::done && without_peers > 0) host.verdict = "incomparable";
    if (host.status == ExitStatus::done && host.is_suspect) {
      host.verdict = "inconclusive";
      host.status = ExitStatus::no_verdict;
    }
    host.cases = std::move(comparison.cases);
    host.differences = std::move(comparison.differences);
    hosts.push_back(std::move(host));
  }
  return hosts;
}

void put_worst_first(std::vector<HostVerdict>& hosts) {
  std::ranges::stable_sort(hosts, {}, [](const HostVerdict& host) {
    return std::tuple(host.status != ExitStatus::failed, host.status == ExitStatus::done,
                      host.cases_without_peers == 0, -host.typical.ratio);
  });
}

/// The interval of the nodes' common shift: from a sign test or, with too few nodes, a t test.
std::optional<Interval> common_shift(Samples shifts, double level) {
  if (const auto by_signs = median_interval(shifts, level); by_signs || shifts.size() < 3)
    return by_signs;
  const auto count = static_cast<double>(shifts.size());
  const double margin = t_limit(count - 1, level) * standard_deviation(shifts) / std::sqrt(count);
  return Interval{mean(shifts) - margin, mean(shifts) + margin};
}

/// A case's verdict with each node as one pair. If that settles nothing, the median node decides.
CaseVerdict fleet_verdict(std::vector<CaseVerdict*> column, const Criteria& criteria) {
  std::ranges::sort(column, {}, [](const CaseVerdict* each) { return each->judgement.ratio; });
  CaseVerdict verdict = *column[(column.size() - 1) / 2];
  verdict.excused.clear();
  const std::vector<double> shifts = shifts_of(column);
  const auto strict = common_shift(shifts, fleet_risk / static_cast<double>(criteria.cases));
  const auto plain = common_shift(shifts, risk_of_missing_a_node);
  if (!strict || !plain) return verdict;
  const Judgement together =
      decide(Evidence::nodes, median(shifts), {strict->low, plain->high}, 0, criteria);
  if (together.verdict == Verdict::inconclusive && column.size() < enough_peers) return verdict;
  verdict.judgement = together;
  verdict.samples = column.size();
  if (together.verdict == Verdict::same) verdict.detail.clear();
  return verdict;
}

void add_fleet_cases(Comparison& whole, const Columns& columns, const std::vector<Node>& nodes) {
  std::set<std::string> names;
  for (const auto& [name, column] : columns) {
    whole.add(fleet_verdict(
        column, {.threshold = whole.options.threshold_for(name), .cases = columns.size()}));
    names.insert(name);
  }
  for (const Node& node : nodes) {
    for (const CaseVerdict& each : node.comparison.cases) {
      if (!each.timed() && names.insert(each.name).second) whole.add(each);
    }
  }
  whole.put_worst_first();
}

/// A node's hardware is its own matter. A version that only some nodes changed is a rollout that
/// is not finished.
void add_differences(Comparison& whole, const std::vector<Node>& nodes) {
  std::set<std::string> versions;
  for (const Node& node : nodes) {
    for (const Difference& each : node.comparison.differences) {
      if (each.is_hardware || each.field == "host_name" ||
          std::ranges::count(whole.differences, each) > 0)
        continue;
      whole.differences.push_back(each);
      if (each.is_software) versions.insert(each.field);
    }
  }
  for (const std::string& field : versions) {
    std::vector<std::string> unchanged;
    for (const auto& [name, comparison, without_peers] : nodes) {
      if (std::ranges::count(comparison.differences, field, &Difference::field) == 0)
        unchanged.push_back(name);
    }
    if (unchanged.empty()) continue;
    whole.warnings.push_back(fmt::format("{} is unchanged on {} of {} nodes: {}", field,
                                         unchanged.size(), nodes.size(),
                                         fmt::join(unchanged, ", ")));
  }
}

/// One case on one kind of hardware.
struct PeerGroup {
  std::vector<CaseInRun> cases;
  std::vector<Node*> nodes;
};

void judge_group(const PeerGroup& group, std::size_t tests, const GateOptions& options) {
  const std::size_t count = group.cases.size();
  if (count < fewest_alike) {
    for (Node* node : group.nodes) ++node->cases_without_peers;
    return;
  }
  const std::string& name = group.cases.front().result->name;
  const Criteria criteria{options.threshold_for(name), options.single_threshold, tests};
  std::vector<double> logs(count);
  std::ranges::transform(group.cases, logs.begin(),
                         [](const CaseInRun& each) { return std::log(each.result->centre()); });
  const double usual = median(logs);
  const PeerSpread spread(logs, tests);
  for (std::size_t i = 0; i < count; ++i) {
    CaseVerdict verdict{name, spread.judge(logs[i] - usual, criteria), std::exp(usual),
                        std::exp(logs[i]), group.cases[i].result->rounds.size()};
    if (count < enough_peers ||
        (verdict.samples == 1 && verdict.judgement.verdict == Verdict::slower)) {
      std::vector<CaseInRun> others = group.cases;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
      const Reference peers = reference_of(others);
      const NewRuns own(&group.cases[i].result, 1);
      verdict.judgement = judge_stored(peers, own, criteria);
      if (far_beyond(peers, own, criteria)) verdict.doubt = Doubt::suspect;
      verdict.base_value = verdict.new_value / verdict.judgement.ratio;
    }
    group.nodes[i]->comparison.add(std::move(verdict));
  }
}

/// Adds as missing the cases that most nodes have and this one lacks, as when it has lost a device.
/// `holders` counts each case's nodes.
void add_lacking_cases(Node& node, const RunResult& run,
                       const std::map<std::string, std::size_t>& holders, std::size_t nodes) {
  std::set<std::string> own;
  for (const CaseResult& each : run.cases) {
    if (each.status != Status::skipped) own.insert(each.name);
  }
  for (const auto& [name, count] : holders) {
    if (2 * count <= nodes || own.contains(name)) continue;
    node.comparison.add({.name = name,
                         .judgement = {.verdict = Verdict::missing},
                         .detail = "most other nodes have it"});
  }
}

/// A node that was set up anew may have gained or lost the domain in its name.
Fleet::const_iterator find_node(const std::string& name, const Fleet& fleet) {
  if (const auto same = fleet.find(name); same != fleet.end()) return same;
  if (const std::size_t dot = name.find('.'); dot != std::string::npos)
    return fleet.find(name.substr(0, dot));
  // '/' follows '.', so these are the names with a domain.
  const auto first = fleet.lower_bound(name + '.'), end = fleet.lower_bound(name + '/');
  return std::distance(first, end) == 1 ? first : fleet.end();
}

/// The node's runs in the other fleet, or null unless each of the two names leads to the other.
const std::vector<RunResult>* runs_of_twin(const std::string& name, const Fleet& own,
                                           const Fleet& other) {
  const auto twin = find_node(name, other);
  return twin != other.end() && find_node(twin->first, own) == own.find(name) ? &twin->second
                                                                              : nullptr;
}

}  // namespace

Fleet by_host(std::vector<RunResult> runs) {
  Fleet fleet;
  for (RunResult& run : runs) {
    const std::string host = run.context.host;
    if (host.empty()) throw UsageError(run.source + " has no host_name, which --by host needs");
    fleet[host].push_back(std::move(run));
  }
  if (const auto& [name, own] = *fleet.begin();
      fleet.size() == 1 && own.size() > 1 && name.substr(0, name.find('.')) == "localhost") {
    throw UsageError(
        fmt::format("all {} runs, such as {}, have the host_name '{}', so --by host cannot tell "
                    "their nodes apart; give each node a name of its own",
                    own.size(), own.front().source, name));
  }
  return fleet;
}

Comparison compare_fleets(const Fleet& base, const Fleet& newer, const GateOptions& options,
                          Scope scope) {
  Comparison whole(options, base.begin()->second.back());
  scope.nodes = base.size();
  if (const auto& [name, runs] = *newer.begin(); newer.size() == 1 && runs.size() > 1) {
    whole.warnings.push_back(fmt::format(
        "all {} new runs have the host_name '{}', so they count as one node", runs.size(), name));
  }
  std::vector<Node> nodes;
  for (const auto& [name, runs] : base) {
    if (const auto* now = runs_of_twin(name, base, newer)) {
      nodes.push_back({name, compare_runs({runs}, *now, options, scope)});
      for (const std::string& warning : nodes.back().comparison.warnings) {
        if (std::ranges::count(whole.warnings, warning) == 0) whole.warnings.push_back(warning);
      }
    } else {
      whole.hosts.push_back({name, "missing", ExitStatus::failed});
    }
  }
  for (const auto& [name, runs] : newer) {
    if (runs_of_twin(name, newer, base) == nullptr) whole.hosts.push_back({name, "new"});
  }
  add_differences(whole, nodes);
  const Columns columns = timed_columns(nodes);
  for (const auto& [name, column] : columns) {
    use_peers_drift(column, columns.size() * nodes.size(), whole.options.threshold_for(name));
  }
  add_fleet_cases(whole, columns, nodes);
  for (Node& node : nodes) settle(node.comparison);
  std::ranges::move(judge_nodes(nodes, options.threshold), std::back_inserter(whole.hosts));
  put_worst_first(whole.hosts);
  return whole;
}

std::vector<HostVerdict> compare_with_peers(const Fleet& fleet, const GateOptions& options) {
  std::vector<Node> nodes;
  nodes.reserve(fleet.size());
  std::map<std::pair<std::string, std::string>, PeerGroup> groups;
  std::map<std::string, std::size_t> holders;
  for (const auto& [name, runs] : fleet) {
    Node& node = nodes.emplace_back(Node{name, Comparison(options, runs.back())});
    node.comparison.options.allow_no_baseline = true;  // The node may have no peers.
    std::map<std::string, std::string> hardware;
    for (const CaseResult& each : runs.back().cases) {
      if (each.status == Status::skipped) continue;
      ++holders[each.name];
      if (each.failed()) {
        node.comparison.add(failed_verdict(each.name, each));
        continue;
      }
      if (!hardware.contains(each.id.device))
        hardware[each.id.device] = hardware_of(runs.back().context, {each.id.device});
      PeerGroup& group = groups[{each.name, hardware[each.id.device] + each.input_digest}];
      group.cases.push_back({&runs.back(), &each});
      group.nodes.push_back(&node);
    }
  }
  for (const auto& [key, group] : groups)
    judge_group(group, holders.size() * nodes.size(), options);
  for (Node& node : nodes) {
    add_lacking_cases(node, fleet.at(node.name).back(), holders, nodes.size());
    node.comparison.put_worst_first();
  }
  std::vector<HostVerdict> hosts = judge_nodes(nodes, options.threshold);
  std::vector<const RunContext*> contexts;
  for (const auto& [name, runs] : fleet) contexts.push_back(&runs.back().context);
  for (auto host = hosts.begin(); std::vector<Difference>& own : departures(contexts))
    host++->differences = std::move(own);
  put_worst_first(hosts);
  return hosts;
}

}  // namespace kerngauge
