// What every format says about a comparison.
#pragma once

#include <array>

#include "analysis/gate/comparison.hpp"

namespace kerngauge {

/// A share as "5%" or "0.5%", or the word "nothing" for infinity.
std::string format_percent(double share);

/// The titles of `timing_cells`.
inline constexpr std::array timing_titles{"base",      "new",      "ratio", "interval",
                                          "could see", "evidence", "clock"};
std::vector<std::string> timing_cells(const CaseVerdict& verdict);
/// The case's name, and after it the metric unless that is the time.
std::string label_of(const CaseVerdict& verdict);
/// A function's cost on both sides and its growth as a share of the base: "120", "180", "+2.1%".
std::vector<std::string> growth_cells(const Growth& function, const CaseVerdict& verdict);
/// What a verdict's `functions` are measured in: a count's name, or "seconds".
std::string unit_of_functions(const CaseVerdict& verdict);
/// The case's detail and excuse.
std::string remark_on(const CaseVerdict& verdict);

/// The node's worst case, or what else is the matter with it.
std::string remark_on(const HostVerdict& host);
/// The remark on a node, and how it differs from most of its peers.
std::string remark_among_peers(const HostVerdict& host);
/// The ratio of the node's median case, such as "1.081", or empty if none was timed.
std::string typical_ratio(const HostVerdict& host);
/// A count such as "40 nodes: 39 pass, 1 regression". It holds none of the user's text.
std::string count_of_hosts(std::span<const HostVerdict> hosts, bool with_passes);
/// The verdict of a fleet's cases, whatever single nodes did.
std::string verdict_without_hosts(Comparison comparison);

/// The cases by verdict, and what could have been seen: "1 slower, 0 undecided; could see 5%".
std::string tally(const Comparison& comparison);
/// The verdict in a line, with none of the user's text:
/// "regression: 1 slower, 11 same, 0 undecided; could see 5%; geometric mean 1.012".
std::string headline(const Comparison& comparison);

/// What the gate could have seen, what is open, and what would settle it. No user text is in it.
std::vector<std::string> findings(const Comparison& comparison);
/// The findings that are about single nodes.
std::vector<std::string> findings_on(std::span<const HostVerdict> hosts);

/// The policy rule that would let a failing case or a suspect pass. Empty if none can.
std::string excusing_rule(const CaseVerdict& verdict, const Comparison& comparison);
/// Tells the user where to put the excusing rules. It holds none of the user's text.
std::string how_to_excuse(const Comparison& comparison);

}  // namespace kerngauge
