// What the workloads that take an image or a volume share.
#pragma once

#include <algorithm>

#include "fixtures/workload.hpp"
#include "kernels/arrays/stack.hpp"

namespace kerngauge {

/// The point's `--input`, with the axes `channel` and `frame`. A choice that does not suit the
/// file, or damage in it, is a std::invalid_argument.
inline arrays::Source source_at(const Point& at) {
  const auto chosen = [&](const std::string& axis) -> std::size_t {
    if (!at.has(axis)) return 0;
    if (at.input.empty()) throw std::invalid_argument("--set " + axis + " needs an --input");
    return at.size(axis);
  };
  arrays::Source source{at.input, chosen("channel"), chosen("frame")};
  if (!at.input.empty()) arrays::check_stack(source);
  return source;
}

/// Checks runs of neighbouring outputs, as many as make `count`. Empty if that is all of them.
inline std::vector<std::size_t> sampled_runs(std::size_t outputs, double count) {
  if (count >= static_cast<double>(outputs)) return {};
  constexpr std::size_t run = 256;
  const std::size_t runs = std::clamp<std::size_t>(static_cast<std::size_t>(count) / run, 16, 4096);
  std::vector<std::size_t> indices;
  for (const std::size_t chosen : seeded_sample(divide_up(outputs, run), runs)) {
    for (std::size_t i = chosen * run; i < std::min((chosen + 1) * run, outputs); ++i) {
      indices.push_back(i);
    }
  }
  return indices;
}

}  // namespace kerngauge
