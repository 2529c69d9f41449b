// What our runners make of the subgraph that VART gives them.
#pragma once

#include <map>
#include <mutex>

#include "models/reference.hpp"
#include "models/xir/subgraph.hpp"
#include "support/errors.hpp"

namespace kerngauge::dpu {

/// `runner` is what the error calls it, such as "the host".
inline models::Network runnable_network(const xir::Subgraph& subgraph, const std::string& runner) {
  models::Network network = models::read_subgraph(subgraph);
  for (const std::string& obstacle :
       {models::why_foreign(subgraph), models::why_not_runnable(network)}) {
    if (obstacle.empty()) continue;
    throw UsageError(std::string(runner).append(" cannot run this subgraph: ").append(obstacle));
  }
  return network;
}

/// Runners with the same key share their weights for as long as one of them lives.
template <class Weights, class Key>
std::shared_ptr<const Weights> shared_among_runners(const Key& key, const auto& make) {
  static std::mutex mutex;
  static std::map<Key, std::weak_ptr<const Weights>> all;
  const std::scoped_lock lock(mutex);
  std::erase_if(all, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<const Weights> weights = all[key].lock();
  if (!weights) all[key] = weights = make();
  return weights;
}

}  // namespace kerngauge::dpu
