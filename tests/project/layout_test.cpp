// Includes run one way, from each layer to those below it. docs/architecture.md has the picture.
#include <set>

#include "support/pattern.hpp"
#include "support/text.hpp"
#include "tests/helpers/program.hpp"

namespace kerngauge::test {
namespace {

Words includes_of(const fs::path& file) {
  constexpr std::string_view start = "#include \"";
  Words headers;
  for (const std::string& line : tokens(read_file(file), "\n")) {
    // Those with no folder are made by the build.
    if (line.starts_with(start) && line.find('/') != std::string::npos)
      headers.push_back(split(line, '"').at(1));
  }
  return headers;
}

std::set<std::string> installed_headers() {
  const std::string list = read_file("cmake/install.cmake");
  const std::size_t start = list.find("foreach(header ");
  const Words names = tokens(list.substr(start, list.find(')', start) - start), " \n");
  std::set<std::string> headers;
  for (const std::string& name : std::span(names).subspan(1)) headers.insert(name + ".hpp");
  return headers;
}

TEST(Layout, IncludesRunOneWay) {
  const std::string contract = R"(fixtures/\w+\.hpp)",
                    below_run = "devices/|analysis/results/|" + contract;
  const std::string run =
      below_run + "|analysis/gate/|fixtures/(cases|measure|worker|instrument|program|run)/";
  const std::string workload = "devices/|models/|kernels/|benchmarks/|" + contract;
  const std::string verb = "devices/|models/|analysis/|fixtures/|cli/";
  // What the files that match may include, beside support/. The first row that matches counts.
  const std::vector<std::pair<std::string, std::string>> layers{
      {"support/", "support/"},
      {"devices/", "devices/"},
      {"models/", "devices/|models/"},
      {"kernels/", "devices/|models/|kernels/"},
      {"analysis/results/", "analysis/results/"},
      {"analysis/gate/", "analysis/(results|gate)/"},
      {"analysis/baselines/", "analysis/(results|gate|baselines)/"},
      {"analysis/print/", "analysis/(results|gate|print)/"},
      {"analysis/report/", "analysis/(results|gate|print|report)/"},
      {"fixtures/cases/", below_run + "|fixtures/cases/"},
      {"fixtures/measure/", below_run + "|fixtures/(cases|measure)/"},
      {"fixtures/worker/", below_run + "|fixtures/(cases|measure|worker)/"},
      {"fixtures/preload/", "fixtures/preload/"},
      {"fixtures/instrument/", "devices/|analysis/results/|fixtures/(preload|instrument)/"},
      {"fixtures/program/", below_run + "|analysis/gate/|fixtures/(cases|instrument|program)/"},
      {"fixtures/run/", run},
      {"fixtures/ab/", run + "|fixtures/ab/"},
      {"fixtures/revisions/", run + "|fixtures/(ab|revisions)/"},
      {R"(fixtures/\w+\.)", "devices/|" + contract},
      {R"(benchmarks/\w+_summary)", "analysis/results/"},
      {"benchmarks/", workload},
      {"cli/dropin/", verb + "|" + workload},
      {"cli/", verb}};
  int includes = 0;
  for (const char* folder :
       {"support", "devices", "models", "kernels", "analysis", "fixtures", "benchmarks", "cli"}) {
    for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
      if (!fs::is_regular_file(file)) continue;
      const auto layer = std::ranges::find_if(
          layers, [&](const auto& each) { return Pattern('^' + each.first)(file); });
      ASSERT_NE(layer, layers.end()) << file << " is in no layer";
      for (const std::string& header : includes_of(file)) {
        EXPECT_TRUE(Pattern("^(support/|" + layer->second + ')')(header))
            << file << " includes " << header;
        ++includes;
      }
    }
  }
  EXPECT_GT(includes, 500);
}

TEST(Layout, InstalledHeadersIncludeOnlyEachOtherAndNothingOfAnalysis) {
  const std::set<std::string> installed = installed_headers();
  ASSERT_TRUE(installed.contains("fixtures/workload.hpp"));
  for (const std::string& file : installed) {
    EXPECT_FALSE(file.starts_with("analysis/"));
    EXPECT_THAT(includes_of(file), testing::IsSubsetOf(installed)) << file;
  }
}

}  // namespace
}  // namespace kerngauge::test
