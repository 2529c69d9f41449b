// The `dpu` workload on the host, and the files that it is given.
#include <numbers>
#include <xir/attrs/attrs.hpp>

#include "kernels/softmax/int8.hpp"
#include "tests/dpu/support.hpp"

namespace kerngauge::test {
namespace {

class Dpu : public WithModels {
 protected:
  static Outcome verify(const std::string& input, const std::string& environment = "") {
    return kerngauge(fmt::format("verify ^dpu --device cpu --threads 1 --input '{}'", input),
                     environment);
  }
  static Json first_row(const std::string& arguments, const std::string& environment = "") {
    const Outcome outcome = kerngauge(
        "run ^dpu --device cpu --rounds 1 --min-time 0.001 --out - " + arguments, environment);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return iteration_rows(outcome.json()).at(0);
  }
};

TEST_F(Dpu, ARunReportsFramesLatencyAndItsPartsAndSaysThatItIsTheHost) {
  const Outcome outcome = kerngauge(
      "run ^dpu --device cpu --set model=mobilenet_v1_0_25_128_tf --threads 3 --rounds 2 --out " +
      path("r.json"));
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("not the speed of any DPU"), HasSubstr("cpu (host)"),
                    ContainsRegex("frames/s +GOP/s +latency +p99 +pre +subgraphs +post\n")));
  for (const Json& row : iteration_rows(read_json("r.json"))) {
    EXPECT_EQ(row["name"].text(),
              "dpu/vart/cpu/model:mobilenet_v1_0_25_128_tf/threads:3/steady/manual_time");
    EXPECT_NEAR(number(row["items_per_second"]) * number(row["real_time"]), 1e9, 1);
    EXPECT_NEAR(number(row["operations_per_second"]) / number(row["items_per_second"]), 27.15e6,
                0.3e6);
    EXPECT_NEAR(number(row["preprocessing_ns"]) + number(row["subgraphs_ns"]) +
                    number(row["postprocessing_ns"]),
                number(row["latency_mean_ns"]), 1);
    EXPECT_GE(number(row["latency_p99_ns"]), number(row["latency_median_ns"]));
    EXPECT_EQ(row["ceiling"].text(), "i8");
    EXPECT_EQ(row["notes"]["postprocessing"].text(), "softmax (c)");
  }
}

TEST_F(Dpu, EveryPhaseThatItHasRunsWithAVerbAndWithout) {
  const std::string selection =
      " --phase all --threads 1,2 --device cpu --input " + save_classifier("m.xmodel");
  EXPECT_THAT(kerngauge("run ^dpu --rounds 1 --min-time 0.001" + selection).out,
              HasSubstr("6 cases verified, 0 failed"));
  const Outcome outcome =
      kerngauge("--benchmark_min_time=0.001 --benchmark_filter=^dpu --benchmark_out=-" + selection);
  EXPECT_GT(number(iteration_rows(outcome.json()).at(0)["latency_p99_ns"]), 0) << outcome;
  EXPECT_THAT(iteration_rows(outcome.json()).at(0)["label"].text(),
              HasSubstr("not the speed of any DPU"));
}

TEST_F(Dpu, ABatchIsRefusedOnTheHostWithAHint) {
  const Outcome outcome = kerngauge("list ^dpu --device cpu --set batch=3");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("'batch'; dpu has it only on other devices"));
}

TEST_F(Dpu, SubgraphsFeedEachOtherThroughConversions) {
  const Outcome outcome = kerngauge(fmt::format("verify ^dpu --threads 1 --input {} --dump {}",
                                                save("two.xmodel", *two_subgraphs()), path("out")));
  ASSERT_EQ(outcome.status, 0) << outcome;
  const std::string dump = read_file(path("out/dpu_vart_cpu_model-two_threads-1_steady.npy"));
  EXPECT_THAT(dump, AllOf(HasSubstr("i1"), HasSubstr("(1, 1, 2, 1")));
  const Values pixels = random_values(8, 1);
  for (std::size_t half = 0; half < 2; ++half) {
    int largest = 0;
    for (std::size_t i = 0; i < 4; ++i)
      largest = std::max<int>(largest, static_cast<std::uint8_t>(pixels[(4 * half) + i]));
    EXPECT_EQ(static_cast<std::int8_t>(dump[dump.size() - 2 + half]),
              4 * std::floor((((largest >> 1) - 64) / 4.0) + 0.5));
  }
}

TEST_F(Dpu, EachFaultOfAFileIsNamed) {
  const std::string whole = read_file(save_classifier("whole.xmodel"));
  EXPECT_TRUE(refused(verify(path("absent.xmodel")), "No such file"));
  EXPECT_TRUE(refused(verify(write("empty.xmodel", "")), "it is empty"));
  EXPECT_TRUE(refused(verify(write("cut.xmodel", whole.substr(0, whole.size() / 2))), "cut short"));
  EXPECT_TRUE(refused(verify(write("text.xmodel", "version https://git-lfs.github.com/spec/v1\n")),
                      "git lfs pull"));
  EXPECT_TRUE(refused(verify(write("blank.xmodel", "\nhello\n")), "not an .xmodel"));
  EXPECT_TRUE(
      refused(verify(save("op.xmodel", *two_subgraphs("tanh"))), "unsupported op 'tanh' between"));

  const auto changed = [&](const std::function<void(xir::Graph&)>& change) {
    const auto graph = compiled(small_classifier());
    change(*graph);
    return verify(save("changed.xmodel", *graph));
  };
  EXPECT_TRUE(refused(
      changed([](xir::Graph& graph) { dpu_part(graph).set_attr<std::string>("device", "CPU"); }),
      "not compiled"));
  EXPECT_TRUE(refused(changed([](xir::Graph& graph) {
                        dpu_part(graph).set_attr<std::string>("dpu_name", "DPUCAHX8H_ISA2");
                      }),
                      "compiled for DPUCAHX8H_ISA2"));
  EXPECT_TRUE(refused(kerngauge("verify --input " + path("changed.xmodel")), "DPUCAHX8H_ISA2"));
  EXPECT_TRUE(refused(changed([](xir::Graph& graph) {
                        add_op(graph, "reorg-fix", graph.get_op("001_conv_op"),
                               attributes_of({{"scale", 2}, {"reverse", false}}), &dpu_part(graph));
                      }),
                      "unsupported op 'reorg-fix'"));
  EXPECT_TRUE(refused(changed([](xir::Graph& graph) {
                        xir::Op& op = *graph.get_op("001_conv_op");
                        for (const char* shift : {"hsigmoid_in", "shift_hsigmoid", "shift_hswish",
                                                  "shift_bias", "shift_cut"})
                          op.set_attr(shift, 1);
                        op.set_attr<std::string>("nonlinear", "HSWISH");
                      }),
                      "unsupported activation HSWISH"));
  EXPECT_TRUE(refused(changed([](xir::Graph& graph) {
                        graph.get_tensor("001_conv_op")->set_attr("fix_point", 1 << 30);
                      }),
                      "has the fix point 1073741824"));
  EXPECT_TRUE(refused(changed([](xir::Graph& graph) {
                        graph.get_tensor("001_conv_op")->set_attr("fix_point", 1.5);
                      }),
                      "wrong type"));
  for (const char* name : {"device", "dpu_name", "dpu_fingerprint"}) {
    EXPECT_TRUE(refused(changed([&](xir::Graph& graph) { dpu_part(graph).set_attr(name, true); }),
                        fmt::format("'{}' has the wrong type", name)));
  }
  EXPECT_TRUE(refused(changed([](xir::Graph& graph) {
                        graph.get_op("001_conv_weights")->set_attr("data", std::vector<char>(3));
                      }),
                      "sizes that do not fit"));
  for (const int offset : {-1, 785, 1 << 30}) {
    EXPECT_TRUE(refused(
        changed([&](xir::Graph& graph) {
          graph.get_op("001_conv_weights")->set_attr("data", std::vector<char>());
          graph.get_tensor("001_conv_weights")->set_attr("reg_id", 0)->set_attr("ddr_addr", offset);
          dpu_part(graph).set_attr(
              "reg_id_to_parameter_value",
              std::map<std::string, std::vector<char>>{{"REG_0", std::vector<char>(1000)}});
        }),
        fmt::format("216 weights at offset {}, outside the 1000 bytes", offset)));
  }
}

TEST_F(Dpu, InAFolderABadModelCostsOnlyItsOwnCases) {
  save_classifier("zoo/good/good.xmodel");
  save_classifier("zoo/a/twin.xmodel");
  save_classifier("zoo/b/twin.XMODEL");
  save_classifier("zoo/caf\xE9\n.xmodel");
  save_classifier("zoo/centerpoint_0_pt/centerpoint_0_pt.xmodel");
  save("zoo/centerpoint_1_pt/centerpoint_1_pt.xmodel", *two_subgraphs());
  write("zoo/bad.xmodel", "text");
  write("zoo/._good.xmodel", "a resource fork");
  write("zoo/good/good.prototxt", "");
  const Outcome outcome = verify(path("zoo"));
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out,
              AllOf(ContainsRegex("FAILED dpu/vart/cpu/model:bad/.*not an .xmodel"),
                    ContainsRegex("model:a%2Ftwin/.* ok"), ContainsRegex("model:caf%E9%0A/.* ok"),
                    ContainsRegex("model:centerpoint_0_pt\\+centerpoint_1_pt/.* ok"),
                    HasSubstr("5 cases verified, 1 failed")));
  EXPECT_TRUE(
      refused(kerngauge("list ^dpu --set model=good --input " + path("zoo")), "with a pattern"));
  fs::create_directory(path("none"));
  EXPECT_TRUE(refused(verify(path("none")), "holds no .xmodel"));
}

TEST_F(Dpu, AModelThatIsReplacedOrGoneDoesNotSlipOutOfTheGate) {
  const std::string one = save_classifier("zoo/one.xmodel");
  save("zoo/two.xmodel", *two_subgraphs());
  const auto run = [&](const std::string& input, const std::string& more) {
    return kerngauge(
        fmt::format("run ^dpu --device cpu --threads 1 --rounds 1 --min-time 0.001 --input {} {}",
                    input, more));
  };
  const auto keep = [&] {
    run(path("zoo"), "--out " + path("r.json"));
    calm("r.json");
    return kerngauge(fmt::format("baseline save {} --baselines {}", path("r.json"), path("kept")));
  };
  const std::string gate =
      "--threshold 10000% --single-threshold 10000% --against " + path("r.json");
  ASSERT_EQ(keep().status, 0);
  EXPECT_THAT(run(one, gate).out,
              AllOf(ContainsRegex("model:one.*Verdict: "), Not(HasSubstr("model:two"))));

  fs::remove(path("zoo/two.xmodel"));
  const Outcome gone = run(path("zoo"), gate);
  EXPECT_EQ(gone.status, 3) << gone;
  EXPECT_THAT(gone.out, ContainsRegex("model:two[^\n]*missing"));

  save("zoo/one.xmodel", *compiled(small_classifier(12)));
  const Outcome replaced = run(one, gate);
  EXPECT_EQ(replaced.status, 3) << replaced;
  EXPECT_THAT(replaced.out, HasSubstr("another input"));
  EXPECT_THAT(keep().out, HasSubstr("has another input now"));
  EXPECT_THAT(kerngauge("baseline show --baselines " + path("kept")).out,
              ContainsRegex("model:one/threads:1/steady +1 "));
}

TEST_F(Dpu, ResultsDoNotGiveAwayTheHomeFolder) {
  write("alice/zoo/bad.xmodel", "text");
  for (const char* command : {"run ^dpu --out -", "--benchmark_filter=^dpu --benchmark_out=-"}) {
    EXPECT_THAT(
        kerngauge(fmt::format("{} --input {}", command, path("alice/zoo")), "HOME=" + path("alice"))
            .out,
        AllOf(HasSubstr("~/zoo/bad.xmodel"), Not(HasSubstr("alice"))));
  }
}

TEST_F(Dpu, ABareNameIsLookedUpAmongTheInstalledModels) {
  const std::string file = save_classifier("models/plate_num/plate_num.xmodel");
  const std::string folder = "VAI_LIBRARY_MODELS_DIR=" + path("models");
  const Json row = first_row("--input plate_num", folder);
  EXPECT_THAT(row["name"].text(), HasSubstr("/model:plate_num/"));
  EXPECT_EQ(row["input_digest"].text(), file_digest(file));
  EXPECT_TRUE(refused(verify("pmg_pt", folder),
                      "no model of that name is installed in ., " + path("models")));
  EXPECT_TRUE(refused(kerngauge("list ^dpu --set model=pmg_pt"), "'--input pmg_pt'"));
  EXPECT_TRUE(refused(kerngauge("list ^dpu --set model=resnet5O"), "the nearest are resnet50,"));
}

TEST_F(Dpu, ClassifiersGetTheSoftmaxThatVitisAiWouldChoose) {
  const std::string input =
      "--threads 1 --input " + save("resnet18.xmodel", *compiled(small_classifier(12)));
  EXPECT_EQ(first_row(input)["notes"]["postprocessing"].text(), "softmax (simd)");
  EXPECT_EQ(first_row(input, "XLNX_ENABLE_C_SOFTMAX=1")["notes"]["postprocessing"].text(),
            "softmax (c)");
  EXPECT_EQ(first_row("--threads 1 --input " +
                      save_classifier("features.xmodel"))["notes"]["postprocessing"]
                .text(),
            "left out");
}

TEST(Softmax, OfInt8IsAccurateAtEveryFixPointAndOnEverySimdTarget) {
  for_each_simd_target([] {
    for (int fix_point = -8; fix_point <= 8; ++fix_point) {
      for (std::size_t classes = 1; classes <= softmax::most_simd_classes; ++classes) {
        const Values logits = random_values(classes, classes);
        for (softmax::Int8Function* way : {softmax::plain, softmax::simd}) {
          std::vector<float> output(classes);
          way(logits, fix_point, output.data());
          ASSERT_LT(softmax::largest_error(logits, fix_point, output.data()), softmax::tolerance)
              << classes << " " << fix_point;
        }
      }
    }
  });
  const std::array uneven{0.5F, 0.5F};
  EXPECT_NEAR(softmax::largest_error(Values{0, 2}, 1, uneven.data()),
              (0.5 * (1 + std::numbers::e)) - 1, 1e-9);
}

TEST_F(Dpu, ThePublicModelsRunOrAreExplained) {
  if (public_file("xmodel").empty()) GTEST_SKIP() << no_public_files;
  const Outcome outcome = verify(public_file("xmodel"));
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out, AllOf(ContainsRegex("densebox_640_360_b3136/.* ok"),
                                 ContainsRegex("mnist_b4096/.* ok"),
                                 ContainsRegex("ssd_adas_pruned_0_95_b3136/.* ok"),
                                 HasSubstr("3 cases verified, 3 failed")));
  EXPECT_TRUE(
      refused(verify(public_file("xmodel/resnet20_cifar_quantised.xmodel")), "not compiled"));
  EXPECT_TRUE(refused(verify(public_file("xmodel/resnet20_cifar_versal.xmodel")), "DPUCVDX8G"));
  EXPECT_TRUE(refused(verify(public_file("xmodel/tf2_custom_op_b4096.xmodel")), "'Mylayer'"));
}

}  // namespace
}  // namespace kerngauge::test
