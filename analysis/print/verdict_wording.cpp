#include "analysis/print/verdict_wording.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "support/text.hpp"

namespace kerngauge {
namespace {

struct Advice {
  const char *basis, *remedy;
};

Advice advice_on(Evidence evidence) {
  constexpr const char* more_evidence =
      "more rounds or repetitions on both sides, several runs in the base, or 'kerngauge ab'";
  switch (evidence) {
    case Evidence::counts:
      return {"counts, which a busy machine does not move",
              "seeded input and threads that do not race, so that the count repeats"};
    case Evidence::pairs:
      return {"interleaved pairs", "a larger --budget, or a quieter machine"};
    case Evidence::nodes:
      return {"a test over the nodes, each paired with itself",
              "more nodes, or more rounds on each"};
    case Evidence::peers:
      return {"the spread between the nodes", "more rounds on each node"};
    case Evidence::history:
      return {"the spread between the base's runs", "'kerngauge ab', or a quieter machine"};
    case Evidence::ranks:
      return {"a rank test of the repetitions in one run", more_evidence};
    case Evidence::aggregates:
      return {"the median and deviation of one run, which allow no rank test", more_evidence};
    case Evidence::few_samples:
      return {"repetitions too few for a rank test, so only a gross change counts", more_evidence};
    default:
      return {"one sample on each side, so only a change beyond --single-threshold is proved",
              "more rounds or repetitions, or a lower --single-threshold on a quiet machine"};
  }
}

std::vector<double> visible_in(const std::vector<CaseVerdict>& cases) {
  std::vector<double> visible;
  for (const CaseVerdict& each : cases) {
    if (each.timed()) visible.push_back(each.judgement.visible);
  }
  return visible;
}

std::string sensitivity(std::vector<double> visible, const char* where, const char* unit) {
  if (visible.empty())
    return "No case was timed on both sides, so no slowdown could have been seen.";
  std::ranges::sort(visible);
  const std::string typical = format_percent(visible[visible.size() / 2]);
  const std::string worst = format_percent(visible.back());
  return fmt::format("The smallest slowdown that could have been seen{}: {}.", where,
                     typical == worst ? worst
                                      : fmt::format("{} in the typical {}, {} in the noisiest",
                                                    typical, unit, worst));
}

std::size_t count_of_suspects(const Comparison& comparison) {
  return static_cast<std::size_t>(std::ranges::count_if(
      comparison.cases,
      [](const CaseVerdict& each) { return each.is_suspect() && each.excused.empty(); }));
}

/// A count such as "11 same, 1 slower but excused, 2 undecided (1 suspect)".
std::string count_of_cases(const Comparison& comparison) {
  std::map<std::pair<Verdict, bool>, int> counts;
  for (const CaseVerdict& each : comparison.cases) {
    if (each.judgement.verdict != Verdict::inconclusive)
      ++counts[{each.judgement.verdict, !each.excused.empty()}];
  }
  std::string text = comparison.cases.empty() ? "nothing was compared, " : "";
  for (const auto& [kind, count] : counts) {
    text += fmt::format("{} {}{}, ", count, verdict_name(kind.first),
                        kind.second ? " but excused" : "");
  }
  const std::size_t suspects = count_of_suspects(comparison);
  return fmt::format("{}{} undecided{}", text, comparison.count(Verdict::inconclusive),
                     suspects > 0 ? fmt::format(" ({})", counted(suspects, "suspect")) : "");
}

/// The smallest slowdowns that the cases could have shown: "5%", "5% to 12%" or "nothing".
std::string range_of_visible(const Comparison& comparison) {
  const std::vector<double> visible = visible_in(comparison.cases);
  if (visible.empty()) return "nothing";
  const auto [least, most] = std::ranges::minmax(visible);
  if (!std::isfinite(least)) return "nothing";
  const std::string best = format_percent(least), worst = format_percent(most);
  if (!std::isfinite(most)) return best + " at best, and nothing in some cases";
  return best == worst ? best : fmt::format("{} to {}", best, worst);
}

}  // namespace

std::string format_percent(double share) {
  if (!std::isfinite(share)) return "nothing";
  return fmt::format("{:g}%", share < 0.1 ? std::round(share * 1e3) / 10 : std::round(share * 100));
}

std::vector<std::string> timing_cells(const CaseVerdict& verdict) {
  const Judgement& judged = verdict.judgement;
  const auto [low, high] = judged.interval;
  std::string evidence = evidence_name(judged.evidence);
  if (judged.evidence == Evidence::pairs) evidence = counted(verdict.samples, "pair");
  if (judged.evidence == Evidence::nodes) evidence = counted(verdict.samples, "node");
  if (judged.evidence == Evidence::counts) evidence = counted(verdict.samples, "count");
  return {verdict.metric.format(verdict.base_value),
          verdict.metric.format(verdict.new_value),
          fmt::format("{:.3f}", judged.ratio),
          std::isfinite(high) ? fmt::format("{:.3f} to {:.3f}", low, high) : "unbounded",
          format_percent(judged.visible),
          evidence,
          verdict.clock};
}

std::string label_of(const CaseVerdict& verdict) {
  return verdict.metric.is_time() ? verdict.name
                                  : fmt::format("{} ({})", verdict.name, verdict.metric.name);
}

std::string unit_of_functions(const CaseVerdict& verdict) {
  return verdict.metric.is_count() ? verdict.metric.name : "seconds";
}

std::vector<std::string> growth_cells(const Growth& function, const CaseVerdict& verdict) {
  const Metric unit = verdict.metric.is_count() ? verdict.metric : Metric();
  const bool has_share = unit.is_count() ? verdict.base_value > 0 : verdict.metric.is_in_seconds();
  const double growth = function.newer - function.base;
  return {unit.format(function.base), unit.format(function.newer),
          '+' + (has_share ? format_percent(growth / verdict.base_value) : unit.format(growth))};
}

std::string remark_on(const CaseVerdict& verdict) {
  std::vector<std::string> parts;
  if (verdict.is_suspect()) parts.emplace_back("suspect");
  if (!verdict.detail.empty()) parts.push_back(verdict.detail);
  if (!verdict.excused.empty()) parts.push_back("excused: " + verdict.excused);
  if (verdict.undetected && !verdict.fails()) parts.emplace_back("--detect is not met");
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::string remark_on(const HostVerdict& host) {
  if (host.verdict == "missing") return "the new side has no run of it";
  if (host.verdict == "new") return "the base has no run of it";
  if (const auto other = std::ranges::find_if(host.differences, &Difference::is_hardware);
      host.verdict == "incomparable" && other != host.differences.end()) {
    return fmt::format("{} differs: {} -> {}; --across compares all the same", other->field,
                       other->base, other->newer);
  }
  if (host.verdict == "incomparable" && host.cases_without_peers > 0) return "";
  if (host.is_suspect && host.status != ExitStatus::failed)
    return "suspect: it is slower in most cases, but its runs are too short to prove that";
  if (const auto open = std::ranges::find_if(host.cases, &CaseVerdict::withholds_pass);
      host.status == ExitStatus::no_verdict && open != host.cases.end()) {
    return fmt::format("{}: {}", open->name, remark_on(*open));
  }
  if (host.verdict == "inconclusive") return "its runs are too short or too noisy to tell";
  const auto failing =
      static_cast<std::size_t>(std::ranges::count_if(host.cases, &CaseVerdict::fails));
  if (failing == 0) return host.status == ExitStatus::regression ? "slower in most cases" : "";
  const CaseVerdict& worst = host.cases.front();
  const std::string remark = remark_on(worst);
  return fmt::format("failing: {} of {}; the worst is {}{}{}", failing,
                     counted(host.cases.size(), "case"), worst.name,
                     worst.timed() ? fmt::format(" at {:.3f}", worst.judgement.ratio) : "",
                     remark.empty() ? "" : ": " + remark);
}

std::string remark_among_peers(const HostVerdict& host) {
  std::vector<std::string> parts{remark_on(host)};
  if (const std::size_t lonely = host.cases_without_peers; lonely > 0) {
    parts.push_back(fmt::format("no peers with this hardware and input for {}: that takes {} nodes",
                                counted(lonely, "case"), fewest_alike));
  }
  for (const Difference& each : host.differences) {
    parts.push_back(
        fmt::format("its {} is {}, and that of most peers {}", each.field, each.newer, each.base));
  }
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::string typical_ratio(const HostVerdict& host) {
  return host.typical.ratio > 0 ? fmt::format("{:.3f}", host.typical.ratio) : "";
}

std::string count_of_hosts(std::span<const HostVerdict> hosts, bool with_passes) {
  std::map<std::string, int> counts;
  for (const HostVerdict& host : hosts) ++counts[host.verdict];
  if (!with_passes) counts.erase("pass");
  if (counts.empty()) return counted(hosts.size(), "node");
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts) parts.push_back(fmt::format("{} {}", count, verdict));
  return fmt::format("{}: {}", counted(hosts.size(), "node"), fmt::join(parts, ", "));
}

std::string verdict_without_hosts(Comparison comparison) {
  comparison.hosts.clear();
  return comparison.verdict();
}

std::string tally(const Comparison& comparison) {
  return fmt::format("{}; could see {}", count_of_cases(comparison), range_of_visible(comparison));
}

std::string headline(const Comparison& comparison) {
  const double geomean = comparison.geomean();
  std::string start = comparison.verdict();
  if (!comparison.hosts.empty())
    start += fmt::format(". {}. The fleet as a whole",
                         count_of_hosts(comparison.hosts, comparison.status() == ExitStatus::done));
  return fmt::format("{}: {}{}", start, tally(comparison),
                     std::isnan(geomean) ? "" : fmt::format("; geometric mean {:.3f}", geomean));
}

std::vector<std::string> findings_on(std::span<const HostVerdict> hosts) {
  std::vector<double> visible;
  for (const HostVerdict& host : hosts) {
    std::vector<double> own = visible_in(host.cases);
    if (own.empty()) continue;
    const bool judged_as_a_whole = host.typical.evidence != Evidence::none;
    visible.push_back(judged_as_a_whole ? std::min(median(own), host.typical.visible)
                                        : median(own));
  }
  if (visible.empty()) return {};
  std::vector lines{sensitivity(visible, " in a single node", "node")};
  if (const auto open = std::ranges::count(hosts, "inconclusive", &HostVerdict::verdict);
      open > 0) {
    lines.push_back(fmt::format("To settle {}: more cases, and --rounds 10 or more.",
                                counted(static_cast<std::size_t>(open), "inconclusive node")));
  }
  return lines;
}

std::vector<std::string> findings(const Comparison& comparison) {
  std::map<Evidence, std::size_t> judged;
  std::map<std::string, std::size_t> open;  // By remedy.
  for (const CaseVerdict& each : comparison.cases) {
    if (!each.timed()) continue;
    ++judged[each.judgement.evidence];
    const bool is_blind = each.metric.is_count() && each.doubt == Doubt::unmeasured;
    if (each.judgement.verdict == Verdict::inconclusive && !is_blind)
      ++open[advice_on(each.judgement.evidence).remedy];
  }
  std::vector<std::string> lines;
  lines.reserve(judged.size());
  for (const auto& [evidence, count] : judged) {
    lines.push_back(
        fmt::format("Evidence for {}: {}.", counted(count, "case"), advice_on(evidence).basis));
  }
  lines.push_back(sensitivity(visible_in(comparison.cases),
                              comparison.hosts.empty() ? "" : " in the whole fleet", "case"));
  if (!comparison.hosts.empty() && comparison.status() != ExitStatus::done)
    lines.push_back(count_of_hosts(comparison.hosts, true) + '.');
  std::ranges::move(findings_on(comparison.hosts), std::back_inserter(lines));
  for (const auto& [remedy, count] : open) {
    lines.push_back(fmt::format("To settle {}: {}.", counted(count, "inconclusive case"), remedy));
  }
  if (const std::size_t suspects = count_of_suspects(comparison); suspects > 0) {
    lines.push_back(fmt::format(
        "{} measured far more than the base has shown, so there is no pass without more evidence.",
        counted(suspects, "suspect")));
  }
  if (const auto unmeasured = std::ranges::count_if(comparison.cases,
                                                    [](const CaseVerdict& each) {
                                                      return each.doubt == Doubt::unmeasured &&
                                                             each.withholds_pass();
                                                    });
      unmeasured > 0) {
    lines.push_back(
        fmt::format("{} could not be measured undisturbed on both sides, so there is no pass.",
                    counted(static_cast<std::size_t>(unmeasured), "case")));
  }
  if (const auto unmet = std::ranges::count_if(comparison.cases, &CaseVerdict::undetected);
      unmet > 0) {
    lines.push_back(fmt::format("A slowdown of {} (--detect) was not excluded for {}.",
                                format_percent(comparison.options.detect.value_or(0)),
                                counted(static_cast<std::size_t>(unmet), "case")));
  } else if (comparison.options.detect && comparison.status() == ExitStatus::done) {
    lines.push_back(
        fmt::format("A slowdown of {} (--detect) was excluded for every case that both sides timed "
                    "and the policy does not excuse.",
                    format_percent(*comparison.options.detect)));
  }
  if (comparison.hardware_differs()) {
    const bool by_counts = std::ranges::any_of(comparison.differences, [](const Difference& each) {
      return each.is_hardware && each.moves_counts;
    });
    lines.push_back(fmt::format(
        "{}, so there is no verdict. --across compares all the same.",
        by_counts ? "The processor's features or the C library differ" : "The hardware differs"));
  }
  if (comparison.hosts.empty() && !comparison.rollout &&
      std::ranges::any_of(comparison.cases, [](const CaseVerdict& each) {
        return each.looks_slower() && each.functions.empty() &&
               each.judgement.evidence > Evidence::pairs;
      })) {
    lines.emplace_back(
        "To name the functions that grew, use 'gate' or 'ab', or make both runs with 'run "
        "--functions'.");
  }
  if (const std::string cause = comparison.no_verdict(); !cause.empty())
    lines.push_back("No verdict: " + cause + '.');
  return lines;
}

std::string excusing_rule(const CaseVerdict& verdict, const Comparison& comparison) {
  const Judgement& judged = verdict.judgement;
  const bool is_open_suspect = verdict.is_suspect() && verdict.excused.empty();
  if ((!verdict.fails() && !is_open_suspect) || judged.verdict == Verdict::error) return "";
  if (verdict.timed() && comparison.hardware_differs()) return "";
  if (comparison.rollout) return "";  // Nobody intends a driver to be slower, or a device to go.
  Json rule = Json::Object{{"match", '^' + literal_pattern(verdict.name) + '$'}};
  const bool is_of_one_metric = verdict.timed() || verdict.detail == lacks_metric;
  if (!is_of_one_metric && verdict.metric != comparison.options.metrics.front()) return "";
  if (is_of_one_metric && !comparison.judges_only_time()) rule.set("metric", verdict.metric.name);
  if (judged.verdict == Verdict::missing) {
    rule.set("removed", true);
  } else if (verdict.metric.is_count()) {
    rule.set("accept", fmt::format("{:.0f}%", std::ceil((100 * (judged.interval.high - 1)) + 0.1)));
    rule.set("base", comparison.base_identity.for_rule());
  } else {
    // The accepted ratio leaves room for the next run's noise.
    const double ratio = std::clamp(judged.interval.high, judged.ratio * 1.03, judged.ratio * 1.25);
    rule.set("accept", fmt::format("{:.0f}%", 5 * std::ceil(20 * (ratio - 1))));
    rule.set("base", comparison.base_identity.for_rule());
  }
  rule.set("reason", "...");
  return rule.compact();
}

std::string how_to_excuse(const Comparison& comparison) {
  std::string text =
      comparison.options.policy.source().empty()
          ? R"(If this is intended, give --policy a file that holds {"version": 1, "rules": [...]} with these rules)"
          : "If this is intended, add these rules at the end of the policy file";
  if (comparison.count(Verdict::missing) > 0) {
    text +=
        R"( (for a case with a new name, write "rename": "NEW NAME" in place of "removed": true))";
  }
  return text + ':';
}

}  // namespace kerngauge
