// A result file, through everything that is made from one.
#include "analysis/gate/compare_runs.hpp"
#include "analysis/print/verdict_output.hpp"
#include "analysis/report/report.hpp"
#include "analysis/results/export.hpp"
#include "analysis/results/merge.hpp"
#include "analysis/results/reader.hpp"
#include "analysis/results/writer.hpp"
#include "support/json_file.hpp"
#include "support/text.hpp"
#include "tests/fuzz/fuzz.hpp"

void kerngauge::fuzz(std::string_view bytes) {
  const RunResult run = parse_run(std::string(bytes), "input");
  RunResult slower = run;
  for (CaseResult& each : slower.cases) {
    for (Round& round : each.rounds) round.seconds *= 1.5;
  }
  const std::vector history{run, slower, run};
  for (const std::size_t runs : {1U, 3U}) {
    const Comparison comparison = compare_runs({std::span(history).first(runs)}, {&slower, 1}, {});
    for (const std::string& text : {verdict_text(comparison, true), verdict_markdown(comparison),
                                    verdict_junit(comparison), export_csv(history)}) {
      if (!is_utf8(text)) throw std::logic_error("an output is not UTF-8");
    }
  }
  parse_run(baseline_file_text(run), "baseline");
  report_page({{"folder", history}}, {});
  std::vector<std::string> warnings;
  export_bencher({&run, 1}, warnings);
  merge_shards({parse_run(std::string(bytes), "input")});
}
