// The tables of another program's run, and of counts. summary.hpp declares them.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/print/summary.hpp"
#include "support/statistics.hpp"
#include "support/table.hpp"

namespace kerngauge {

std::string program_table(std::span<const CaseResult> results, bool colour) {
  Table table(
      {{"case"}, {"time", Align::right}, {"spread", Align::right}, {"CPU time", Align::right}});
  for (const CaseResult& each : results) {
    if (each.failed()) {
      table.add({each.name, each.failure()},
                each.status == Status::skipped ? Tone::warning : Tone::bad);
    } else {
      table.add({each.name, format_seconds(each.centre()), spread_cell(each.times()),
                 format_seconds(each.centre(&Round::cpu_seconds))});
    }
  }
  return table.render(colour);
}

std::string count_table(std::span<const CaseResult> results, bool colour) {
  Table table({{"case"}, {"instructions", Align::right}, {"allocations", Align::right}, {}});
  for (const CaseResult& each : results) {
    const Counts& counts = each.counts;
    if (each.status == Status::unavailable) continue;
    if (each.failed() || counts.iterations == 0) {
      std::string cause = each.failed() ? each.failure() : counts.fault + counts.blind;
      const bool is_fine = cause.empty() || each.status == Status::skipped;
      if (cause.empty()) cause = "only steady cases on the processor are counted";
      table.add({each.name, cause}, is_fine ? Tone::plain : Tone::bad);
      continue;
    }
    std::vector<std::string> cells{each.name};
    double spread = 0;
    for (const char* name : count_names) {
      cells.push_back(Metric{name}.format(median(counts.samples.at(name))));
      spread = std::max(spread, counts.spread(name));
    }
    cells.push_back(counts.blind.empty() && spread > 0 ? does_not_repeat(spread) : counts.blind);
    table.add(std::move(cells), counts.blind.empty() ? Tone::plain : Tone::bad);
  }
  return table.render(colour);
}

}  // namespace kerngauge
