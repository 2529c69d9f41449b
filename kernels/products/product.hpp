// What the problems of `gemm` and `conv` have in common.
#pragma once

#include "devices/variant.hpp"
#include "kernels/products/factors.hpp"

namespace kerngauge::products {

/// The outputs are the corner of the result. A variant's `download` checks that the rest repeats
/// it.
struct Product {
  using Input = Factors;
  using Output = float;

  Type type = Type::f32;
  Repeating data, weights, result;

  [[nodiscard]] std::size_t outputs() const { return result.corner(); }
};

/// `data_read` is the bytes of the data that the products take. It names no ceiling.
Cost cost_of(const Product& product, double multiply_adds, double data_read);

/// Memory and arithmetic both bound a product, and this names the one that is likely to be closer.
/// Empty if that is an arithmetic which `peak` does not measure there, such as a processor's AMX.
std::string ceiling_for(Type type, const Cost& cost, const Device& device);

/// Why the device has no such type, or nothing. A library may yet find that it has no code for it.
std::string obstacle(const Product& product, const Device& device);

}  // namespace kerngauge::products
