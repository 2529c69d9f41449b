// The networks of Vitis AI's table whose graphs are public, under the table's names.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "models/network.hpp"

namespace kerngauge::models {

struct ZooEntry {
  std::string name;
  /// Networks made of the same kind of block. The estimator is validated a family at a time.
  std::string family;
  bool classifier;
  std::function<Network()> build;
  /// Of a row with two files: the network that runs first. Nothing passes between the two.
  std::function<Network()> build_earlier;
  /// The estimator's first fit did not have it, so it is a fair test of that fit.
  bool added_later = false;
};

/// In the order of their names.
std::span<const ZooEntry> zoo();
/// Null if the zoo has no such network.
const ZooEntry* find_in_zoo(std::string_view name);

}  // namespace kerngauge::models
