#include "kernels/peak/peak.hpp"

#include "fixtures/workload.hpp"

namespace kerngauge::peak {
namespace {

Workload<Peak> workload() {
  return {.axes = {Axis::choice("what", {"f16", "f32", "f64", "i32", "i8", "tensor_tf32",
                                         "tensor_f16", "tensor_bf16", "tensor_i8", "copy", "triad",
                                         "l1", "l2", "l3", "upload", "download", "launch"})},
          .problem = [](const Point& at) { return Peak{what_named(at.text("what"))}; },
          .cost = [](const Peak& problem) { return cost_of(problem.what, 0); },
          .input = [](const Peak&) { return Peak::Input{}; },
          .reference = reference,
          .tolerance = {},
          .obstacle = obstacle,
          .layout = {.transfers = false}};
}

const bool added = add_workload("peak", workload());

}  // namespace
}  // namespace kerngauge::peak
