#include "kernels/gemm/gemm.hpp"

#include "benchmarks/products.hpp"

namespace kerngauge::gemm {
namespace {

using products::Type;

Gemm problem_at(Type type, const Point& at) {
  const auto [m, n, k] = parse_triple("size", at.text("size"), 1, products::longest_axis);
  const std::size_t batch = products::batch_at(at);
  if (k > products::most_terms) {
    throw UsageError(fmt::format("K is {}; the limit is {}, since a longer sum is not exact", k,
                                 products::most_terms));
  }
  require_countable({batch, m, n});
  require_countable({batch, std::max(m, n), k});
  return {type, m, n, k, batch};
}

/// Every kind of shape in every type would take too long, so `quick` shares them out.
Workload<Gemm> workload(Type type, std::vector<AxisValue> sizes,
                        std::vector<AxisValue> batches = {1}) {
  return products::completed<Gemm>(
      {.axes = {Axis::choice("dtype", {name_of(type)}),
                {.name = "size",
                 .quick = std::move(sizes),
                 .full = {"1x1x131072", "16x4096x4096", "512x512x64", "512x512x512",
                          "4096x4096x4096"}},
                {.name = "batch", .quick = std::move(batches), .full = {1, 16}}},
       .problem = std::bind_front(problem_at, type),
       .cost = cost,
       .reference = each_output(reference)},
      "cublas");
}

const bool added =
    add_workload("gemm", workload(Type::f32, {"1x1x131072", "512x512x512", "4096x4096x4096"}),
                 workload(Type::tf32, {"4096x4096x4096"}),
                 workload(Type::f16, {"16x4096x4096", "4096x4096x4096"}),
                 workload(Type::bf16, {"512x512x512"}, {1, 64}),
                 workload(Type::i8, {"512x512x512", "4096x4096x4096"}));

}  // namespace
}  // namespace kerngauge::gemm
