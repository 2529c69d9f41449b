// ONNX's ops in floats. The same code finds shapes, folds constants, calibrates, and runs what a
// DPU cannot: given a tensor without values, an op gives one without values.
#pragma once

#include "models/onnx/graph.hpp"

namespace kerngauge::models::onnx {

/// A node with its inputs.
struct Call {
  const Node& node;
  const Tensors& tensors;

  /// Throws UsageError if the node lacks that input.
  const Tensor& operator[](std::size_t index) const;
  [[nodiscard]] Tensor input_or(std::size_t index, float fallback) const;
  /// What older opsets have as an attribute, and newer ones as that input.
  [[nodiscard]] Dims wholes(std::size_t index, const std::string& attribute,
                            Dims fallback = {}) const;
  /// Whether all its inputs have values.
  [[nodiscard]] bool known() const;
};

/// Gives the node's first output.
using OpFunction = std::function<Tensor(const Call&)>;
using OpTable = std::map<std::string, OpFunction>;

/// Each output value depends on one value of each input.
const OpTable& elementwise_ops();
const OpTable& movement_ops();
const OpTable& reduction_ops();
const OpTable& filter_ops();
Tensor resize(const Call& call);
std::vector<Tensor> split_parts(const Call& call);

bool is_supported(const std::string& op);
/// Adds the node's outputs to the tensors. A UsageError names the node.
void evaluate(const Node& node, Tensors& tensors);
/// Runs the nodes, and shows `observe` each output. What `kept` lacks is dropped once it is read.
void evaluate_all(const std::vector<Node>& nodes, Tensors& tensors, const Names& kept,
                  const std::function<void(const std::string&, const Tensor&)>& observe = {});
/// Two for each multiply-add of a convolution or a product of matrices, and none for other ops.
double operations_of(const Call& call);

/// The least and the greatest value of a type that is quantised to.
Range integer_range(Type type);
/// The shape of a tensor that has a value for each place along one axis of another.
Dims along_axis(const Tensor& tensor, std::size_t axis);
/// The widths before each axis, and then those after each.
Dims pads_of(const Call& pad);
Dims reduced_axes(const Call& reduction);
Dims softmax_axes(const Call& softmax);
/// What it multiplies each channel by, and what it then adds.
std::pair<Tensor, Tensor> batch_normalisation_of(const Call& call);
Range bounds_of(const Call& clip);
Dims transpose_order(const Call& transpose);

}  // namespace kerngauge::models::onnx
