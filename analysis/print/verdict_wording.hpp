// What every format says about a comparison.
#pragma once

#include <array>

#include "analysis/gate/comparison.hpp"

namespace kerngauge {

/// "5%", "0.5%", or "nothing" for infinity.
std::string format_percent(double share);

/// The titles of `timing_cells`.
inline constexpr std::array timing_titles{"base",      "new",      "ratio", "interval",
                                          "could see", "evidence", "clock"};
std::vector<std::string> timing_cells(const CaseVerdict& verdict);
/// The case's detail and excuse.
std::string remark_on(const CaseVerdict& verdict);

/// Its worst case, or what else is the matter with a node.
std::string remark_on(const HostVerdict& host);
/// The same, and what it has that most of its peers have not.
std::string remark_among_peers(const HostVerdict& host);
/// "1.081", or nothing.
std::string typical_ratio(const HostVerdict& host);
/// "40 nodes: 39 pass, 1 regression". It holds none of the user's text.
std::string count_of_hosts(std::span<const HostVerdict> hosts, bool with_passes);
/// The verdict of a fleet's cases, whatever single nodes did.
std::string verdict_without_hosts(Comparison comparison);

/// "regression: 1 slower, 11 same, 0 undecided; could see 5%; geometric mean 1.012". It holds none
/// of the user's text.
std::string headline(const Comparison& comparison);

/// What it could have seen, what is open, and what would settle that. None holds the user's text.
std::vector<std::string> findings(const Comparison& comparison);
/// The part of those that is about single nodes.
std::vector<std::string> findings_on(std::span<const HostVerdict> hosts);

/// The policy rule that would let a failing case or a suspect pass. Empty if none can.
std::string excusing_rule(const CaseVerdict& verdict, const Comparison& comparison);
/// What to do with those rules. It holds none of the user's text.
std::string how_to_excuse(const Comparison& comparison);

}  // namespace kerngauge
