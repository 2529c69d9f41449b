#include "analysis/gate/compare_runs.hpp"
#include "analysis/print/verdict_output.hpp"
#include "tests/fuzz/fuzz.hpp"

void kerngauge::fuzz(std::string_view bytes) {
  const auto run = [](const char* second, double seconds) {
    return RunResult{.context = Json::Object{{"commit", "3f2a91c0"}},
                     .cases = {{.name = "a/1", .full_name = "a/1", .rounds = {{1, seconds}}},
                               {.name = second, .full_name = second, .rounds = {{1, 1}}}}};
  };
  const RunResult base = run("nbody/old/cpu/threads:1/cold", 1),
                  newer = run("nbody/tiled/cpu/threads:1/cold", 9);
  verdict_text(compare_runs({{&base, 1}}, {&newer, 1},
                            {.detect = 0.2, .policy = Policy::read(as_file(bytes))}),
               false);
}
