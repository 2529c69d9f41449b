#include "analysis/compare_runs.hpp"
#include "analysis/verdict_output.hpp"
#include "tests/fuzz/fuzz.hpp"

void kerngauge::fuzz(std::string_view bytes) {
  const auto run = [](const char* second, double seconds) {
    return StoredRun{.context = Json::Object{{"commit", "3f2a91c0"}},
                     .cases = {{.full_name = "a/1", .name = "a/1", .seconds = {seconds}},
                               {.full_name = second, .name = second, .seconds = {1}}}};
  };
  const StoredRun base = run("nbody/old/cpu/threads:1/cold", 1),
                  fresh = run("nbody/tiled/cpu/threads:1/cold", 9);
  verdict_text(compare_runs({&base, 1}, {&fresh, 1},
                            {.detect = 0.2, .policy = Policy::read(as_file(bytes))}),
               false);
}
