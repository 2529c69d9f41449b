#include "models/onnx/graph.hpp"

#include <fmt/format.h>

#include "support/errors.hpp"

namespace kerngauge::models::onnx {

float Node::real(const std::string& attribute, float fallback) const {
  return numbers.contains(attribute) ? numbers.at(attribute).scalar() : fallback;
}

std::int64_t Node::whole(const std::string& attribute, std::int64_t fallback) const {
  return numbers.contains(attribute) ? scalar_of(real(attribute, 0)).wholes()[0] : fallback;
}

Dims Node::wholes(const std::string& attribute, Dims fallback) const {
  return numbers.contains(attribute) ? numbers.at(attribute).wholes() : std::move(fallback);
}

std::string Node::word(const std::string& attribute, const std::string& fallback) const {
  return words.contains(attribute) ? words.at(attribute) : fallback;
}

std::map<std::string, std::vector<const Node*>> Graph::readers() const {
  std::map<std::string, std::vector<const Node*>> found;
  for (const Node& node : nodes) {
    for (const std::string& input : node.inputs) {
      std::vector<const Node*>& known = found[input];
      if (known.empty() || known.back() != &node) known.push_back(&node);
    }
  }
  for (const std::string& output : outputs) found[output].push_back(nullptr);
  return found;
}

Type type_numbered(std::int64_t number) {
  using enum Type;
  static const std::map<std::int64_t, Type> types{
      {1, real},    {2, uint8}, {3, int8},  {4, uint16}, {5, int16},  {6, whole}, {7, whole},
      {9, boolean}, {10, real}, {11, real}, {12, whole}, {13, whole}, {16, real}};
  const auto found = types.find(number);
  if (found != types.end()) return found->second;
  throw UsageError(fmt::format(
      "has ONNX's type {}; strings, complex numbers and floats of 8 bits or fewer are not read",
      number));
}

}  // namespace kerngauge::models::onnx
