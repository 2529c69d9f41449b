// Many machines that ran the same cases. docs/cluster.md gives the rules.
#pragma once

#include <map>

#include "analysis/gate/compare_runs.hpp"

namespace kerngauge {

/// Each host's runs, oldest first.
using Fleet = std::map<std::string, std::vector<RunResult>>;

/// Groups runs, given oldest first, by host. A run with no host name is a UsageError.
Fleet by_host(std::vector<RunResult> runs);

/// Pairs each node with itself, so that how nodes differ from each other does not matter.
Comparison compare_fleets(const Fleet& base, const Fleet& newer, const GateOptions& options,
                          Scope scope = {});

/// Judges each node's newest run against those of the nodes that have the same hardware.
std::vector<HostVerdict> compare_with_peers(const Fleet& fleet, const GateOptions& options);

}  // namespace kerngauge
