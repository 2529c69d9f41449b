// For each of `batch` pairs of matrices, C[i][j] = the sum over k of A[i][k] B[j][k]. A is the
// data, M x K. B is the weights, N x K, as a network's linear layer keeps them. C has the factors'
// format, or 32 bits for i8.
#pragma once

#include "devices/expected.hpp"
#include "kernels/products/product.hpp"

namespace kerngauge::gemm {

struct Gemm : products::Product {
  Gemm(products::Type of, std::size_t m, std::size_t n, std::size_t k, std::size_t batch);

  [[nodiscard]] std::size_t m() const { return result.rows.size; }
  [[nodiscard]] std::size_t n() const { return result.columns.size; }
  [[nodiscard]] std::size_t k() const { return data.columns.size; }
  [[nodiscard]] std::size_t batch() const { return result.planes.size; }
};

Cost cost(const Gemm& problem);

/// One output, summed in whole numbers.
Expected reference(const Gemm& problem, const products::Factors& factors, std::size_t index);

}  // namespace kerngauge::gemm
