// Which layers a runner computes, from what, and where their maps lie. Every runner plans with
// this.
#pragma once

#include <span>

#include "models/network.hpp"

namespace kerngauge::dpu {

/// Whether it is x times the hard sigmoid of x, which a step looks up from x alone.
bool is_hard_swish(const models::Network& network, const models::Layer& layer);
/// The inputs that a step reads.
std::span<const std::size_t> operands_of(const models::Network& network,
                                         const models::Layer& layer);
/// For each layer, how many operands of needed layers it is, plus one if it is an output. A layer
/// with none need not be computed.
std::vector<std::size_t> count_uses(const models::Network& network);

/// Gives each map the lowest place that is free from its first step to its last, so that a frame
/// keeps returning to memory that is cached.
class MapPlacer {
 public:
  /// Gives the map's number. Its place is a multiple of anything that divides all sizes.
  std::size_t add_map(std::size_t bytes);
  /// The next step reads or writes these maps.
  void add_step(std::span<const std::size_t> maps);
  void keep_from_start(std::size_t map) { maps_[map].first = 0; }
  void keep_to_end(std::size_t map) { maps_[map].last = SIZE_MAX; }

  struct Places {
    std::vector<std::size_t> offsets;
    std::size_t bytes = 0;
  };
  [[nodiscard]] Places place() const;

 private:
  struct Life {
    std::size_t bytes, first = SIZE_MAX, last = 0;
  };
  std::vector<Life> maps_;
  std::size_t steps_ = 0;
};

}  // namespace kerngauge::dpu
