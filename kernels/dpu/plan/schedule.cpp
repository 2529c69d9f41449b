#include "kernels/dpu/plan/schedule.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace kerngauge::dpu {

using models::Layer;
using models::Network;
using models::Op;

bool is_hard_swish(const Network& network, const Layer& layer) {
  return layer.op == Op::multiply && layer.inputs.size() == 2 &&
         network.input_of(layer, 1).op == Op::hard_sigmoid &&
         network.input_of(layer, 1).inputs[0] == layer.inputs[0] &&
         network.input_of(layer).shape == layer.shape;
}

std::span<const std::size_t> operands_of(const Network& network, const Layer& layer) {
  return std::span(layer.inputs).first(is_hard_swish(network, layer) ? 1 : layer.inputs.size());
}

std::vector<std::size_t> count_uses(const Network& network) {
  std::vector<std::size_t> uses(network.layers.size());
  for (const std::size_t output : network.outputs) ++uses[output];
  for (std::size_t i = uses.size(); i-- > 0;) {
    if (uses[i] == 0) continue;
    for (const std::size_t operand : operands_of(network, network.layers[i])) ++uses[operand];
  }
  return uses;
}

std::size_t MapPlacer::add_map(std::size_t bytes) {
  maps_.push_back({bytes});
  return maps_.size() - 1;
}

void MapPlacer::add_step(std::span<const std::size_t> maps) {
  ++steps_;
  for (const std::size_t map : maps) {
    maps_[map].first = std::min(maps_[map].first, steps_);
    maps_[map].last = std::max(maps_[map].last, steps_);
  }
}

MapPlacer::Places MapPlacer::place() const {
  std::vector<std::size_t> order(maps_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t map) { return maps_[map].first; });
  Places places{std::vector<std::size_t>(maps_.size())};
  std::map<std::size_t, Life> alive;  // By their offsets.
  for (const std::size_t map : order) {
    const Life& life = maps_[map];
    if (life.first == SIZE_MAX) break;
    std::erase_if(alive, [&](const auto& other) { return other.second.last < life.first; });
    std::size_t& offset = places.offsets[map];
    for (const auto& [start, other] : alive) {
      if (offset + life.bytes <= start) break;
      offset = start + other.bytes;
    }
    alive.emplace(offset, life);
    places.bytes = std::max(places.bytes, offset + life.bytes);
  }
  return places;
}

}  // namespace kerngauge::dpu
