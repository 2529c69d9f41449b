// The `estimate` command.
#include "tests/helpers/program.hpp"

namespace kerngauge::test {
namespace {

Json estimated(const std::string& arguments) {
  const Outcome outcome = kerngauge("estimate --json - " + arguments);
  EXPECT_EQ(outcome.status, 0) << outcome;
  return outcome.json();
}

using EstimateCommand = InFolder;

TEST_F(EstimateCommand, GivesSpeedResourcesAndLayersThatAddUp) {
  const Outcome outcome = kerngauge("estimate resnet50 --threads 8 --json " + path("e.json"));
  EXPECT_THAT(outcome.out,
              AllOf(ContainsRegex(R"(estimated: [0-9]+ frames/s \([0-9]+ to [0-9]+\))"),
                    ContainsRegex("DSP +1926 +2520 +76%"), HasSubstr("It fits the ZCU102")));
  const Json answer = read_json("e.json");
  EXPECT_DOUBLE_EQ(number(answer["latency_ms"]), 8000 / number(answer["fps"]));
  EXPECT_EQ(number(answer["resources"]["lut"]), 3 * 40865);
  EXPECT_DOUBLE_EQ(number(answer["shared_accelerator_ms"]), 3000 / number(answer["fps"]));
  EXPECT_THAT(outcome.out, HasSubstr("sharing the memory"));
  EXPECT_EQ(answer["method"].text(), "layers");
  ASSERT_EQ(answer["layers"].elements().size(), 72);
  double cycles = 0, milliseconds = 0;
  for (const Json& layer : answer["layers"].elements()) {
    milliseconds += number(layer["ms"]);
    cycles += number(layer["cycles"]);
    EXPECT_LE(number(layer["utilisation"]), 1);
  }
  EXPECT_LT(outcome.out.find("frames/s"), outcome.out.find("utilisation"));
  EXPECT_NEAR(milliseconds, number(answer["accelerator_ms"]), 1e-3);
  EXPECT_NEAR(cycles / 281e3, number(answer["accelerator_ms"]), 1e-3);
}

TEST_F(EstimateCommand, SaysWhenItScalesAndWhatDoesNotFit) {
  const Outcome outcome = kerngauge("estimate salsanext_pt --board Ultra96 --set arch=b4096");
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("were scaled"), HasSubstr("arch=B4096"),
                                 HasSubstr("does not fit the Ultra96: it needs more DSP, BRAM.")));
  EXPECT_EQ(estimated("salsanext_pt")["method"].text(), "scaled");
}

TEST_F(EstimateCommand, SeveralValuesGiveEveryCombinationWithItsFront) {
  const Json all = estimated("resnet18 --set cores=1,2 --set arch=B512,B4096");
  std::vector<std::string> rows;
  for (const Json& each : all.elements()) {
    rows.push_back(fmt::format("{} {} {}", each["settings"]["arch"].text(),
                               number(each["settings"]["cores"]), each["pareto"].get_or(false)));
    EXPECT_EQ(each["layers"].elements().size(), 32);
  }
  // One thread has no use for a second core.
  EXPECT_THAT(rows, ElementsAre("B512 1 true", "B512 2 false", "B4096 1 true", "B4096 2 false"));
  EXPECT_EQ(estimated("resnet18 --board zcu104,kv260 --threads 1,2,4").elements().size(), 6);
}

TEST_F(EstimateCommand, FindsTheSmallestThatReachesASpeed) {
  const std::string fixed = "resnet50 --threads 2 --set cores=1 --set dsp=high ";
  const Json b1600 = estimated(fixed + "--set arch=B1600");
  const auto arch_for = [&](double share) {
    return estimated(
               fmt::format("{} --fps {}", fixed, share * number(b1600["fps"])))["settings"]["arch"]
        .text();
  };
  EXPECT_EQ(arch_for(0.999), "B1600");
  EXPECT_EQ(arch_for(1.001), "B2304");
  const Json free = estimated("resnet50 --fps 150");
  EXPECT_GE(number(free["fps"]), 150);
  EXPECT_TRUE(free["fits"].get_or(false) && free["reaches_target"].get_or(false));
  EXPECT_GE(number(estimated("resnet18 --processor dlhdl --fps 20")["fps"]), 20);
  // Its default memories alone would overfill this board.
  EXPECT_EQ(estimated("resnet18 --processor dlhdl --board kv260 --fps 2")["reaches_target"],
            Json(true));
}

TEST_F(EstimateCommand, NamesTheSmallestBoardThatReachesASpeed) {
  Words named;
  for (const int fps : {5, 60, 5000}) {
    const Json answer = estimated(fmt::format("resnet50 --board all --fps {}", fps));
    std::string boards = answer["settings"]["board"].text() + " of";
    for (const Json& row : answer["boards"].elements()) {
      const std::string board = row["settings"]["board"].text();
      boards += ' ' + board + (row["reaches_target"].get_or(false) ? "*" : "");
      EXPECT_EQ(row["settings"],
                estimated(fmt::format("resnet50 --board {} --fps {}", board, fps))["settings"]);
    }
    named.push_back(boards);
  }
  EXPECT_THAT(named, ElementsAre("ultra96 of ultra96* kv260* zcu104* zcu102*",
                                 "kv260 of ultra96 kv260* zcu104* zcu102*",
                                 "zcu102 of ultra96 kv260 zcu104 zcu102"));
  EXPECT_EQ(kerngauge("estimate resnet50 --board zcu102,kv260 --fps 5").lines().at(0),
            "The smallest board that reaches 5 frames/s is the KV260.");
  EXPECT_EQ(kerngauge("estimate resnet50 --board all --fps 5000").lines().at(0),
            "No board reaches 5000 frames/s.");
}

TEST_F(EstimateCommand, SeveralBoardsAloneGiveEachOnesFastestDesign) {
  const Json rows = estimated("resnet18 --board all");
  ASSERT_EQ(rows.elements().size(), 4);
  for (const Json& row : rows.elements()) {
    EXPECT_TRUE(row["fits"].get_or(false));
    const Json others =
        estimated("resnet18 --set arch=B1152,B2304,B4096 --set cores=1,2,3 --threads 1,8 --board " +
                  row["settings"]["board"].text());
    for (const Json& other : others.elements())
      EXPECT_TRUE(!other["fits"].get_or(true) || number(other["fps"]) <= number(row["fps"]));
  }
}

TEST_F(EstimateCommand, ListsTheNames) {
  const Words names = kerngauge("estimate --list").lines();
  EXPECT_EQ(names.size(), 108);
  EXPECT_THAT(names, testing::Contains("resnet50"));
  EXPECT_EQ(estimated("--list").elements().at(0)["model"].text(), names.at(0));
  EXPECT_TRUE(refused(kerngauge("estimate resnet50 --list"), "excludes"));
}

TEST_F(EstimateCommand, SaysWhenNoneReachesIt) {
  // Four B4096 would, but they do not fit.
  const std::string search = "resnet50 --board ultra96 --fps 50";
  EXPECT_THAT(kerngauge("estimate " + search).out,
              HasSubstr("None of 384 configurations reaches 50"));
  EXPECT_EQ(estimated(search)["reaches_target"], Json(false));
  EXPECT_THAT(kerngauge("estimate --set arch=B4096 " + search).out,
              AllOf(HasSubstr("None of 48 configurations fits"), HasSubstr("needs more DSP")));
  EXPECT_EQ(estimated("--set arch=B4096 " + search)["reaches_target"], Json(false));
}

TEST_F(EstimateCommand, NamesWhatIsValid) {
  const std::vector<std::pair<const char*, const char*>> faults{
      {"", "MODEL is required"},
      {"resnet5O", "the nearest are resnet50"},
      {"absent.xmodel", "cannot read absent.xmodel"},
      {"resnet50 --board kv26", "unknown board 'kv26'; there are kv260"},
      {"resnet50 --processor hdl", "there are dlhdl, dpu"},
      {"resnet50 --set core=2", "unknown setting 'core'; there are cores"},
      {"resnet50 --set arch=B4000", "B4096"},
      {"resnet50 --set cores=5", "from 1 to 4"},
      {"resnet50 --set cores=1.5", "a whole number"},
      {"resnet50 --set mhz=nan", "from 1 to 1000"},
      {"resnet50 --set mhz=200,,300", "from 1 to 1000"},
      {"resnet50 --threads 0", "from 1 to 1024"},
      {"resnet50 --fps 0", "not a number from"},
      {"resnet50 --validate", "excludes"},
      {"resnet50 --json /absent/e.json", "/absent/e.json"},
      {"resnet18 --set conv.ConvThreadNumber=4", "add --processor dlhdl"},
      {"resnet18 --processor dlhdl --set ConvThreadNumber=4", "nearest are conv.ConvThreadNumber"},
      {"resnet18 --processor dlhdl --set conv.InputMemorySize=3x0", "227x227x3"},
      {"resnet18 --processor dlhdl --set fc.KernelDataType=half", "single"}};
  for (const auto& [arguments, cause] : faults) {
    EXPECT_TRUE(refused(kerngauge(std::string("estimate ") + arguments), cause)) << arguments;
  }
}

TEST_F(EstimateCommand, ItsFilesEnterNoBaselineAndNoGate) {
  for (const char* settings : {"", "--set cores=1,2"}) {
    const std::string file = path("e.json");
    ASSERT_EQ(kerngauge(fmt::format("estimate resnet18 {} --json {}", settings, file)).status, 0);
    EXPECT_TRUE(
        refused(kerngauge(fmt::format("compare {0} {0}", file)), "e.json holds an estimate"));
    EXPECT_TRUE(
        refused(kerngauge(fmt::format("baseline save {} --baselines {}", file, path("kept"))),
                "e.json holds an estimate"));
    EXPECT_FALSE(fs::exists(path("kept")));
  }
}

TEST_F(EstimateCommand, ValidationShowsEachFamilyAndTheWorstRows) {
  const Outcome outcome = kerngauge("estimate --validate --json " + path("v.json"));
  EXPECT_THAT(
      outcome.out,
      AllOf(ContainsRegex("ZCU102, 1 thread +layers +83 "), ContainsRegex("squeezenet +[0-9.]+%"),
            HasSubstr("worst on ZCU102, 8 threads"), HasSubstr("not calibrated")));
  EXPECT_EQ(read_json("v.json")["checks"].elements().size(), 6);
}

using EstimateInFolder = InFolder;

TEST_F(EstimateInFolder, APublishedFigureIsCalledSo) {
  const std::string model = "salsanext_pt";
  EXPECT_THAT(kerngauge("estimate " + model).out,
              AllOf(HasSubstr("Speed, as published"), Not(HasSubstr("Speed, estimated"))));
  EXPECT_EQ(estimated(model)["fps_source"].text(), "published");
  EXPECT_EQ(estimated(model + " --set mhz=200")["fps_source"].text(), "estimated");
  EXPECT_EQ(estimated("resnet50")["fps_source"].text(), "estimated");
}

TEST_F(EstimateInFolder, ARowWithoutAGraphSaysWhereItsFileIs) {
  std::vector<std::string> commands{"estimate pmg_pt"};
  if (has_module("vart")) commands.emplace_back("list ^dpu --set model=pmg_pt");
  for (const std::string& command : commands) {
    const Outcome outcome = kerngauge(command);
    EXPECT_THAT(outcome.out + outcome.err,
                AllOf(HasSubstr("no graph"), HasSubstr("filename=pmg_pt-zcu102")));
  }
}

TEST_F(EstimateInFolder, AnEstimateThatTheTableContradictsSaysSo) {
  EXPECT_THAT(estimated("hourglass-pe_mpii")["notes"].compact(),
              HasSubstr("Xilinx measured 18.2 frames/s"));
  EXPECT_THAT(estimated("resnet50")["notes"].compact(), Not(HasSubstr("Xilinx measured")));
}

}  // namespace
}  // namespace kerngauge::test
