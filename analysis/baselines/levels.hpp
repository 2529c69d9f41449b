// How a case's accepted level and its runs change with each save. docs/baselines.md has the rules.
#pragma once

#include <set>

#include "analysis/gate/history.hpp"

namespace kerngauge {

/// The history's own entry, or the one that it would have, had its runs been saved one by one.
LedgerEntry entry_for(const History& history);

/// Takes a case's first counts, and later ones only where they are clearly lower.
void accept_counts(Counts& accepted, const Counts& newer);

/// The first runs after a reset make the level, and no later one raises it.
void add_to_level(LedgerEntry& entry, double seconds, RunNumber number);

/// The entry that starts anew at a faster level, if the newest runs confirm one.
std::optional<LedgerEntry> faster_level(const History& history, double threshold);

/// The runs that hold one of the last `keep` saves of some case.
std::set<const RunResult*> runs_in_use(std::span<const History> histories, RunNumber newest,
                                       std::size_t keep);

}  // namespace kerngauge
