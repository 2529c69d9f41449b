// What becomes of each kind of node, and whether the int8 model still computes the float graph.
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "devices/random.hpp"
#include "kernels/dpu/inference.hpp"
#include "models/onnx/file.hpp"
#include "models/onnx/ops/ops.hpp"
#include "models/onnx/quantise.hpp"
#include "tests/onnx/writer.hpp"

namespace kerngauge::test {
namespace {

namespace ours = models::onnx;
using models::Model;
using models::RealFrame;

/// The graph as it is written, in floats. Maps go in and come out with their channels last.
Floats in_floats(const fs::path& file, const Floats& input, bool input_as_given = false) {
  ours::Graph graph = ours::read_file(file);
  ours::Tensor& x = graph.tensors.at("x");
  const Dims& in = x.dims;
  x = x.rank() != 4 || input_as_given
          ? ours::tensor_of(in, input)
          : transposed(ours::tensor_of({in[0], in[2], in[3], in[1]}, input), {0, 3, 1, 2});
  ours::evaluate_all(graph.nodes, graph.tensors, graph.outputs);
  const ours::Tensor& y = graph.tensors.at(graph.outputs[0]);
  return (y.rank() == 4 ? transposed(y, {0, 2, 3, 1}) : y).floats();
}

Floats in_int8(const Model& model, const Floats& input) {
  dpu::Picture picture;
  for (const std::int8_t value : ours::quantised_at(input, dpu::model_inputs(model)[0]->fix_point))
    picture.push_back(static_cast<std::uint8_t>(value + 128));
  const dpu::Inference problem{std::make_shared<Model>(model)};
  const models::Layer& output = dpu::first_output(model);
  std::vector<std::size_t> indices(output.shape.size());
  std::iota(indices.begin(), indices.end(), 0);
  Floats reals;
  for (const Expected& each : dpu::reference(
           problem,
           std::make_shared<dpu::Frames>(problem.model, std::vector<dpu::Picture>(1, picture)),
           indices))
    reals.push_back(static_cast<float>(std::ldexp(each.value, -output.fix_point)));
  return reals;
}

/// "conv depthwise [Sigmoid+Mul] add", without what only names values.
std::string outline(const Model& model) {
  Words words;
  for (const models::Stage& stage : model.stages) {
    if (stage.host) words.push_back('[' + stage.host->ops() + ']');
    for (const models::Layer& layer : stage.network.layers) {
      if (!stage.host && !layer.inputs.empty() && layer.op != models::Op::reshape)
        words.emplace_back(op_name(layer.op));
    }
  }
  return fmt::format("{}", fmt::join(words, " "));
}

class OnnxPlan : public InFolder {
 protected:
  /// It also has the program verify the tuned runner on the file.
  Model check(const OnnxWriter& writer, const std::string& expected_outline,
              bool input_as_given = false) {
    const std::string file = write("net.onnx", writer.bytes());
    Floats input(dpu::picture_size(ours::read(file, {})));
    for (std::size_t i = 0; i < input.size(); ++i)
      input[i] = static_cast<float>(random_between(-1.9, 1.9, 7, i));
    Model model = ours::read(file, std::array{RealFrame{{"x", input}}});
    EXPECT_EQ(outline(model), expected_outline);
    const Floats exact = in_floats(file, input, input_as_given), rounded = in_int8(model, input);
    EXPECT_EQ(rounded.size(), exact.size());
    double signal = 0, noise = 0;
    for (std::size_t i = 0; i < std::min(exact.size(), rounded.size()); ++i) {
      signal += exact[i] * exact[i];
      noise += std::pow(exact[i] - rounded[i], 2);
    }
    EXPECT_LT(std::sqrt(noise / signal), 0.06) << expected_outline;
    if (has_module("vart")) {
      const Outcome outcome = kerngauge("verify ^dpu --threads 1 --device cpu --input " + file);
      EXPECT_EQ(outcome.status, 0) << outcome;
    }
    return model;
  }

  static std::string normalised(OnnxWriter& w, const std::string& input, int channels) {
    return w.node("BatchNormalization",
                  {input, w.weights({channels}, 0.5, 1.5), w.weights({channels}),
                   w.weights({channels}), w.weights({channels}, 0.5, 2)});
  }
};

TEST_F(OnnxPlan, PaddingScalesAndActivationsFoldIntoAConvolution) {
  OnnxWriter w({0, 4, 9, 11});
  std::string x = w.node("Pad", {"x", w.wholes({0, 0, 1, 0, 0, 0, 2, 1})});
  x = w.node("Conv", {x, w.weights({6, 2, 3, 2})},
             {{"group", 2}, {"strides", Dims{2, 1}}, {"dilations", Dims{1, 2}}});
  x = w.node("Mul", {w.weights({6, 1, 1}, 1, 4), w.node("Dropout", {normalised(w, x, 6)})});
  x = w.node("Div", {w.node("Sub", {w.number(1), x}), w.number(0.5)});
  w.node("Clip", {x, w.number(0), w.number(6)});
  const Model model = check(w, "conv");
  EXPECT_EQ(model.operations(), 2.0 * 6 * 2 * 3 * 2 * 5 * 10);
  EXPECT_EQ(model.stages[0].network.layers.back().name, "Conv1");
}

TEST_F(OnnxPlan, NothingFoldsIntoALayerThatAnotherNodeReads) {
  OnnxWriter w({1, 3, 8, 8});
  const std::string x = w.conv("x", 3, 8);
  w.node("Concat",
         {w.node("Relu", {normalised(w, x, 8)}), w.node("LeakyRelu", {x}, {{"alpha", 0.1F}}), x},
         {{"axis", 1}});
  check(w, "conv depthwise depthwise concat");
}

TEST_F(OnnxPlan, DepthwiseAndTransposedWeightsTakeTheDpusOrder) {
  OnnxWriter w({1, 4, 6, 5});
  std::string x =
      w.node("Conv", {"x", w.weights({8, 1, 3, 2})}, {{"group", 4}, {"auto_pad", "SAME_LOWER"}});
  x = w.node("ConvTranspose", {x, w.weights({8, 3, 3, 4}), w.weights({6})},
             {{"group", 2},
              {"strides", Dims{2, 3}},
              {"pads", Dims{1, 0, 1, 2}},
              {"output_padding", Dims{1, 0}}});
  check(w, "depthwise transposed_conv");
}

TEST_F(OnnxPlan, ADenseLayerReadsAMapThatShapeArithmeticFlattened) {
  OnnxWriter w({0, 3, 4, 5});
  const std::string x = w.conv("x", 3, 6);
  const std::string batch = w.node("Gather", {w.node("Shape", {x}), w.wholes({0})});
  const std::string row =
      w.node("Reshape", {x, w.node("Concat", {batch, w.wholes({-1})}, {{"axis", 0}})});
  const std::string hidden = w.node("Gemm", {row, w.weights({20, 120}), w.weights({20})},
                                    {{"transB", 1}, {"alpha", 0.5F}, {"beta", 2.0F}});
  w.node("Add",
         {w.node("MatMul", {w.node("Relu", {hidden}), w.weights({20, 30})}), w.weights({30})});
  check(w, "conv conv conv");
}

TEST_F(OnnxPlan, AFixedBatchIsReadAsOneFrame) {
  OnnxWriter w({8, 3, 4, 4});
  w.node("Gemm", {w.node("Reshape", {w.conv("x", 3, 4), w.wholes({8, -1})}), w.weights({64, 10})});
  EXPECT_EQ(ours::read(write("net.onnx", w.bytes()), {}).operations(), 2.0 * ((27 * 64) + 640));
}

TEST_F(OnnxPlan, TranspositionsOfANetworkWithItsChannelsLastCostNothing) {
  OnnxWriter w({1, 6, 7, 3});
  const std::string x = w.conv(w.node("Transpose", {"x"}, {{"perm", Dims{0, 3, 1, 2}}}), 3, 8);
  const std::string boxes = w.node("Transpose", {w.node("Reshape", {x, w.wholes({1, 2, 4, 6, 7})})},
                                   {{"perm", Dims{0, 3, 4, 1, 2}}});
  const std::string rows = w.node("Reshape", {boxes, w.wholes({1, -1, 4})});
  w.node("Concat", {rows, w.node("MatMul", {rows, w.weights({4, 4})})}, {{"axis", 1}});
  check(w, "conv conv concat", true);
}

TEST_F(OnnxPlan, AShuffleOfChannelsNeedsTheHost) {
  OnnxWriter w({1, 3, 5, 5});
  const std::string groups = w.node("Reshape", {w.conv("x", 3, 6), w.wholes({1, 2, 3, 5, 5})});
  w.conv(w.node("Reshape", {w.node("Transpose", {groups}, {{"perm", Dims{0, 2, 1, 3, 4}}}),
                            w.wholes({1, 6, 5, 5})}),
         6, 4);
  check(w, "conv [Reshape] conv");
}

TEST_F(OnnxPlan, AMapInAnotherOrderIsTurnedOnTheHost) {
  OnnxWriter w({1, 3, 5, 6});
  w.conv(w.node("Transpose", {w.conv("x", 3, 4)}, {{"perm", Dims{0, 1, 3, 2}}}), 4, 4);
  check(w, "conv [Transpose] conv");
}

TEST_F(OnnxPlan, SigmoidsGoToTheHostAsTablesAndTheirGatesComeBack) {
  OnnxWriter w({1, 3, 6, 6});
  std::string x = w.conv("x", 3, 16);
  x = w.node("Mul", {x, w.node("Sigmoid", {x})});
  const std::string mean = w.node("ReduceMean", {x}, {{"axes", Dims{2, 3}}});
  w.conv(w.node("Mul", {w.node("Sigmoid", {w.conv(mean, 16, 16, 1)}), x}), 16, 4, 1);
  const Model model = check(w, "conv [Sigmoid+Mul] average_pool conv [Sigmoid] multiply conv");
  EXPECT_EQ(model.stages[1].host.value_or(models::HostSubgraph{}).table.size(), 256);
  EXPECT_EQ(model.host_nodes_text(), "Mul 'Mul2'; Sigmoid 'Sigmoid1', 'Sigmoid5'");
}

TEST_F(OnnxPlan, TheInputAndTheHostsTensorsReachLaterSubgraphs) {
  OnnxWriter w({1, 3, 6, 6});
  const std::string early = w.node("Softmax", {w.conv("x", 3, 3)}, {{"axis", 1}});
  const std::string late = w.node("Sub", {w.conv(early, 3, 3), early});
  w.node("Add", {w.conv(late, 3, 3), "x"});
  EXPECT_EQ(dpu::model_inputs(check(w, "conv [Softmax] conv [Sub] conv add")).size(), 1);
}

TEST_F(OnnxPlan, HardSwishIsRecognisedHoweverItIsSpelled) {
  for (const int way : {0, 1, 2}) {
    OnnxWriter w({1, 3, 6, 6});
    const std::string x = w.conv("x", 3, 8);
    const std::string ramp =
        w.node("Clip", {w.node("Add", {x, w.number(3)}), w.number(0), w.number(6)});
    if (way == 0) w.node("HardSwish", {x});
    if (way == 1) w.node("Div", {w.node("Mul", {x, ramp}), w.number(6)});
    if (way == 2) w.node("Mul", {w.node("Mul", {ramp, w.number(1.0F / 6)}), x});
    check(w, "conv hard_sigmoid multiply");
  }
}

TEST_F(OnnxPlan, OnlyPoolsAndWindowsThatADpuHasAreGivenToIt) {
  const auto pooled = [&](const char* op, const OnnxWriter::Attributes& attributes,
                          const char* expected) {
    OnnxWriter w({1, 3, 10, 10});
    OnnxWriter::Attributes all = attributes;
    all.emplace("kernel_shape", Dims{3, 3});
    w.node(op, {"x"}, all);
    check(w, expected);
  };
  pooled("MaxPool", {{"strides", Dims{2, 2}}, {"ceil_mode", 1}}, "max_pool");
  pooled("MaxPool", {{"dilations", Dims{2, 2}}}, "[MaxPool]");
  pooled("AveragePool", {{"pads", Dims(4, 1)}, {"count_include_pad", 1}}, "average_pool");
  pooled("AveragePool", {{"pads", Dims(4, 1)}}, "[AveragePool]");
  OnnxWriter w({1, 3, 32, 32});
  w.node("Conv", {"x", w.weights({8, 3, 16, 16})}, {{"strides", Dims{16, 16}}});
  EXPECT_EQ(check(w, "[Conv]").operations(), 2.0 * 8 * 768 * 4);
}

TEST_F(OnnxPlan, ResizingByAWholeFactorStaysOnTheDpu) {
  const auto resized = [&](float factor, const char* mode, const char* coordinates,
                           const char* expected) {
    OnnxWriter w({1, 5, 4, 6});
    w.node("Resize", {"x", "", w.floats({4}, {1, 1, factor, 2})},
           {{"mode", mode}, {"coordinate_transformation_mode", coordinates}});
    check(w, expected);
  };
  resized(3, "nearest", "half_pixel", "upsample");
  resized(4, "linear", "half_pixel", "upsample");
  resized(8, "linear", "asymmetric", "upsample");
  resized(2, "linear", "align_corners", "[Resize]");
  resized(1.5, "nearest", "asymmetric", "[Resize]");
}

TEST_F(OnnxPlan, BothOrdersOfAPixelShuffleStayOnTheDpu) {
  for (const char* mode : {"DCR", "CRD"}) {
    OnnxWriter w({1, 3, 4, 6});
    const std::string deep = w.conv(w.node("SpaceToDepth", {"x"}, {{"blocksize", 2}}), 12, 18);
    w.node("DepthToSpace", {deep}, {{"blocksize", 3}, {"mode", mode}});
    check(w, "space_to_depth conv depth_to_space");
  }
}

TEST_F(OnnxPlan, AQuantisersNodesGiveTheFixPointsAndTheReluThatTheyImply) {
  OnnxWriter w({1, 2, 5, 5});
  const auto through = [&](const std::string& input, float scale, int type, int zero = 0) {
    const Words parameters{w.number(scale), w.integers({}, {zero}, type)};
    const std::string steps = w.node("QuantizeLinear", {input, parameters[0], parameters[1]});
    return w.node("DequantizeLinear", {steps, parameters[0], parameters[1]});
  };
  const auto conv = [&](const std::string& input) {
    const std::string steps = w.integers({2, 2, 1, 1}, {127, -128, 3, 50}, onnx::TensorProto::INT8);
    return w.node("Conv", {input, w.node("DequantizeLinear", {steps, w.number(1.0F / 256)})});
  };
  const std::string first = through(conv(through("x", 1.0F / 32, onnx::TensorProto::INT8)),
                                    1.0F / 16, onnx::TensorProto::INT8);
  through(conv(first), 0.005F, onnx::TensorProto::INT8, -128);
  const std::vector<models::Layer> layers = check(w, "conv conv").stages[0].network.layers;
  EXPECT_EQ(layers[0].fix_point, 5);
  EXPECT_EQ(layers[1].fix_point, 4);
  EXPECT_EQ(layers[1].weights.fix_point, 8);
  EXPECT_THAT(layers[1].weights.values, ElementsAre(127, -128, 3, 50));
  EXPECT_EQ(layers[1].activation, models::Activation::none);
  EXPECT_EQ(layers[2].fix_point, 6);  // 255 x 0.005 is 1.275.
  EXPECT_EQ(layers[2].activation, models::Activation::relu);
}

TEST_F(OnnxPlan, AQuantisersIntegersKeepTheirMeaningWhateverReadsThem) {
  using Reader = std::function<void(OnnxWriter&, const std::string& steps, const Words& own)>;
  const auto quantised = [&](const std::string& expected_outline, const Reader& read) {
    OnnxWriter w({1, 2, 4, 4});
    const Words own{w.number(1.0F / 32), w.integers({}, {128}, onnx::TensorProto::UINT8)};
    read(w, w.node("QuantizeLinear", {w.conv("x", 2, 2, 1), own[0], own[1]}), own);
    check(w, expected_outline);
  };
  quantised("conv max_pool conv", [](OnnxWriter& w, const std::string& steps, const Words& own) {
    const std::string cast = w.node("Cast", {steps}, {{"to", int{onnx::TensorProto::UINT8}}});
    const std::string pooled = w.node("MaxPool", {cast}, {{"kernel_shape", Dims{2, 2}}});
    w.conv(w.node("DequantizeLinear", {pooled, own[0], own[1]}), 2, 2);
  });
  quantised("conv [QuantizeLinear+DequantizeLinear]",
            [](OnnxWriter& w, const std::string& steps, const Words& own) {
              w.node("DequantizeLinear", {steps, w.number(0.5), own[1]});
            });
  quantised("conv [QuantizeLinear+Cast]",
            [](OnnxWriter& w, const std::string& steps, const Words&) {
              w.node("Cast", {steps}, {{"to", int{onnx::TensorProto::FLOAT}}});
            });
  quantised("conv [QuantizeLinear]", [](OnnxWriter&, const std::string&, const Words&) {});
}

TEST_F(OnnxPlan, NodesOutOfOrderAreSorted) {
  OnnxWriter w({1, 2, 4, 4});
  w.node("Relu", {w.conv(w.node("Sigmoid", {w.conv("x", 2, 2)}), 2, 2)});
  w.model.mutable_graph()->mutable_node()->SwapElements(0, 2);
  EXPECT_EQ(outline(ours::read(write("net.onnx", w.bytes()), {})), "conv [Sigmoid] conv");
}

TEST_F(OnnxPlan, AConvolutionOfIntegersIsReadAsThePlainOne) {
  OnnxWriter w({1, 2, 3, 3});
  const std::string scale = w.number(1.0F / 64),
                    zero = w.integers({}, {0}, onnx::TensorProto::INT8);
  const std::string sums =
      w.node("QLinearConv", {w.node("QuantizeLinear", {"x", scale, zero}), scale, zero,
                             w.integers({2, 2, 1, 1}, {64, -32, 8, 100}, onnx::TensorProto::INT8),
                             w.floats({2}, {1.0F / 64, 1.0F / 128}), zero, w.number(1.0F / 32),
                             zero, w.integers({2}, {4096, -4096}, onnx::TensorProto::INT32)});
  w.node("DequantizeLinear", {sums, w.number(1.0F / 32), zero});
  const Model model = ours::read(write("net.onnx", w.bytes()), std::array{RealFrame{}});
  const Floats outputs = in_int8(model, Floats(18, 1));
  EXPECT_THAT(Floats(outputs.begin(), outputs.begin() + 2), ElementsAre(1.5F, 0.34375F));
}

std::string unzipped(const fs::path& file, std::size_t header, std::size_t bytes) {
  std::string content(header + bytes, '\0');
  gzFile stream = gzopen(file.c_str(), "rb");
  EXPECT_EQ(gzread(stream, content.data(), static_cast<unsigned>(content.size())), content.size());
  gzclose(stream);
  return content.substr(header);
}

// The network was trained on the even digits of MNIST's test set, and has not seen the odd ones.
TEST_F(OnnxPlan, ATrainedNetworkLosesLessThanOnePointOfAccuracy) {
  const fs::path images = public_file("mnist/t10k-images-idx3-ubyte.gz");
  if (images.empty()) GTEST_SKIP() << no_public_files;
  constexpr std::size_t digits = 2000, side = 28;
  const std::string pixels = unzipped(images, 16, digits * side * side);
  const std::string labels = unzipped(public_file("mnist/t10k-labels-idx1-ubyte.gz"), 8, digits);
  const auto digit = [&](std::size_t index) {
    Floats reals;
    for (const char pixel : pixels.substr(index * side * side, side * side))
      reals.push_back(static_cast<float>(static_cast<unsigned char>(pixel)) / 255);
    return reals;
  };
  std::vector<RealFrame> frames;
  for (std::size_t i = 0; i < 200; i += 2) frames.push_back({{"x", digit(i)}});
  const Model model = ours::read("tests/data/digits.onnx", frames);
  int right_in_floats = 0, right_in_int8 = 0;
  for (std::size_t i = 1; i < digits; i += 2) {
    const auto is_right = [&](const Floats& scores) {
      return std::ranges::max_element(scores) - scores.begin() == labels[i] ? 1 : 0;
    };
    right_in_floats += is_right(in_floats("tests/data/digits.onnx", digit(i)));
    right_in_int8 += is_right(in_int8(model, digit(i)));
  }
  EXPECT_GT(right_in_floats, 960);
  EXPECT_GT(right_in_int8, right_in_floats - 10);
}

}  // namespace
}  // namespace kerngauge::test
