// An ONNX graph, apart from protobuf.
#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "models/onnx/tensor.hpp"

namespace kerngauge::models::onnx {

using Names = std::vector<std::string>;
using Tensors = std::map<std::string, Tensor>;

struct Node {
  std::string op;    ///< With its domain in front, unless that is ONNX's own.
  std::string name;  ///< That of its first output, where the file gives it none.
  /// An optional one that is left out has an empty name.
  Names inputs, outputs;
  Tensors numbers;  ///< The attributes that are numbers, lists of them, or tensors.
  std::map<std::string, std::string> words;
  std::int64_t opset = 0;

  /// "Conv 'stem'"
  [[nodiscard]] std::string title() const { return op + " '" + name + "'"; }
  [[nodiscard]] bool has_input(std::size_t index) const {
    return index < inputs.size() && !inputs[index].empty();
  }
  [[nodiscard]] float real(const std::string& attribute, float fallback) const;
  [[nodiscard]] std::int64_t whole(const std::string& attribute, std::int64_t fallback) const;
  [[nodiscard]] Dims wholes(const std::string& attribute, Dims fallback = {}) const;
  [[nodiscard]] std::string word(const std::string& attribute, const std::string& fallback) const;
};

/// What a quantiser allowed a tensor: the real values of its least and greatest integers.
struct Range {
  float low, high;
};

struct Graph {
  std::vector<Node> nodes;  ///< Each comes after those that it reads.
  Names inputs, outputs;
  Names output_names;  ///< What the file calls the outputs, which `simplify` may replace.
  /// The constants and the inputs. After `simplify`, also the shape of every node's output.
  Tensors tensors;
  std::int64_t batch = 1;    ///< What the file says. The inputs here have one frame.
  bool takes_bytes = false;  ///< Its first input is uint8.
  std::map<std::string, Range> ranges;
  std::vector<std::filesystem::path> files;

  /// For each tensor, the nodes that read it, each once. An output of the graph also has a null.
  [[nodiscard]] std::map<std::string, std::vector<const Node*>> readers() const;
};

/// The type that ONNX gives this number. Throws UsageError if it is not one of real numbers.
Type type_numbered(std::int64_t number);

}  // namespace kerngauge::models::onnx
