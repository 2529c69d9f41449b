// `devices`, `list`, and what a selection may and may not say.
#include "fixtures/words.hpp"
#include "fixtures/workload.hpp"
#include "tests/support.hpp"

namespace kerngauge::test {
namespace {

TEST(Selection, ExpandsOverAxesThreadsPhasesAndVariants) {
  EXPECT_THAT(kerngauge("list --set bodies=0100,100 --set dtype=f64 --device cpu --threads 3,1 "
                        "--phase cold,first 'nbody/s'")
                  .lines(),
              ElementsAre("nbody/scalar/cpu/dtype:f64/bodies:100/threads:1/first",
                          "nbody/symmetric/cpu/dtype:f64/bodies:100/threads:1/first",
                          "nbody/scalar/cpu/dtype:f64/bodies:100/threads:1/cold",
                          "nbody/symmetric/cpu/dtype:f64/bodies:100/threads:1/cold",
                          "nbody/scalar/cpu/dtype:f64/bodies:100/threads:3/first",
                          "nbody/symmetric/cpu/dtype:f64/bodies:100/threads:3/first",
                          "nbody/scalar/cpu/dtype:f64/bodies:100/threads:3/cold",
                          "nbody/symmetric/cpu/dtype:f64/bodies:100/threads:3/cold"));
}

TEST(Selection, PresetsChooseTheSizes) {
  const std::string selection = "list 'nbody/tiled.*f32.*steady$' --device cpu --threads 1";
  EXPECT_THAT(kerngauge(selection).lines(), ElementsAre(HasSubstr("bodies:4096/")));
  const Outcome published = kerngauge(selection + " --preset published");
  EXPECT_THAT(published.lines(), ElementsAre(HasSubstr("bodies:20480/")));
  EXPECT_THAT(published.err, ContainsRegex("bodies:204800/.*for GPUs"));
}

TEST(Selection, EachFaultIsNamedInOneLine) {
  const std::map<std::string, std::string> causes{
      {"run --set colour=red", "unknown axis 'colour'; the axes are bodies, channel, "},
      {"run ^nbody --set what=f32", "no selected case has the axis 'what'"},
      {"run --set dtype=f32,f128", "dtype has no value 'f128'"},
      {"run --set bodies=0", "bodies must be a whole number from 1 up, not '0'"},
      {"run --set bodies=-5", "not '-5'"},
      {"run --set bodies=1e3", "not '1e3'"},
      {"run --set bodies", "NAME=V,V"},
      {"run --set bodies=99999999999999999999999", "more than any memory"},
      {"run --set bodies=100000000000000", "but the memory of cpu is"},
      {"run --threads 0", "--threads must be"},
      {"run --threads 5000", "the limit is 1024"},
      {"run --phase warm", "unknown phase 'warm'"},
      {"run --preset huge", "--preset"},
      {"run --device cuda:99", "no device 'cuda:99'"},
      {"run --device cpu,tpu", "no device 'tpu'"},
      {"run nothing_like_this", "no case matches 'nothing_like_this'"},
      {"run '('", "not a regular expression"},
      {"run --device cpu --phase upload", "cpu has no upload"},
      {"run --rounds 0", "--rounds"},
      {"run --min-time nan", "--min-time"},
      {"run --label nameless", "KEY=VALUE"},
      {"run --out /no/such/folder/r.json", "cannot write /no/such/folder/r.json"},
      {"run --out ''", "--out: it has no value"},
      {"run --out --rounds=2", "--out: it has no value"},
      {"run --out= ^nbody", "--out= has no value"},
      {"nbody -snapshot= -cpu", "-snapshot= has no value"},
      {"run --min-time 2 --timeout 1", "longer than --min-time"},
      {"verify --dump -", "standard output"},
      {"--device cpu run", "'run' must come first"},
      {"run --threshold 1%", "requires --against"},
      {"run --launcher no-such-program", "cannot start no-such-program"},
      {"run --launcher false", "exited with status 1"},
      {"run --plugin absent.so", "cannot read absent.so"},
      {"run --frobnicate", "--frobnicate"},
      {"profile ^nbody", "profile takes one case"},
      {"sprint", "unknown verb 'sprint'"}};
  for (const auto& [command, cause] : causes)
    EXPECT_TRUE(refused(kerngauge(command), cause)) << command;
}

TEST(Selection, WhatADeviceCannotHoldIsLeftOutOfAPresetButRefusedIfAskedFor) {
  const std::string small = "list ^wait --device pretend:2" + plugin_option("pretend_device");
  const Outcome preset = kerngauge(small);
  EXPECT_THAT(preset.lines(),
              ElementsAre("wait/known/pretend:2/dtype:f32/length:4/threads:1/steady"));
  EXPECT_THAT(preset.err,
              AllOf(HasSubstr("has no f64: it is pretending"),
                    HasSubstr("needs 391 KiB, but the largest buffer of pretend:2 is 256 KiB")));
  EXPECT_TRUE(
      refused(kerngauge(small + " --set length=1000000"), "memory of pretend:2 is 1.00 MiB"));
  EXPECT_TRUE(refused(kerngauge(small + " --set length=60000 --threads 8"), "memory of pretend:2"));
}

TEST(Selection, EveryVerbHasHelpWithAnExample) {
  for (const char* verb :
       {"", "devices", "list", "verify", "run", "profile", "compare", "ab", "baseline",
        "baseline save", "baseline drop", "baseline list", "baseline show", "nbody"}) {
    const Outcome outcome = kerngauge(fmt::format("{} --help", verb));
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, ContainsRegex(fmt::format("Examples?:\n  kerngauge {}", verb)));
  }
}

using Devices = InFolder;

TEST_F(Devices, ALoaderWithNoDriverCostsOnlyOpenCl) {
  const Outcome outcome = kerngauge("devices", "OCL_ICD_FILENAMES= OCL_ICD_VENDORS=" + path(""));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out,
              AllOf(testing::StartsWith("cpu  "), ContainsRegex("opencl  unavailable: .*install")));
}

TEST_F(Devices, AMovedTreeRunsAndSaysWhatItLacks) {
  write("tree/lib/kerngauge/opencl.so", "not a library");
  make_folder(path("tree/bin"));
  for (const char* file : {"bin/kerngauge", "lib/libkerngauge.so", "lib/kerngauge/cpu.so"}) {
    fs::copy(split_words(built(file)).at(0), path("tree/") + file);
  }
  const Json found = execute(path("tree/bin/kerngauge") + " devices --json -").json();
  EXPECT_EQ(found["devices"].elements().size(), 1);
  EXPECT_THAT(found["unavailable"].compact(),
              AllOf(HasSubstr("install the CUDA toolkit"), HasSubstr("opencl.so: file too short")));
}

TEST(Words, AreSplitAsAShellWouldAndNeverExpanded) {
  EXPECT_THAT(split_words(R"( a  'b c'"d \" \e" f\ g '' $HOME * ;)"),
              ElementsAre("a", R"(b cd " \e)", "f g", "", "$HOME", "*", ";"));
  EXPECT_THROW(split_words("a 'b"), std::invalid_argument);
}

TEST(SeededSample, HasBothEndsAndNoIndexTwice) {
  for (const std::size_t size : {1U, 1024U, 1026U, 1027U, 5000U, 204800U}) {
    const std::vector<std::size_t> indices = seeded_sample(size, 1024);
    EXPECT_EQ(indices.size(), std::min<std::size_t>(size, 1026));
    EXPECT_EQ(indices.front(), 0);
    EXPECT_EQ(indices.back(), size - 1);
    EXPECT_EQ(std::ranges::adjacent_find(indices, std::greater_equal{}), indices.end());
  }
}

}  // namespace
}  // namespace kerngauge::test
