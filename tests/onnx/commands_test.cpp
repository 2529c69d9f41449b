// ONNX files as a user gives them to the program.
#include <cmath>
#include <cstring>

#include "tests/onnx/writer.hpp"

namespace kerngauge::test {
namespace {

class OnnxFiles : public InFolder {
 protected:
  static OnnxWriter gated(const Dims& input = {1, 3, 8, 8}, int opset = 17) {
    OnnxWriter w(input, opset);
    w.conv(w.node("Sigmoid", {w.conv("x", 3, 4)}), 4, 2);
    return w;
  }

  Outcome estimate(const std::string& bytes) {
    return kerngauge("estimate " + write("net/m.onnx", bytes));
  }

  /// Moves the first weights to a file of that name beside the model, after five other bytes.
  static std::string move_weights_out(OnnxWriter& w, const std::string& location) {
    onnx::TensorProto& tensor = *w.model.mutable_graph()->mutable_initializer(0);
    tensor.set_data_location(onnx::TensorProto::EXTERNAL);
    for (const auto& [key, value] :
         std::map<std::string, std::string>{{"location", location},
                                            {"offset", "5"},
                                            {"length", std::to_string(tensor.raw_data().size())}}) {
      onnx::StringStringEntryProto& entry = *tensor.add_external_data();
      entry.set_key(key);
      entry.set_value(value);
    }
    return "start" + *std::unique_ptr<std::string>(tensor.release_raw_data());
  }
};

class OnnxRuns : public OnnxFiles {
 protected:
  void SetUp() override {
    OnnxFiles::SetUp();
    if (!has_module("vart")) GTEST_SKIP() << "there is no VART";
  }
  static Outcome run(const std::string& arguments) {
    return kerngauge("run ^dpu --device cpu --threads 1 --rounds 3 --min-time 0.001 " + arguments);
  }
  Floats last_dumped(std::size_t count) {
    const std::string dumped = read_file(path("y.npy"));
    Floats values(count);
    std::memcpy(values.data(), &dumped.at(dumped.size() - (count * sizeof(float))),
                count * sizeof(float));
    return values;
  }
};

TEST_F(OnnxFiles, AnEstimateNamesTheHostsNodesAndWhatTheyCost) {
  const Outcome outcome = kerngauge(
      fmt::format("estimate {} --json {}", write("a.ONNX", gated().bytes()), path("e.json")));
  EXPECT_THAT(outcome.out, HasSubstr("Sigmoid 'Sigmoid1'")) << outcome;
  const Json answer = read_json("e.json");
  const Json& host = answer["layers"].elements().at(1);
  EXPECT_EQ(host["name"].text() + host["op"].text() + host["limit"].text(), "Sigmoid1SigmoidARM");
  EXPECT_GT(number(host["ms"]), 0);
  EXPECT_LT(number(host["ms"]), number(answer["arm_ms"]));
  EXPECT_EQ(number(answer["operations"]), 2 * 64 * 9 * ((3 * 4) + (4 * 2)));
  EXPECT_EQ(kerngauge("estimate --processor dlhdl " + path("a.ONNX")).status, 0);
}

TEST_F(OnnxFiles, EachFaultOfAFileIsNamed) {
  const std::string whole = gated().bytes();
  EXPECT_TRUE(refused(estimate(""), "it is empty"));
  EXPECT_TRUE(refused(estimate(whole.substr(0, whole.size() / 2)), "cut short"));
  EXPECT_TRUE(refused(estimate("version https://git-lfs.github.com/spec/v1\noid sha256:0\n"),
                      "git lfs pull"));
  EXPECT_TRUE(refused(estimate("<html>Not found</html>"), "not an ONNX"));
  EXPECT_TRUE(refused(estimate(gated({1, 3, 8, 8}, 8).bytes()), "opset 8, and those from 9 to 20"));
  EXPECT_TRUE(refused(estimate(gated({1, 3, 8, 8}, 21).bytes()), "opset 21"));
  EXPECT_TRUE(
      refused(estimate(gated({0, 3, 0, 0}).bytes()), "the input 'x' has the shape ?x3x?x?"));
  EXPECT_TRUE(refused(estimate(gated({1, 5, 8, 8}).bytes()),
                      "the node Conv 'Conv0' has weights of 4x3x3x3"));
  EXPECT_TRUE(refused(estimate(gated({1, 3, 1 << 20, 1 << 20}).bytes()), "the limits are"));
  EXPECT_TRUE(refused(estimate(gated().bytes({"other"})), "no node gives its output 'other'"));
  OnnxWriter w = gated();
  w.node("NonZero", {w.node("Einsum", {"Conv2_out"})});
  EXPECT_TRUE(
      refused(estimate(w.bytes()),
              "the op Einsum of the node 'Einsum3', nor the op NonZero of the node 'NonZero4'"));
  EXPECT_EQ(estimate(w.bytes({"Conv2_out"})).status, 0);
}

TEST_F(OnnxFiles, WeightsMayLieBesideTheFileAndNowhereElse) {
  const auto with_weights_in = [&](const std::string& location) {
    OnnxWriter w = gated();
    const std::string weights = move_weights_out(w, location);
    write("secret", weights);
    write("net/sub/w.data", weights);
    write("net/short.data", weights.substr(0, 20));
    return estimate(w.bytes());
  };
  EXPECT_EQ(with_weights_in("sub/w.data").status, 0);
  fs::create_symlink(path("secret"), path("net/link"));
  fs::create_directory_symlink(path(""), path("net/up"));
  for (const std::string& outside :
       Words{"../secret", path("secret"), "sub/../../secret", "link", "up/secret"})
    EXPECT_TRUE(refused(with_weights_in(outside), "outside the model's folder")) << outside;
  EXPECT_TRUE(refused(with_weights_in("lost.data"), "'lost.data', and there is no such file"));
  EXPECT_TRUE(refused(with_weights_in("sub"), "no such file"));
  EXPECT_TRUE(refused(with_weights_in("short.data"), "cut short at 20 bytes"));
}

TEST_F(OnnxFiles, ThePublicExportsHaveTheirExportersOperations) {
  if (public_file("onnx/resnet18.tar.xz").empty()) GTEST_SKIP() << no_public_files;
  const std::map<std::string, double> counts{{"resnet18", 3628146688},
                                             {"efficientnet_b0", 771629504},
                                             {"mobilenet_v3_small", 113020800},
                                             {"densenet121", 5668323328}};
  for (const auto& [name, operations] : counts) {
    ASSERT_EQ(execute(fmt::format("tar xf {} -C {}",
                                  public_file("onnx/" + name + ".tar.xz").string(), path("")))
                  .status,
              0);
    const Json answer = kerngauge("estimate --json - " + path(name + ".onnx")).json();
    EXPECT_NEAR(number(answer["operations"]) / operations, 1, 0.02) << name;
    if (name != "resnet18") continue;
    EXPECT_NEAR(
        number(answer["fps"]) / number(kerngauge("estimate --json - resnet18").json()["fps"]), 1,
        0.05);
  }
  if (has_module("vart")) {
    EXPECT_THAT(kerngauge("verify ^dpu --threads 1 --device cpu --input " + path("")).out,
                HasSubstr("4 cases verified, 0 failed"));
  }
}

TEST_F(OnnxRuns, ARunTimesTheHostsNodesAndEachLayer) {
  const Outcome outcome = run(fmt::format("--layers --input {} --out {}",
                                          write("a.onnx", gated().bytes()), path("r.json")));
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("host nodes"), HasSubstr("so the host does: Sigmoid 'Sigmoid1'"),
                    ContainsRegex("Sigmoid1 +Sigmoid \\(host\\)")))
      << outcome;
  for (const Json& row : iteration_rows(read_json("r.json"), "dpu/")) {
    EXPECT_GT(number(row["host_subgraphs_ns"]), 0);
    double share = 0, operations = 0, slowest = INFINITY;
    for (const Json& layer : row["layers"].elements()) {
      EXPECT_GT(number(layer["ms"]), 0);
      EXPECT_LE(number(layer["ms"]), std::exchange(slowest, number(layer["ms"])));
      EXPECT_EQ(number(layer["ceiling_share"]) > 0, !layer["on_host"].get_or(true));
      share += number(layer["share"]);
      operations += number(layer["operations"]);
    }
    EXPECT_EQ(row["layers"].elements().size(), 3);
    EXPECT_NEAR(share, 1, 1e-9);
    EXPECT_NEAR(operations, number(row["operations_per_second"]) / number(row["items_per_second"]),
                1e-3);
  }
  EXPECT_THAT(run("--input " + path("a.onnx") + " --out -").out, Not(HasSubstr("\"layers\"")));
  EXPECT_TRUE(
      refused(kerngauge("run ^softmax --layers"), "--layers needs a case of the workload 'dpu'"));
}

TEST_F(OnnxRuns, AChangeToTheWeightsBesideTheFileChangesTheDigest) {
  OnnxWriter w = gated();
  std::string weights = move_weights_out(w, "w.data");
  const auto digest = [&] {
    write("w.data", weights);
    return iteration_rows(run("--out - --input " + write("a.onnx", w.bytes())).json(), "dpu/")
        .at(0)["input_digest"]
        .text();
  };
  const std::string before = digest();
  weights[5] ^= 1;
  EXPECT_NE(digest(), before);
}

TEST_F(OnnxRuns, NamesThatRepeatOrDriveATerminalDoNoHarm) {
  OnnxWriter w = gated();
  w.conv(w.conv("Conv2_out", 2, 2), 2, 2);
  const Words names{"x", "\x1B[2J\"\xFF", "x", "x_op", "x"};
  for (int i = 0; i < 5; ++i)
    w.model.mutable_graph()->mutable_node(i)->set_name(names[static_cast<std::size_t>(i)]);
  const std::string file = write("a.onnx", w.bytes());
  for (const Outcome& outcome : {run("--layers --input " + file + " --out " + path("r.json")),
                                 kerngauge("estimate " + file)}) {
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.out, Not(HasSubstr("\x1B")));
  }
  EXPECT_EQ(iteration_rows(read_json("r.json"), "dpu/").at(0)["layers"].elements().size(), 5);
  EXPECT_EQ(kerngauge("estimate --json - " + file).json()["layers"].elements().size(), 5);
}

TEST_F(OnnxRuns, AWeightThatIsNoNumberIsStatus2) {
  OnnxWriter w({1, 1, 2, 2});
  w.node("Conv", {"x", w.floats({1, 1, 1, 1}, {NAN})});
  EXPECT_TRUE(refused(run("--input " + write("a.onnx", w.bytes())), "infinite or not a number"));
}

TEST_F(OnnxRuns, ListedImagesGoInAsRgbWithTheirMeansAndScales) {
  if (!has_module("images")) GTEST_SKIP() << "there is no OpenCV";
  OnnxWriter w({1, 3, 2, 2});
  w.node("GlobalMaxPool", {"x"});
  write("a.ppm", "P3 1 1 255 200 100 0\n");
  write("b.ppm", "P3 1 1 255 8 36 64\n");
  const std::string command =
      fmt::format("dpu {} {} -s 0.001 --device cpu ", write("a.onnx", w.bytes()),
                  write("list", "a.ppm\nb.ppm\n"));
  const Outcome outcome =
      kerngauge(command + "--mean 72,36,0 --scale 0.0078125 --dump " + path("y.npy"));
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(read_file(path("y.npy")), HasSubstr("(2, 3, 1, 1"));
  EXPECT_THAT(last_dumped(6), ElementsAre(1, 0.5, 0, -0.5, 0, 0.5));
  EXPECT_TRUE(refused(kerngauge(command + "--mean 1,2"), "one for each channel"));
  EXPECT_TRUE(refused(kerngauge("dpu squeezenet --mean 1 --device cpu " + path("list")),
                      "are for an ONNX file"));
}

TEST_F(OnnxRuns, ADumpHasTheFilesOwnShapeAndWhatTheHostComputesIsNotRounded) {
  if (!has_module("images")) GTEST_SKIP() << "there is no OpenCV";
  OnnxWriter w({1, 3, 1, 2});
  w.model.mutable_graph()->mutable_input(0)->mutable_type()->mutable_tensor_type()->set_elem_type(
      onnx::TensorProto::UINT8);
  const std::string pixels = w.node("Cast", {"x"}, {{"to", int{onnx::TensorProto::FLOAT}}});
  const std::string boxes = w.node("Conv", {pixels, w.floats({1, 3, 1, 1}, {4, 0, 0})});
  const std::string scores =
      w.node("Sigmoid", {w.node("Conv", {pixels, w.floats({1, 3, 1, 1}, {0, 1.0F / 64, 0})})});
  const std::string joined = w.node("Concat", {boxes, scores}, {{"axis", 1}});
  Floats weights(903);
  weights[897] = 1;
  const std::string label = w.node(
      "ArgMax", {w.node("Conv", {pixels, w.floats({301, 3, 1, 1}, weights)})}, {{"axis", 1}});
  write("a.ppm", "P3 2 1 255 200 64 0 100 0 0\n");
  const std::string command = fmt::format("dpu {} {} -s 0.001 --device cpu --dump {} ",
                                          write("a.onnx", w.bytes({joined, label})),
                                          write("list", "a.ppm\n"), path("y.npy"));
  EXPECT_THAT(kerngauge(command).err, HasSubstr("as 1x2x1x2 floats; --output chooses among all 2"));
  EXPECT_THAT(last_dumped(4), ElementsAre(800, 400, testing::FloatNear(0.7310586F, 1e-6F), 0.5));
  ASSERT_EQ(kerngauge(command + "--output " + label).status, 0);
  EXPECT_THAT(last_dumped(2), ElementsAre(299, 299));
  EXPECT_TRUE(refused(kerngauge(command + "--output y"), "no output 'y', but '" + joined));
}

TEST_F(OnnxFiles, AnExportThatCannotBeReadGetsAdvice) {
  OnnxWriter w = gated();
  onnx::GraphProto& graph = *w.model.mutable_graph();
  onnx::ValueInfoProto& input = *graph.add_input() = graph.input(0);
  input.set_name(graph.node(0).input(1));
  for (int i = 0; i < 4; ++i)
    input.mutable_type()->mutable_tensor_type()->mutable_shape()->mutable_dim(i)->set_dim_value(
        graph.initializer(0).dims(i));
  graph.mutable_initializer(0)->set_name("unused");
  EXPECT_TRUE(refused(estimate(w.bytes()), "export_params=True"));
  w.node("DynamicQuantizeLinear", {"x"});
  EXPECT_TRUE(refused(estimate(w.bytes()), "quantised statically"));
}

}  // namespace
}  // namespace kerngauge::test
