#include "kernels/products/product.hpp"

#include "kernels/peak/peak.hpp"

namespace kerngauge::products {

Cost cost_of(const Product& product, double multiply_adds, double data_read) {
  const auto data = static_cast<double>(product.data.bytes()),
             weights = static_cast<double>(product.weights.bytes()),
             result = static_cast<double>(product.result.bytes());
  const double operations = 2 * multiply_adds, bytes = data_read + weights + result;
  return {.items = operations,
          .unit = product.type == Type::i8 ? "op" : "flop",
          .operations = operations,
          .bytes = bytes,
          .input_bytes = data + weights,
          .scratch_bytes = result,
          .largest_buffer = std::max({data, weights, result})};
}

std::string ceiling_for(Type type, const Cost& cost, const Device& device) {
  // About the operations that a device makes while it moves a byte.
  constexpr std::array<double, type_names.size()> on_a_gpu{16, 100, 200, 200, 400};
  const double balance = device.is_gpu ? on_a_gpu.at(static_cast<std::size_t>(type)) : 4;
  if (cost.operations < balance * cost.bytes) return "triad";
  const std::string name = type == Type::f32 ? "f32" : std::string("tensor_") + name_of(type);
  return peak::obstacle({peak::what_named(name)}, device).empty() ? name : "";
}

std::string obstacle(const Product& product, const Device& device) {
  if (product.type != Type::tf32 || peak::cuda_generation(device) >= 8) return "";
  return device.name + " has no tf32: it takes the tensor cores of compute capability 8.0 or later";
}

}  // namespace kerngauge::products
