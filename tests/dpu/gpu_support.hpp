// What the tests of the emulated and of the real GPU share.
#pragma once

#include "kernels/dpu/gpu/tiles.hpp"
#include "models/reference.hpp"
#include "tests/dpu/random_networks.hpp"
#include "tests/dpu/support.hpp"

namespace kerngauge::test {

namespace gpu = dpu::gpu;

/// Each frame differs. The function gives the outputs of all frames from the inputs of all.
inline void expect_the_reference(
    const models::Network& network, int batch,
    const std::function<std::vector<Values>(const std::vector<Values>&)>& run) {
  ASSERT_EQ(models::why_not_runnable(network), "");
  std::vector<Values> inputs(network.inputs.size()), expected(network.outputs.size());
  std::uint64_t seed = 0;
  for (int frame = 0; frame < batch; ++frame) {
    std::vector<Values> own;
    for (const std::size_t input : network.inputs) {
      Values& all = inputs[own.size()];
      std::ranges::copy(own.emplace_back(random_values(network.layers[input].shape.size(), ++seed)),
                        std::back_inserter(all));
    }
    const std::vector<Values> layers = models::run_reference(network, own);
    for (std::size_t i = 0; i < expected.size(); ++i)
      std::ranges::copy(layers[network.outputs[i]], std::back_inserter(expected[i]));
  }
  const std::vector<Values> outputs = run(inputs);
  ASSERT_EQ(outputs.size(), expected.size());
  for (std::size_t i = 0; i < outputs.size(); ++i)
    EXPECT_TRUE(outputs[i] == expected[i]) << network.layers[network.outputs[i]].name;
}

/// One with layers that the tile is for.
inline models::Network network_for(std::size_t tile, Dice& dice) {
  if (gpu::tiles.at(tile).form != gpu::Form::plain) return random_narrow_layers(dice);
  return dice.between(0, 1) == 0 ? random_network(dice) : random_chain(dice);
}

}  // namespace kerngauge::test
