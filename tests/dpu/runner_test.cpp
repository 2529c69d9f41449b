// The host's runner, as a VART plugin.
#include <zlib.h>

#include <numeric>
#include <vart/experimental/runner_helper.hpp>

#include "models/arithmetic.hpp"
#include "models/reference.hpp"
#include "tests/dpu/random_networks.hpp"
#include "tests/dpu/support.hpp"

namespace kerngauge::test {
namespace {

using models::Activation;
using models::Layer;
using models::Map;
using models::Network;
using models::Op;
using models::Padding;

TEST(HostRunner, RowsOfAnyLengthAreStackedInStrips) {
  for (const int channels : {16, 32, 72}) {
    const Map input = Map::image(3, 345, Activation::relu, channels);
    Network network = finish({input.depthwise(3).depthwise(3).depthwise({5, 2}), input.depthwise(3),
                              input.depthwise({5, 2}), input.depthwise({3, 1, Padding::same, 2}),
                              input.depthwise({3, 1, Padding::same, 200})});
    models::seed_weights(network);
    const std::vector<Values> inputs{random_values(network.layers[0].shape.size(), 3)};
    const std::vector<Values> expected = run_through_vart(network, inputs, "ref");
    for_each_simd_target(
        [&] { EXPECT_TRUE(run_through_vart(network, inputs) == expected) << channels; });
  }
}

TEST(HostRunner, WinogradsMethodIsExactAtEveryEdgeAndForEveryRounding) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Dice dice(seed);
    const Map input = Map::image(dice.between(13, 24), dice.between(13, 24),
                                 static_cast<Activation>(seed % 4), dice.one_of({31, 32, 64, 91}));
    Network network =
        finish({input.conv(dice.one_of({32, 61, 64}), {3, 1, static_cast<Padding>(seed % 3)})});
    models::seed_weights(network);
    Layer& layer = network.layers.back();
    std::vector<Values> inputs{random_values(network.layers[0].shape.size(), seed)};
    if (seed == 7) layer.slope = 0.3F;
    if (seed == 8) {
      std::ranges::fill(inputs[0], -128);
      std::ranges::fill(layer.weights.values, -128);
      layer.fix_point = network.layers[0].fix_point + layer.weights.fix_point - 18;
    }
    const std::vector<Values> expected = run_through_vart(network, inputs, "ref");
    for_each_simd_target(
        [&] { EXPECT_TRUE(run_through_vart(network, inputs) == expected) << seed; });
  }
}

TEST(HostRunner, TheLargestProductsNeverSaturate) {
  const Map input = Map::image(4, 9, Activation::relu, 64).conv(64);
  Network network =
      finish({input.conv(16, 3), input.depthwise(3), input.max_pool({2, 1}).conv(16)});
  models::seed_weights(network);
  for (const std::int8_t weight : std::array<std::int8_t, 2>{127, -128}) {
    for (Layer& layer : network.layers) {
      if (!models::has_weights(layer.op)) continue;
      const bool first = layer.inputs[0] == 0;
      std::ranges::fill(layer.weights.values, first ? std::int8_t{127} : weight);
      std::ranges::fill(layer.bias.values, 0);
      layer.weights.fix_point =
          first ? 0 : static_cast<int>(std::bit_width(network.terms(layer))) + 7;
      layer.activation = first ? Activation::relu : Activation::none;
    }
    for (Layer& layer : network.layers) layer.fix_point = network.layers[0].fix_point;
    const std::vector<Values> inputs{Values(network.layers[0].shape.size(), 127)};
    const std::vector<Values> expected = run_through_vart(network, inputs, "ref");
    EXPECT_THAT(expected[0],
                testing::Each(testing::AllOf(testing::Ne(0), testing::Gt(-128), testing::Lt(127))));
    for_each_simd_target([&] { EXPECT_TRUE(run_through_vart(network, inputs) == expected); });
  }
}

TEST(HostRunner, HardSwishIsLookedUpOnEverySimdTarget) {
  Network network{
      .layers = {{.name = "in", .shape = {1, 7, 40}, .fix_point = 4},
                 {.name = "gate", .op = Op::hard_sigmoid, .inputs = {0}, .shape = {1, 7, 40}},
                 {.name = "out",
                  .op = Op::multiply,
                  .inputs = {0, 1},
                  .shape = {1, 7, 40},
                  .fix_point = 5}},
      .inputs = {0},
      .outputs = {2}};
  models::set_hard_sigmoid(network.layers[1], 4);
  Values input(280);
  std::iota(input.begin(), input.end(), 0);
  const Values expected = models::run_reference(network, {input}).back();
  EXPECT_EQ(expected[16], 21);  // 1 x 4/6, in 32nds.
  for_each_simd_target([&] { EXPECT_EQ(run_through_vart(network, {input}).front(), expected); });
}

TEST(HostRunner, TunedEqualsTheReferenceOnRandomLayersAndEverySimdTarget) {
  for (std::uint64_t seed = 0; seed < 90; ++seed) {
    Dice dice(seed);
    const Network network = random_network(dice);
    ASSERT_EQ(models::why_not_runnable(network), "") << seed;
    const std::vector<Values> inputs{random_values(network.layers[0].shape.size(), seed)};
    const std::vector<Values> expected = models::run_reference(network, inputs);
    for_each_simd_target([&] {
      const std::vector<Values> outputs = run_through_vart(network, inputs);
      ASSERT_EQ(outputs.size(), network.outputs.size());
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        ASSERT_EQ(outputs[i], expected[network.outputs[i]])
            << "seed " << seed << ", " << network.layers[network.outputs[i]].name;
      }
    });
  }
}

TEST(HostRunner, OddLayersEqualTheReference) {
  const Network network = odd_layers();
  const std::vector<Values> inputs{random_values(network.layers[0].shape.size(), 1)};
  const std::vector<Values> expected = models::run_reference(network, inputs);
  EXPECT_THAT(run_through_vart(network, inputs),
              testing::ElementsAre(expected[network.outputs[0]], expected[network.outputs[1]]));
}

TEST(HostRunner, MapsLargeEnoughForThreadsAndChunksEqualTheReference) {
  const Map first = Map::image(101, 90).conv(40, 3);
  const Map second = first.depthwise(3).conv(40).add(first).max_pool({3, 2});
  Network network = finish({second.transposed_conv(20, 4, 2).average_pool(3)});
  models::seed_weights(network);
  const std::vector<Values> inputs{random_values(network.layers[0].shape.size(), 1)};
  const Values expected = models::run_reference(network, inputs).back();
  for_each_simd_target([&] { EXPECT_TRUE(run_through_vart(network, inputs).at(0) == expected); });
}

TEST(HostRunner, TakesACallersOwnBuffersOfBytesOrFloatsAndSeveralFrames) {
  const Network network = small_classifier();
  const auto graph = models::write_graph(network);
  const auto runner = host_runner(&dpu_part(*graph));
  const std::size_t size = network.layers[0].shape.size();
  const std::vector<Values> frames{random_values(size, 1), random_values(size, 2)};
  std::vector<float> input;
  std::vector<float> expected;
  for (const Values& frame : frames) {
    for (const std::int8_t value : frame)
      input.push_back(std::ldexp(static_cast<float>(value), -4));
    const Values logits = models::run_reference(network, {frame}).back();
    for (const std::int8_t value : logits)
      expected.push_back(std::ldexp(static_cast<float>(value), -4));
  }
  const xir::DataType floats{xir::DataType::FLOAT, 32};
  const auto input_tensor = xir::Tensor::create(network.layers[0].name, {2, 12, 16, 3}, floats);
  const auto output_tensor = xir::Tensor::create(network.layers.back().name, {2, 10}, floats);
  std::vector<float> output(expected.size());
  vart::CpuFlatTensorBuffer from(input.data(), input_tensor.get());
  vart::CpuFlatTensorBuffer to(output.data(), output_tensor.get());
  runner->execute_async({&from}, {&to});
  EXPECT_EQ(output, expected);

  const auto bytes_in = vart::alloc_cpu_flat_tensor_buffers(runner->get_input_tensors());
  const auto bytes_out = vart::alloc_cpu_flat_tensor_buffers(runner->get_output_tensors());
  bytes_in[0]->copy_from_host(0, frames[0].data(), size, 0);
  runner->execute_async({bytes_in[0].get()}, {bytes_out[0].get()});
  Values logits(10);
  bytes_out[0]->copy_to_host(0, logits.data(), logits.size(), 0);
  EXPECT_EQ(logits, models::run_reference(network, {frames[0]}).back());

  const auto too_small = xir::Tensor::create(network.layers.back().name, {2, 9}, floats);
  vart::CpuFlatTensorBuffer wrong(output.data(), too_small.get());
  EXPECT_THROW(runner->execute_async({&from}, {&wrong}), UsageError);
}

std::vector<unsigned char> unzipped(const fs::path& file, std::size_t header, std::size_t size) {
  std::vector<unsigned char> bytes(header + size);
  gzFile stream = gzopen(file.c_str(), "rb");
  EXPECT_EQ(gzread(stream, bytes.data(), static_cast<unsigned>(bytes.size())), bytes.size());
  gzclose(stream);
  return {bytes.begin() + static_cast<std::ptrdiff_t>(header), bytes.end()};
}

TEST(HostRunner, MnistGets9865Of10000) {
  const fs::path model = public_file("xmodel/mnist_b4096.xmodel");
  if (model.empty()) GTEST_SKIP() << no_public_files;
  constexpr std::size_t count = 10000;
  constexpr std::size_t pixels = 784;
  const auto images = unzipped(public_file("mnist/t10k-images-idx3-ubyte.gz"), 16, count * pixels);
  const auto labels = unzipped(public_file("mnist/t10k-labels-idx1-ubyte.gz"), 8, count);
  const auto graph = xir::Graph::deserialize(model);
  const auto runner = host_runner(&dpu_part(*graph));
  int right = 0;
  for (std::size_t i = 0; i < count; ++i) {
    std::array<std::int8_t, pixels> input{};
    for (std::size_t p = 0; p < pixels; ++p)
      input[p] = static_cast<std::int8_t>(images[(i * pixels) + p] * 64 / 255);
    runner->get_inputs()[0]->copy_from_host(0, input.data(), pixels, 0);
    runner->wait(
        static_cast<int>(runner->execute_async(runner->get_inputs(), runner->get_outputs()).first),
        -1);
    std::array<std::int8_t, 10> logits{};
    runner->get_outputs()[0]->copy_to_host(0, logits.data(), logits.size(), 0);
    right += std::ranges::max_element(logits) - logits.begin() == labels[i] ? 1 : 0;
  }
  EXPECT_EQ(right, 9865);
}

TEST(HostRunner, CountsTwoOperationsForEachMultiplyAddOfAGraph) {
  models::Network network = finish({models::Map::image(8, 8).conv(5, 3)});
  models::seed_weights(network);
  EXPECT_EQ(models::read_subgraph(dpu_part(*compiled(network))).operations(),
            2 * 8 * 8 * 5 * 3 * 3 * 3);
}

TEST(HostRunner, CountsTheOperationsThatTheCompilerCounted) {
  if (public_file("xmodel").empty()) GTEST_SKIP() << no_public_files;
  for (const std::string name :
       {"mnist_b4096", "densebox_640_360_b3136", "ssd_adas_pruned_0_95_b3136"}) {
    const auto graph = xir::Graph::deserialize(public_file("xmodel/" + name + ".xmodel"));
    const auto counted = static_cast<double>(dpu_part(*graph).get_attr<std::uint64_t>("workload"));
    // The compiler also counts each bias.
    EXPECT_NEAR(models::read_subgraph(dpu_part(*graph)).operations() / counted, 1, 0.02) << name;
  }
}

TEST(HostRunner, RefusesAnotherFamilyWithAnExceptionAndNotAnAbort) {
  const auto graph = compiled(small_classifier());
  dpu_part(*graph).set_attr<std::string>("dpu_name", "DPUCVDX8G_ISA3_C32B6");
  EXPECT_THAT([&] { host_runner(&dpu_part(*graph)); },
              testing::ThrowsMessage<UsageError>(HasSubstr("DPUCVDX8G_ISA3_C32B6")));
}

}  // namespace
}  // namespace kerngauge::test
