#include "kernels/gemm/gemm.hpp"

namespace kerngauge::gemm {

using namespace products;

Gemm::Gemm(Type of, std::size_t m, std::size_t n, std::size_t k, std::size_t batch) {
  const Extent matrices(batch, 3), rows(m, 61), columns(n, 67);
  type = of;
  data = {format_of(type), matrices, rows, k};
  weights = {format_of(type), matrices, columns, k};
  result = {type == Type::i8 ? Format::i32 : format_of(type), matrices, rows, columns};
}

Cost cost(const Gemm& problem) {
  const auto sums = static_cast<double>(problem.batch() * problem.m() * problem.n());
  return cost_of(problem, sums * static_cast<double>(problem.k()),
                 static_cast<double>(problem.data.bytes()));
}

Expected reference(const Gemm& problem, const Factors& factors, std::size_t index) {
  const auto [matrix, row, column] = problem.result.in_corner(index);
  return factors.result(problem.result.format,
                        dot(factors.data.row(matrix, row), factors.weights.row(matrix, column)));
}

}  // namespace kerngauge::gemm
