// What the workloads `gemm` and `conv` share.
#pragma once

#include <fmt/format.h>

#include <limits>

#include "fixtures/workload.hpp"
#include "kernels/products/product.hpp"

namespace kerngauge::products {

/// The libraries take each size as an int.
inline constexpr std::size_t longest_axis = std::numeric_limits<int>::max();

inline std::size_t batch_at(const Point& at) {
  const std::size_t batch = at.size("batch");
  if (batch > longest_axis)
    throw UsageError(fmt::format("batch is {}; the limit is {}", batch, longest_axis));
  return batch;
}

/// Adds the rest to a workload's axes, problem, cost and reference. The sums are exact, so there is
/// no tolerance. `upload` and `download` do more than copy, so they are no phases.
template <class P>
Workload<P> completed(Workload<P> workload, const char* cuda_library) {
  workload.input = [](const P& problem) {
    return seeded_factors(problem.type, problem.data, problem.weights);
  };
  workload.output_name = [](const P& problem, std::size_t index) {
    return problem.result.name_of(problem.result.in_corner(index));
  };
  workload.dump_shape = [](const P& problem) { return problem.result.corner_shape(); };
  workload.obstacle = obstacle;
  workload.ceiling = [cost = workload.cost](const P& problem, const Device& device) {
    return ceiling_for(problem.type, cost(problem), device);
  };
  workload.layout = {
      .transfers = false,
      .on_request = true,
      .modules = {{.backend = "cpu", .variant = "onednn", .module = "onednn"},
                  {.backend = "cuda", .variant = cuda_library, .module = cuda_library}}};
  return workload;
}

}  // namespace kerngauge::products
