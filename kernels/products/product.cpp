#include "kernels/products/product.hpp"

#include "kernels/peak/peak.hpp"

namespace kerngauge::products {
namespace {

/// Memory and arithmetic both bound every product. This names the one that is likely to be closer,
/// from about the operations that a GPU makes in the time that it takes to move a byte.
std::string ceiling_for(Type type, double operations_for_each_byte) {
  constexpr std::array<double, type_names.size()> balance{8, 100, 200, 200, 400};
  if (operations_for_each_byte < balance.at(static_cast<std::size_t>(type))) return "triad";
  return type == Type::f32 ? "f32" : std::string("tensor_") + name_of(type);
}

}  // namespace

Cost cost_of(const Product& product, double multiply_adds, double data_read) {
  const auto data = static_cast<double>(product.data.bytes()),
             weights = static_cast<double>(product.weights.bytes()),
             result = static_cast<double>(product.result.bytes());
  const double operations = 2 * multiply_adds, bytes = data_read + weights + result;
  return {.items = operations,
          .unit = product.type == Type::i8 ? "op" : "flop",
          .operations = operations,
          .bytes = bytes,
          .ceiling = ceiling_for(product.type, operations / bytes),
          .input_bytes = data + weights,
          .scratch_bytes = result,
          .largest_buffer = std::max({data, weights, result})};
}

std::string obstacle(const Product& product, const Device& device) {
  if (product.type != Type::tf32 || peak::cuda_generation(device) >= 8) return "";
  return device.name + " has no tf32: it takes the tensor cores of compute capability 8.0 or later";
}

}  // namespace kerngauge::products
