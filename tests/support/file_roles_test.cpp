// No output of any verb replaces one of its inputs.
#include "tests/helpers/arrays.hpp"
#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {
namespace {

using FileRoles = InFolder;

TEST_F(FileRoles, NoVerbWritesOverAnInputByAnyName) {
  const std::string stack = write("in.npy", npy_of({2, 3, 4}, std::vector<float>(24, 1)));
  const std::string run = write("base/base.json", made_run({{"a", 1}}).pretty());
  const std::string policy = write("base/policy.json", R"({"version": 1, "rules": []})");
  const std::string program = write("program", "echo a");
  fs::create_symlink(stack, path("link"));
  fs::create_hard_link(stack, path("twin"));
  const std::string on_stack = "--device cpu --input " + stack;
  const std::vector<std::pair<std::string, std::string>> clashes{
      {stack, fmt::format("run ^mean3d {} --out {}", on_stack, stack)},
      {stack, fmt::format("run ^mean3d {} --out {}", on_stack, path("link"))},
      {stack, fmt::format("run ^mean3d {} --against {} --json {}", on_stack, run, path("twin"))},
      {stack, fmt::format("--benchmark_filter=^mean3d {} --benchmark_out={}", on_stack, stack)},
      {stack, fmt::format("nbody -cpu -tipsy={0} -snapshot={0}", stack)},
      {policy, fmt::format("run ^peak --device cpu --against {} --out {}", path("base"), policy)},
      {policy, fmt::format("compare {0} {0} --policy {1} --markdown {1}", run, policy)},
      {policy, fmt::format("report {} --out {}", path("base"), policy)},
      {run, fmt::format("export {} --format csv --out {}", path("base"), run)},
      {program, fmt::format("ab --base 'sh {0}' --new 'sh {0}' --junit {0}", program)}};
  for (const auto& [input, command] : clashes) {
    const std::string before = read_file(input);
    EXPECT_TRUE(refused(kerngauge(command), "is an input, so it cannot be an output")) << command;
    EXPECT_EQ(read_file(input), before) << command;
  }
}

TEST_F(FileRoles, ADumpDoesNotReplaceTheDumpThatItReads) {
  const std::string verify = "verify ^mean3d/tuned --device cpu --threads 1 --dump " + path("dump");
  ASSERT_EQ(kerngauge(verify + " --set size=4x3x2").status, 0);
  const fs::path dumped = fs::directory_iterator(path("dump"))->path();
  EXPECT_TRUE(refused(kerngauge(verify + " --input " + dumped.string()), "is an input"));
}

TEST_F(FileRoles, TwoNamesOfOneFileAreOneOutput) {
  const std::string run = write("run.json", made_run({{"a", 1}}).pretty());
  EXPECT_TRUE(
      refused(kerngauge(fmt::format("compare {0} {0} --json {1}v --junit {1}./v", run, path(""))),
              "two outputs"));
}

TEST_F(FileRoles, ANameThatPromisesAnotherFormatIsRefused) {
  const std::string run = write("run.json", made_run({{"a", 1}}).pretty());
  EXPECT_TRUE(refused(kerngauge(fmt::format("report {} --out {}", run, path("x.svg"))),
                      "this output is HTML, and not SVG"));
  EXPECT_TRUE(refused(kerngauge("run ^peak --out " + path("x.CSV")), "end it in .json"));
  EXPECT_EQ(kerngauge(fmt::format("report {} --out {}", run, path("x.html.tmp"))).status, 0);
}

TEST_F(FileRoles, AClosedOrFullStreamIsStatus2AndSpoilsNoFile) {
  const std::string run =
      "run ^peak.*f32 --device cpu --threads 1 --rounds 1 --min-time 1e-4 --out " + path("r.json");
  for (const std::string redirection : {">&-", ">/dev/full", ">&- 2>&- <&-"}) {
    for (const std::string& arguments :
         Words{"--help", "--version", "list ^peak --device cpu", "estimate resnet18",
               "--device cpu --benchmark_list_tests", run}) {
      const Outcome outcome =
          execute("sh " + write("closed.sh", fmt::format("set -f; {} {} {}", built("bin/kerngauge"),
                                                         arguments, redirection)));
      EXPECT_EQ(outcome.status, 2) << arguments << redirection << outcome;
    }
    EXPECT_EQ(iteration_rows(read_json("r.json")).size(), 1);
    fs::remove(path("r.json"));
  }
  for (const char* arguments : {"list ^peak --device cpu 2>&-", "nonsense 2>/dev/full"})
    EXPECT_EQ(execute("sh " + write("closed.sh", built("bin/kerngauge") + ' ' + arguments)).status,
              2)
        << arguments;
}

}  // namespace
}  // namespace kerngauge::test
