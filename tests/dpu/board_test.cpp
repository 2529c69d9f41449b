// The board's path and the `dpu` verb, driven by a test double.
#include "models/reference.hpp"
#include "tests/dpu/support.hpp"

namespace kerngauge::test {
namespace {

class Board : public WithModels {
 protected:
  [[nodiscard]] std::string playing(const std::string& behaviour) const {
    return fmt::format(
        "LD_LIBRARY_PATH={} LD_PRELOAD=libvart-dpu-runner.so "
        "PRETEND_DPU={} PRETEND_LOG={} VAI_LIBRARY_MODELS_DIR={}",
        built("lib/pretend"), behaviour, path("cores"), path("models"));
  }
  Outcome run(const std::string& behaviour, const std::string& arguments = "") {
    if (!fs::exists(path("models"))) save_classifier("models/resnet50/resnet50.xmodel");
    return kerngauge(
        fmt::format("run ^dpu --device dpu --rounds 1 --out {} {}", path("r.json"), arguments),
        playing(behaviour));
  }
  [[nodiscard]] Json row() const { return iteration_rows(read_json("r.json")).at(0); }

  /// Two images, one of them in a subfolder.
  std::string image_list() {
    fs::create_directories(path("list/sub"));
    write("list/a.pgm", "P5 2 2 255 \x10\x50\x90\xF0");
    write("list/sub/b c.ppm", "P6 1 1 255 abc");
    return write("list/images.list", "a.pgm\nsub/b c.ppm\n");
  }
  Outcome verb(const std::string& arguments, const std::string& environment = "",
               double seconds = 0.05) {
    return kerngauge(fmt::format("dpu {} {} -s {} {}", save_classifier("resnet50.xmodel"),
                                 image_list(), seconds, arguments),
                     environment);
  }
};

bool has_real_dpu() {
  return kerngauge("devices --device dpu").out.find("dpu:0") != std::string::npos;
}

TEST_F(Board, IsProbedOnlyWhenItIsNamed) {
  EXPECT_THAT(kerngauge("devices", playing("")).out,
              AllOf(HasSubstr("dpu  unavailable: not probed"), Not(HasSubstr("dpu:0"))));
  EXPECT_THAT(kerngauge("list ^dpu", playing("")).out,
              AllOf(HasSubstr("dpu/vart/cpu/"), Not(HasSubstr("dpu:0"))));
  EXPECT_THAT(kerngauge("devices --device dpu", playing("")).out,
              AllOf(HasSubstr("dpu:0  test double"), HasSubstr("3 x 0x101000016010407")));
  EXPECT_TRUE(refused(kerngauge("list --device dpu:1", playing("")), "found only dpu:0"));
  if (has_real_dpu()) return;
  EXPECT_TRUE(refused(kerngauge("run ^dpu --device dpu"), "VART found no DPU"));
  EXPECT_TRUE(refused(verb("--device dpu"), "VART found no DPU"));
}

TEST_F(Board, TheSoftmaxUnitGetsRunsThatFitWithTheirPadding) {
  const auto runs = [&](const std::string& shape) {
    fs::remove(path("cores"));
    const Outcome outcome =
        kerngauge("verify ^softmax/hardware --device dpu " + shape, playing("log_softmax"));
    EXPECT_THAT(outcome.out, HasSubstr("1 case verified, 0 failed")) << outcome;
    return read_file(path("cores"));
  };
  // Verification launches twice.
  EXPECT_EQ(runs("--set classes=2 --set rows=65537"), "65535 2 65535 2 ");
  EXPECT_EQ(runs("--set classes=21 --set rows=50000"), "43622 6378 43622 6378 ");
  EXPECT_EQ(runs("--set classes=1023 --set rows=1"), "1 1 ");
}

TEST_F(Board, TheSoftmaxUnitIsNotTimedBeyondItsLimits) {
  const auto hardware = [&](const std::string& behaviour, const std::string& more) {
    return kerngauge("run ^softmax/hardware --device dpu --rounds 1 --set rows=2 " + more,
                     playing(behaviour))
        .out;
  };
  EXPECT_THAT(hardware("", "--set classes=1024"),
              AllOf(HasSubstr("up to 1023 classes"), HasSubstr("0 cases verified")));
  EXPECT_THAT(hardware("dev_dpu", "--set classes=1024"), HasSubstr("up to 1023 classes"));
  EXPECT_THAT(hardware("", "--set fix_point=1"), HasSubstr("a fix point from 2 up"));
  EXPECT_THAT(hardware("no_softmax", ""), HasSubstr("has no softmax unit"));
  EXPECT_THAT(hardware("coarse_softmax", ""), HasSubstr("3 unverified"));
}

TEST_F(Board, AutoTakesSimdThenTheUnitThenC) {
  const auto ways = [&](const std::string& environment) {
    const Json result = kerngauge(
                            "run ^softmax/auto --device dpu --rounds 1 --min-time 1e-4 --set "
                            "rows=3 --set classes=4,1000,1024 --out -",
                            playing("") + environment)
                            .json();
    Words ran;
    for (const Json& each : iteration_rows(result, "softmax"))
      ran.push_back(each["notes"]["ran"].text());
    return ran;
  };
  EXPECT_THAT(ways(""), ElementsAre("tuned", "hardware", "c"));
  EXPECT_THAT(ways(" XLNX_ENABLE_C_SOFTMAX=1"), ElementsAre("c", "c", "c"));
}

TEST_F(Board, RunsInstalledModelsWithARunnerForEachThreadAndTheCoresInTurn) {
  const Outcome outcome = run("", "--threads 4");
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out,
              AllOf(ContainsRegex("Left out: dpu/vart/dpu:0/model:mobilenet_v2/.*compiled files"),
                    HasSubstr("1 case verified, 0 failed"), Not(HasSubstr("host"))));
  EXPECT_EQ(row()["name"].text(), "dpu/vart/dpu:0/model:resnet50/threads:4/steady/manual_time");
  EXPECT_EQ(row()["notes"]["postprocessing"].text(), "softmax (hardware)");
  EXPECT_EQ(read_file(path("cores")), "00120");  // The first is the rehearsal.
}

TEST_F(Board, KeepsToTheCoresThatVartsVariableNames) {
  EXPECT_THAT(run("some XLNX_DPU_DEVICE_CORES=2,0", "--threads 3").out,
              AllOf(HasSubstr("1 case verified"), Not(HasSubstr("published"))));
  EXPECT_EQ(read_file(path("cores")), "2202");
  EXPECT_TRUE(refused(run("some XLNX_DPU_DEVICE_CORES=3"), "'3', which is no core here"));
}

TEST_F(Board, ShowsThePublishedFiguresOfAMatchingBoard) {
  save_classifier("models/resnet50/resnet50.xmodel");
  const models::Map features = models::Map::image(8, 8).conv(4);
  models::Network detector = finish({features.conv(6, 3), features.conv(2)});
  models::seed_weights(detector);
  save("models/yolov3_voc/yolov3_voc.xmodel", *compiled(detector));
  EXPECT_THAT(run("", "--preset published").out,
              AllOf(ContainsRegex("resnet50 .* 72.7 / 173.7\n"),
                    ContainsRegex("yolov3_voc .* 12.7 / 33.5 \\*\n"),
                    HasSubstr("a ZCU102 with 3 x B4096 at 281 MHz"),
                    HasSubstr("and 105 more: a DPU needs compiled files")));
  EXPECT_THAT(run("two_cores").out, AllOf(HasSubstr("77.5 / 151.8"), HasSubstr("ZCU104")));
  const auto smaller = compiled(small_classifier());
  dpu_part(*smaller).set_attr<std::string>("dpu_name", "DPUCZDX8G_ISA1_B1600");
  EXPECT_THAT(run("", "--input " + save("resnet50.xmodel", *smaller)).out,
              AllOf(HasSubstr("1 case verified, 0 failed"), Not(HasSubstr("published"))));
}

TEST_F(Board, NamesBothFingerprintsOnAMismatch) {
  const auto graph = compiled(small_classifier());
  dpu_part(*graph).set_attr<std::uint64_t>("dpu_fingerprint", 0x101000016010406);
  const std::string input = "--input " + save("other/m.xmodel", *graph);
  EXPECT_TRUE(refused(run("", input),
                      "0x101000016010406 (DPUCZDX8G_ISA1_B4096), but dpu:0 has 0x101000016010407"));
  EXPECT_EQ(run("no_fingerprint", input).status, 0);
  EXPECT_EQ(run("unchecked XLNX_ENABLE_FINGERPRINT_CHECK=0", input).status, 0);
  save_classifier("other/good.xmodel");
  const Outcome folder = run("", "--input " + path("other"));
  EXPECT_EQ(folder.status, 3);
  EXPECT_THAT(folder.out,
              AllOf(HasSubstr("but dpu:0 has"), HasSubstr("1 case verified, 1 failed")));
}

TEST_F(Board, TimesAreForOneFrameWhateverTheBatch) {
  EXPECT_EQ(run("batch").status, 0);
  EXPECT_EQ(row()["notes"]["batch"].text(), "3");
  // A frame's time holds a third of the batch's, and the little between two batches.
  EXPECT_GE(3 * number(row()["real_time"]), number(row()["latency_mean_ns"]) * 0.999);
  EXPECT_NEAR(number(row()["items_per_second"]) * number(row()["real_time"]), 1e9, 1);
}

TEST_F(Board, ASlowDpuIsChargedToTheSubgraphs) {
  EXPECT_EQ(run("slow").status, 0);
  EXPECT_GE(number(row()["subgraphs_ns"]), 20e6);
  EXPECT_GE(number(row()["real_time"]), 20e6);
}

TEST_F(Board, OutputsThatDifferAmongThemselvesGetNoTime) {
  for (const char* behaviour : {"bad_core", "bad_frame", "bad_slot", "once"}) {
    const Outcome outcome = run(behaviour, "--threads 3 --min-time 20");
    EXPECT_EQ(outcome.status, 3) << behaviour;
    EXPECT_THAT(outcome.out, HasSubstr("another output than an earlier frame")) << behaviour;
    EXPECT_EQ(row()["status"].text(), "wrong");
  }
}

TEST_F(Board, ADifferenceFromTheReferenceGivesATimeMarkedUnverified) {
  const Outcome outcome = run("other_rounding");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("UNVERIFIED"),
                                 ContainsRegex("warning: .* is unverified: output 9 is"),
                                 HasSubstr("0 cases verified, 1 unverified, 0 failed")));
  EXPECT_EQ(row()["status"].text(), "unverified");
  EXPECT_GT(number(row()["real_time"]), 0);
  EXPECT_THAT(run("coarse_softmax").out, HasSubstr("unverified: the softmax is off"));
}

TEST_F(Board, AnOpThatTheHostLacksGivesATimeMarkedUnverified) {
  const auto graph = two_subgraphs("tanh");
  for (xir::Subgraph* part : graph->get_root_subgraph()->get_children())
    part->set_attr<std::string>("dpu_name", "DPUCZDX8G_ISA1_B4096");
  const Outcome outcome = run("no_fingerprint", "--input " + save("custom.xmodel", *graph));
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out,
              HasSubstr("unverified: there is no reference: it has the unsupported op 'tanh'"));
}

TEST_F(Board, APublicModelWithACustomOpGivesATimeMarkedUnverified) {
  const fs::path model = public_file("xmodel/tf2_custom_op_b4096.xmodel");
  if (model.empty()) GTEST_SKIP() << no_public_files;
  EXPECT_THAT(run("no_fingerprint", "--input " + model.string()).out,
              HasSubstr("unverified: there is no reference: it has the unsupported op 'Mylayer'"));
}

TEST_F(Board, AnAbortOrAnErrorOfVartIsStatus3) {
  for (const auto& [behaviour, cause] :
       std::map<std::string, std::string>{{"abort_at_once", "bitstream is gone"},
                                          {"abort_later", "signal 6"},
                                          {"status", "the status 7"}}) {
    const Outcome outcome = run(behaviour, "--min-time 20");
    EXPECT_EQ(outcome.status, 3) << behaviour;
    EXPECT_THAT(outcome.out, HasSubstr(cause));
  }
  EXPECT_EQ(kerngauge("--device dpu --benchmark_filter=^dpu", playing("abort_at_once")).status, 3);
}

class DpuVerb : public Board {
 protected:
  void SetUp() override {
    Board::SetUp();
    if (!has_module("images")) GTEST_SKIP() << "this build has no OpenCV";
  }
};

TEST_F(DpuVerb, GivesStatus3ForAnAbortOfVart) {
  const Outcome outcome = verb("", playing("abort_later"), 60);
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, ContainsRegex("^kerngauge: VART aborted: .*timed out\n$"));
}

TEST_F(DpuVerb, PrintsVitisAisLines) {
  const Outcome one = verb("", playing(""));
  EXPECT_THAT(one.out, testing::MatchesRegex("FPS=[0-9.]+\nE2E_MEAN=[0-9.]+\nDPU_MEAN=[0-9.]+\n"))
      << one;
  EXPECT_THAT(one.err, AllOf(HasSubstr("bit for bit"), HasSubstr("72.7"), Not(HasSubstr("host"))));
  const Outcome several = verb("-t 8 -l " + path("report"), playing(""));
  EXPECT_EQ(several.out, "");
  EXPECT_THAT(read_file(path("report")), testing::MatchesRegex("FPS=[0-9.]+\n"));
  EXPECT_THAT(verb("", playing("other_rounding")).err, HasSubstr("warning: unverified"));
  EXPECT_EQ(verb("-t 3", playing("bad_core")).status, 3);
  // At 20 ms a frame, no clock can find more than 50 in a second.
  EXPECT_LE(std::stod(verb("", playing("slow")).out.substr(4)), 50);
}

TEST_F(DpuVerb, FallsBackToTheHostAndSaysSo) {
  EXPECT_THAT(verb("--device cpu", playing("abort_at_once")).err,
              testing::StartsWith("Running on the host"));
  verb("--device cpu -l " + path("report"));
  EXPECT_THAT(read_file(path("report")), testing::EndsWith("\nDEVICE=host\n"));
  EXPECT_TRUE(refused(kerngauge("dpu plate_num --device cpu " + image_list()), "is installed in"));
  if (has_real_dpu()) return;
  const Outcome outcome = verb("");
  EXPECT_THAT(outcome.out, testing::StartsWith("FPS="));
  EXPECT_THAT(outcome.err, testing::StartsWith("There is no DPU here. Running on the host"));
  EXPECT_THAT(kerngauge("dpu mobilenet_v1_0_25_128_tf -s 0.01 " + image_list()).err,
              HasSubstr("with seeded weights"));
}

TEST_F(DpuVerb, ReadsListsAsPeopleSaveThem) {
  image_list();
  const auto with_list = [&](const std::string& content, const std::string& more = "") {
    return kerngauge(fmt::format("dpu {} {} -s 0.01 --device cpu {}", save_classifier("m.xmodel"),
                                 write("list/l", content), more));
  };
  using namespace std::string_literals;
  write("list/caf\xE9.pgm", "P5 1 1 255 x");
  for (const std::string& content : {"\xEF\xBB\xBF\r\na.pgm \r\n\r\n  ./sub/b c.ppm"s,
                                     path("list/a.pgm"), "a.pgm\ra.pgm\r"s, "caf\xE9.pgm\n"s,
                                     "\xFF\xFE"
                                     "a\0.\0p\0g\0m\0\r\0\n\0"s}) {
    EXPECT_EQ(with_list(content).status, 0) << content;
  }
  EXPECT_TRUE(refused(with_list("\r\n \n"), "lists no image"));
  EXPECT_TRUE(refused(with_list("a.pgm\n\nabsent.jpg\n"), "line 3: cannot read absent.jpg"));
  EXPECT_TRUE(refused(with_list("images.list\n"), "line 1: OpenCV finds no image"));
  EXPECT_TRUE(refused(with_list("a.pgm\n", "-l " + path("list/l")), "is an input"));
  EXPECT_EQ(read_file(path("list/l")), "a.pgm\n");
  EXPECT_TRUE(refused(with_list("a.pgm\n", "-t 0"), "from 1 to 1024"));
  EXPECT_TRUE(refused(kerngauge("dpu resnet5 " + image_list()), "the nearest are resnet50"));
}

}  // namespace
}  // namespace kerngauge::test
