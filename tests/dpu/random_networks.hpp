// Seeded networks that try the runners' corners.
#pragma once

#include "devices/random.hpp"
#include "models/network.hpp"

namespace kerngauge::test {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : seed_(seed) {}
  int between(int least, int most) {
    return least + static_cast<int>(random_bits(seed_, throws_++) %
                                    static_cast<std::uint64_t>(most - least + 1));
  }
  int one_of(std::initializer_list<int> values) {
    return values.begin()[between(0, static_cast<int>(values.size()) - 1)];
  }

 private:
  std::uint64_t seed_, throws_ = 0;
};

/// Every kind of layer on one input, each an output, with sizes around those of vectors and tiles.
models::Network random_network(Dice& dice);
/// Layers that feed each other, so that maps are fused, joined in place and used again.
models::Network random_chain(Dice& dice);
/// Grouped, dilated and transposed layers of few channels, some with a residual.
models::Network random_narrow_layers(Dice& dice);
/// What the zoo lacks: constants, reshapes, hard swishes, joins of rows, and far dilations.
models::Network odd_layers();

}  // namespace kerngauge::test
