// What the workloads that take an image or a volume share.
#pragma once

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

}  // namespace kerngauge
