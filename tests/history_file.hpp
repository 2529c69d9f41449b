// A compressed table with a row for each run, and after the date a column for each case.
#pragma once

#include "analysis/stored_run.hpp"
#include "tests/support.hpp"

namespace kerngauge::test {

inline std::vector<StoredRun> read_history(const fs::path& file) {
  std::vector<StoredRun> runs;
  Words names;
  for (const std::string& line : execute("gzip -dc " + file.string()).lines()) {
    Words cells(1);
    bool quoted = false;
    for (const char c : line) {
      quoted = quoted != (c == '"');
      if (c == ',' && !quoted) {
        cells.emplace_back();
      } else {
        cells.back() += c;
      }
    }
    if (names.empty()) {
      names = cells;
      continue;
    }
    StoredRun& run = runs.emplace_back();
    for (std::size_t i = 1; i < names.size(); ++i)
      run.cases.push_back({.name = names[i], .seconds = {std::stod(cells.at(i))}});
  }
  return runs;
}

}  // namespace kerngauge::test
