// Dependencies between the top-level folders run one way.
#include <fstream>
#include <set>

#include "tests/helpers/program.hpp"

namespace kerngauge::test {
namespace {

TEST(Layout, IncludesRunOneWay) {
  const std::map<std::string, std::set<std::string>> may_use{
      {"support", {}},
      {"analysis", {}},
      {"devices", {}},
      {"fixtures", {"analysis", "devices"}},
      {"models", {"devices"}},
      {"kernels", {"devices", "models"}},
      {"benchmarks", {"fixtures", "kernels", "models"}},
      {"cli", {"analysis", "benchmarks", "devices", "fixtures", "kernels", "models"}}};
  constexpr std::string_view include = "#include \"";
  int includes = 0;
  for (const auto& [folder, allowed] : may_use) {
    for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
      std::ifstream source(file);
      for (std::string line; std::getline(source, line);) {
        if (!line.starts_with(include)) continue;
        const std::string used = line.substr(include.size(), line.find('/') - include.size());
        EXPECT_TRUE(used == folder || used == "support" || allowed.contains(used))
            << file << ": " << line;
        ++includes;
      }
    }
  }
  EXPECT_GT(includes, 100);
}

}  // namespace
}  // namespace kerngauge::test
