// What a testbed has decided about each of its cases. docs/results.md describes the file.
#pragma once

#include <filesystem>

#include "analysis/gate/case_index.hpp"

namespace kerngauge {

inline constexpr const char* ledger_file = "cases.jsonl";

/// How many runs after a reset make a case's accepted level.
inline constexpr std::size_t runs_of_a_level = 5;

/// Runs are known by the numbers of their files. A file that kerngauge did not name has 0.
using RunNumber = unsigned long;

/// The run's number in a file's name: 7 of "0007-2026-01-31.json".
RunNumber number_of(const std::filesystem::path& file);

struct LedgerEntry {
  CaseName name;
  bool dropped = false;              ///< The case is then not expected, but still judged.
  RunNumber since = 0;               ///< Earlier runs no longer count.
  std::vector<double> accepted;      ///< In seconds. Their median is the accepted level.
  std::optional<RunNumber> settled;  ///< The run that completed the level, once one has.
  std::vector<RunNumber> noise;      ///< The runs that were slower, and kept with --noise.
  Counts counts;                     ///< The accepted ones, if the case has any.
};

using Ledger = std::vector<LedgerEntry>;

/// The testbed's ledger; none for a file, a plain folder or format 1. A fault is a UsageError.
std::optional<Ledger> read_ledger(const std::filesystem::path& testbed);
void write_ledger(const std::filesystem::path& testbed, const Ledger& ledger);

}  // namespace kerngauge
