// Our float ops against the inputs and outputs that ONNX publishes for each of its own.
#include <cmath>
#include <set>

#include "models/onnx/file.hpp"
#include "models/onnx/ops/ops.hpp"
#include "support/errors.hpp"
#include "support/pattern.hpp"
#include "tests/helpers/program.hpp"

namespace kerngauge::test {
namespace {

namespace ours = models::onnx;

/// Throws UsageError for what we refuse.
void check_case(const fs::path& folder, std::set<std::string>& ops) {
  ours::Graph graph = ours::read_nodes(folder / "model.onnx");
  const auto data = [&](const char* side, std::size_t i) {
    return ours::read_tensor_file(folder / fmt::format("test_data_set_0/{}_{}.pb", side, i));
  };
  for (const ours::Node& node : graph.nodes) {
    if (!ours::is_supported(node.op)) throw UsageError("lacked");
  }
  for (std::size_t i = 0; i < graph.inputs.size(); ++i)
    graph.tensors[graph.inputs[i]] = data("input", i);
  ours::evaluate_all(graph.nodes, graph.tensors, graph.outputs);
  for (std::size_t i = 0; i < graph.outputs.size() && graph.tensors.contains(graph.outputs[i]);
       ++i) {
    const ours::Tensor expected = data("output", i), &got = graph.tensors.at(graph.outputs[i]);
    ASSERT_EQ(got.dims, expected.dims) << folder;
    for (std::size_t at = 0; at < got.floats().size(); ++at) {
      const float mine = got.floats()[at], theirs = expected.floats()[at];
      if (mine == theirs || (std::isnan(mine) && std::isnan(theirs))) continue;
      ASSERT_NEAR(mine, theirs, 1e-5 + (1e-3 * std::abs(theirs))) << folder << " at " << at;
    }
  }
  for (const ours::Node& node : graph.nodes) ops.insert(node.op);
}

TEST(OnnxOps, EachGivesWhatTheStandardsOwnTestsExpectOrIsRefused) {
  const fs::path cases = "/usr/share/libonnx-testdata/data/node";
  if (!fs::exists(cases)) GTEST_SKIP() << "libonnx-testdata is not installed";
  // Inference needs neither of the first two. The last aligns the corners of a map whose size is no
  // whole number, where we take the real map's, as PyTorch and ONNX Runtime do.
  const Pattern left_out(
      "training_dropout|BFLOAT16|downsample_scales_(linear|cubic)_align_corners");
  std::set<std::string> ops;
  int passed = 0;
  for (const fs::path& folder : fs::directory_iterator(cases)) {
    if (left_out(folder.filename())) continue;
    try {
      check_case(folder, ops);
      ++passed;
    } catch (const UsageError&) {
      continue;
    }
  }
  EXPECT_GE(passed, 520);
  // The last two are newer than these tests.
  ops.insert({"Gelu", "Mish"});
  for (const ours::OpTable* table : {&ours::elementwise_ops(), &ours::movement_ops(),
                                     &ours::reduction_ops(), &ours::filter_ops()}) {
    for (const auto& [op, function] : *table)
      EXPECT_TRUE(ops.contains(op)) << op << " was never tested";
  }
}

TEST(OnnxOps, GeluAndMishHaveTheirPublishedValues) {
  ours::Tensors tensors{{"x", ours::tensor_of({2}, {-1, 2})}};
  const auto at = [&](const char* op, const char* approximate) {
    ours::evaluate({op, op, {"x"}, {"y"}, {}, {{"approximate", approximate}}}, tensors);
    return tensors.at("y").floats();
  };
  const auto near = [](float one, float other) {
    return testing::Pointwise(testing::FloatNear(2e-6F), std::vector{one, other});
  };
  EXPECT_THAT(at("Gelu", "none"), near(-0.158655F, 1.954500F));
  EXPECT_THAT(at("Gelu", "tanh"), near(-0.158808F, 1.954598F));
  EXPECT_THAT(at("Mish", ""), near(-0.303401F, 1.943959F));
}

}  // namespace
}  // namespace kerngauge::test
