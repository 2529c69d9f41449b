// What the workloads that take an image or a volume share.
#pragma once

#include "fixtures/workload.hpp"
#include "kernels/arrays/stack.hpp"

namespace kerngauge {

template <class T>
Axis dtype_axis(bool in_every_preset) {
  return Axis::only("dtype", arrays::NumberType::of<T>().name().c_str(), in_every_preset);
}

/// The point's `--input`, with the axes `channel` and `frame`. A choice that does not suit the
/// file, or damage in it, is a UsageError.
inline arrays::Source source_at(const Point& at) {
  const auto chosen = [&](const std::string& axis) -> std::size_t {
    if (!at.has(axis)) return 0;
    if (at.input.empty()) throw UsageError("--set " + axis + " needs an --input");
    return at.size(axis);
  };
  arrays::Source source{at.input, chosen("channel"), chosen("frame")};
  if (!at.input.empty()) arrays::check_stack(source);
  return source;
}

/// The axes that a stack fixes: `dtype`, unless the user has set it, and those that `sizes` gives.
inline Point stack_point(const InputPath& file,
                         const std::function<AxisValues(const arrays::StackLayout&)>& sizes) {
  const auto chosen = [&](const char* axis) { return file.settings.count(axis); };
  const arrays::StackLayout layout =
      arrays::inspect_stack({file, chosen("channel"), chosen("frame")}).layout;
  Point point{sizes(layout)};
  if (chosen("dtype") == 0) point.values.emplace_back("dtype", layout.nearest_type().name());
  return point;
}

/// The files, notes and calibration of the stack in a problem's `source`.
template <class P>
InputFacts stack_facts(const P& problem) {
  auto [layout, files, calibration, notes] = arrays::inspect_stack(problem.source);
  notes.push_back(conversion_note(layout.type, arrays::NumberType::of<typename P::Output>()));
  return {files, notes, calibration};
}

}  // namespace kerngauge
