// A compressed table with a row for each run, and after the date a column for each case. A cell is
// empty where the run lacks the case.
#pragma once

#include "analysis/results/result.hpp"
#include "tests/helpers/program.hpp"

namespace kerngauge::test {

inline std::vector<RunResult> read_history(const fs::path& file) {
  std::vector<RunResult> runs;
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
    RunResult& run = runs.emplace_back();
    for (std::size_t i = 1; i < names.size(); ++i) {
      if (cells.at(i).empty() || cells[i] == "\r") continue;
      run.cases.push_back(
          {.name = names[i], .full_name = names[i], .rounds = {{1, std::stod(cells[i])}}});
    }
  }
  return runs;
}

}  // namespace kerngauge::test
