// What a person at a terminal sees, and what the words that they type select.
#include "support/table.hpp"
#include "tests/helpers/program.hpp"

namespace kerngauge::test {
namespace {

using testing::Each;
using testing::IsEmpty;

/// Standard output, on a terminal of that many columns.
Words on_terminal(const std::string& arguments, int columns = 80) {
  const Outcome outcome = execute(
      fmt::format(R"(env NO_COLOR=1 script -qec "stty cols {}; {} {} 2>/dev/null" /dev/null)",
                  columns, built("bin/kerngauge"), arguments));
  EXPECT_EQ(outcome.status, 0) << outcome;
  return tokens(outcome.out, "\r\n");
}

Words too_wide(Words lines, std::size_t columns = 80) {
  std::erase_if(lines, [&](const std::string& line) { return columns_of(line) <= columns; });
  return lines;
}

std::string as_one(const Words& lines) { return fmt::format("{}\n", fmt::join(lines, "\n")); }

Words listed(const std::string& arguments) { return kerngauge("list " + arguments).lines(); }

Table sizes_and_rates() {
  using enum Table::Role;
  Table table({{"variant"},
               {"device", Align::left, key},
               {"type", Align::right, key},
               {"rate", Align::right},
               {"power", Align::right},
               {}});
  table.add({"plain", "cpu", "f32", "1.00 G pixels/s", "5 W", ""});
  table.add({"tuned", "cpu", "f32", "20.0 G pixels/s", "9 W", "a remark of some length"});
  table.add({"tuned", "cuda:0", "f32", "FAILED"});
  return table;
}

TEST(Tables, APipeGetsEveryColumn) {
  EXPECT_EQ(sizes_and_rates().render(false, 0),
            "variant  device  type             rate  power\n"
            "plain    cpu      f32  1.00 G pixels/s    5 W\n"
            "tuned    cpu      f32  20.0 G pixels/s    9 W  a remark of some length\n"
            "tuned    cuda:0   f32  FAILED\n");
}

TEST(Tables, ATerminalGetsWhatIsConstantAsAHeading) {
  EXPECT_THAT(sizes_and_rates().render(false, 100),
              testing::StartsWith("type f32:\nvariant  device             rate  power\n"));
}

TEST(Tables, ANarrowOneFoldsAndLosesNothing) {
  EXPECT_EQ(sizes_and_rates().render(false, 24),
            "type f32:\n"
            "  variant  pixels/s\n"
            "device cpu:\n"
            "  plain      1.00 G\n"
            "    power 5 W\n"
            "  tuned      20.0 G\n"
            "    power 9 W, a remark\n"
            "    of some length\n"
            "device cuda:0:\n"
            "  tuned    FAILED\n");
}

using Terminal = InFolder;

TEST_F(Terminal, ARunWithNoPatternShowsItsAnswerAndAnOptionEveryRow) {
  const std::string run =
      "run --device cpu --threads 1 --rounds 1 --min-time 0.0001 --set bodies=256,64 --set "
      "width=64 "
      "--set size=8x8x8 --set rows=8" +
      std::string(has_module("vart") ? " --set model=mobilenet_v1_0_25_128_tf" : "");
  const Words brief = on_terminal(run + " --out " + path("r.json")),
              whole = on_terminal(run + " --all-rows");
  EXPECT_LT(brief.size(), 48);
  EXPECT_THAT(
      as_one(brief),
      AllOf(ContainsRegex(
                "\nnbody: dtype f32, bodies 256\n  cpu +[a-z]+.* 1 .*interactions/s +[0-9.]+%\n"),
            HasSubstr("--all-rows"), Not(HasSubstr("spread"))));
  EXPECT_THAT(as_one(whole), AllOf(HasSubstr("spread"), HasSubstr("The fastest variant")));
  EXPECT_THAT(too_wide(brief), IsEmpty());
  EXPECT_THAT(too_wide(whole), IsEmpty());
  EXPECT_THAT(too_wide(on_terminal("estimate resnet18")), IsEmpty());
  EXPECT_THAT(too_wide(on_terminal("estimate resnet18 --board all")), IsEmpty());
  for (const char* verb : {"devices", "doctor", "help", "help run"})
    EXPECT_THAT(too_wide(on_terminal(verb)), IsEmpty());
  const std::string same = path("r.json") + ' ' + path("r.json");
  EXPECT_THAT(
      too_wide(tokens(
          execute(fmt::format(R"(script -qec "stty cols 80; {} compare {} ^nbody" /dev/null)",
                              built("bin/kerngauge"), same))
              .out,
          "\r\n")),
      IsEmpty());
}

TEST_F(Terminal, RowsGoByDeviceAndThenBySize) {
  const std::string out =
      kerngauge(
          "run ^nbody/tiled.*f32 --threads 1 --set bodies=128,64 --rounds 1 --min-time 0.0001")
          .out;
  EXPECT_THAT(out, ContainsRegex("\ntiled[^\n]* cpu +f32 +64 [^\n]*\ntiled[^\n]* cpu +f32 +128 "));
}

TEST(Patterns, APastedNameSelectsThatCaseAlone) {
  for (const std::string name :
       {"nbody/tiled/cpu/dtype:f64/bodies:777/threads:3/cold",
        "multiply/fused/cpu/dtype:f32/width:7/height:9/repeats:5/threads:1/first",
        "mean3d/tuned/cpu/dtype:u8/size:9x8x7/radius:3x3x1/shape:ellipsoid/threads:1/steady"}) {
    EXPECT_THAT(listed(name), ElementsAre(name));
    EXPECT_THAT(listed(name + "/manual_time"), ElementsAre(name));
    EXPECT_THAT(listed("'^" + name + "$'"), ElementsAre(name));
  }
}

TEST(Patterns, AValueOrAPhaseSelectsWhatItSays) {
  const auto some = [](const char* part) { return AllOf(Not(IsEmpty()), Each(HasSubstr(part))); };
  EXPECT_THAT(listed("bodies:16384"), some("/bodies:16384/"));
  EXPECT_THAT(listed("/cold"), some("/cold"));
  EXPECT_THAT(listed("classes:2 --set classes=2,21"), some("/classes:2/"));
  EXPECT_EQ(listed("'tiled/cpu/dtype:f32.*bodies:(8|9)/threads:5'").size(), 2);
  EXPECT_EQ(listed("'tiled/cpu.*f32/bodies:8/threads:1|tiled/cpu.*f64/bodies:9/threads:1'").size(),
            2);
}

TEST(Patterns, WhatOnlyFilteredStillDoes) {
  EXPECT_THAT(listed("'^nbody/tiled/cpu/(?!dtype:f32)' --threads 1"),
              ElementsAre(HasSubstr("f64")));
  EXPECT_EQ(listed("nbody/tiled/cpu/dtype:f --threads 1").size(), 2);
  EXPECT_EQ(listed("'^nbody/tiled/cpu|^softmax.*/cold' --threads 1").size(), 2);
}

TEST_F(Terminal, AGateOnAPatternStillMissesACaseThatHasGone) {
  const std::string run =
      "run 'nbody/tiled/cpu.*bodies:64' --threads 1 --rounds 1 --min-time 0.0001 ";
  ASSERT_EQ(kerngauge(run + "--out " + path("r.json")).status, 0);
  std::string text = read_file(path("r.json"));
  for (std::size_t at = 0; (at = text.find("f64", at)) != std::string::npos;)
    text.replace(at, 3, "f16");
  EXPECT_EQ(kerngauge(run + "--against " + write("gone.json", text)).status, 3);
  const std::string both = fmt::format("compare --json - {0} {0} ", path("r.json"));
  for (const char* form :
       {"dtype:f32", "--filter dtype:f32", "nbody/tiled/cpu/dtype:f32/bodies:64/threads:1/steady"})
    EXPECT_EQ(kerngauge(both + form).json()["cases"].elements().size(), 1) << form;
}

TEST(Sweeps, TakeRangesAndSuffixes) {
  const auto sizes = [](const std::string& values) {
    Words found;
    for (const std::string& name : listed("tiled/cpu/dtype:f32 --threads 1 --set bodies=" + values))
      found.push_back(split(name, '/').at(4).substr(7));
    return found;
  };
  EXPECT_THAT(sizes("1k..8k"), ElementsAre("1024", "2048", "4096", "8192"));
  EXPECT_THAT(sizes("3..10,2KiB"), ElementsAre("3", "6", "10", "2048"));
  EXPECT_THAT(sizes("1..7+3"), ElementsAre("1", "4", "7"));
  EXPECT_EQ(listed("tiled/cpu/dtype:f32 --threads 1..8").size(), 4);
  EXPECT_THAT(listed("mean3d/tuned/cpu.*box --threads 1 --set size=1kx02x3"),
              ElementsAre(HasSubstr("size:1024x2x3/")));
  EXPECT_TRUE(refused(kerngauge("list --set bodies=8k..1k"), "ends below its start"));
  EXPECT_TRUE(refused(kerngauge("list --set bodies=0..8"), "the start of the range 0..8"));
  EXPECT_TRUE(refused(kerngauge("list --set bodies=1..1G+1"), "more cases than the limit"));
}

TEST(Mistakes, GetTheNearestRightWord) {
  const std::map<std::string, std::string> meant{{"lsit", "list"},
                                                 {"help rnu", "run"},
                                                 {"baseline sav x", "save"},
                                                 {"run --thread 2", "--threads"},
                                                 {"compare a b --treshold=3", "--threshold"},
                                                 {"run ^nbdy", "nbody"},
                                                 {"list nbody/tilde", "tiled"},
                                                 {"list --set boddies=3", "bodies"},
                                                 {"list --phase cld", "cold"},
                                                 {"list --device cdua", "cuda"}};
  for (const auto& [typed, word] : meant)
    EXPECT_TRUE(refused(kerngauge(typed), "did you mean '" + word + "'?")) << typed;
  EXPECT_TRUE(refused(kerngauge("list nbody/tiled/cuda:9/dtype:f32/bodies:8/threads:1/steady"),
                      "needs the device cuda:9"));
  EXPECT_THAT(kerngauge("run --zebra").err, Not(HasSubstr("did you mean")));
  EXPECT_THAT(kerngauge("list ^mean3d --set radius=3,3,1").err, HasSubstr("write radius=3x3x1"));
  EXPECT_THAT(kerngauge("list ^mean3d --set radius=1,2,3").err, Not(HasSubstr("1x2x3")));
  EXPECT_EQ(kerngauge("help run").out, kerngauge("run --help").out);
  EXPECT_EQ(kerngauge("help baseline save").out, kerngauge("baseline save --help").out);
}

TEST(DeviceNames, GpuMeansEveryGpuAndNothingElse) {
  Words gpus;
  const Json found = kerngauge("devices --json -").json();
  for (const Json& device : found["devices"].elements()) {
    if (device["kind"].text() == "gpu") gpus.push_back("nbody/tiled/" + device["name"].text());
  }
  const Outcome outcome = kerngauge("list nbody/tiled.*f32/bodies:64 --device gpu");
  if (gpus.empty()) {
    EXPECT_TRUE(refused(outcome, "no device 'gpu'"));
  }
  EXPECT_EQ(outcome.lines().size(), gpus.size());
}

}  // namespace
}  // namespace kerngauge::test
