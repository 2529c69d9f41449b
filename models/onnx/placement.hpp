// Which layer holds each tensor, and in which order. A DPU has its channels last and ONNX has them
// second, so a transposition costs nothing, while most other changes of shape need the host.
#pragma once

#include "models/onnx/plan.hpp"

namespace kerngauge::models::onnx {

/// The order of a map whose second axis is its channels.
Dims channels_last(std::int64_t rank);
/// Whether both put the values in the same places, which axes of length 1 do not change.
bool same_layout(const Dims& dims, const Dims& one, const Dims& other);
/// The order that leaves the values where they are through a change of shape. None if there is
/// none.
Dims order_after_reshape(const Dims& from, const Dims& order, const Dims& to);
Shape shape_in(const Dims& dims, const Dims& order);

class Placement {
 public:
  explicit Placement(const Graph& graph);

  [[nodiscard]] const Dims& dims(const std::string& tensor) const;
  [[nodiscard]] const std::vector<const Node*>& readers(const std::string& tensor) const;
  [[nodiscard]] bool on_dpu(const std::string& tensor) const { return stored_.contains(tensor); }
  /// The tensor on the DPU that it is, or of which the host made it value by value. Else nothing.
  [[nodiscard]] std::string root(const std::string& tensor) const;
  /// That of its root, or else with the channels last.
  [[nodiscard]] Dims order(const std::string& tensor) const;

  /// A layer that has the tensor in that order, and in the shape that follows from it.
  std::size_t layer_with(const std::string& tensor, const Dims& order);
  /// The same values in the shape of one pixel.
  std::size_t as_one_pixel(std::size_t layer);
  /// Adds a layer that the node needs on the way to its output.
  std::size_t append(Layer layer, Origin origin);
  /// Adds the layer that gives the node's output.
  void add(const Node& node, Layer layer, const Dims& order, Origin origin = {});
  /// The node's output is its input's values, which then have that order.
  void add_view(const Node& node, const Dims& order);
  void add_to_host(const Node& node);

  /// The layer that gives the tensor, if nothing but one node will ever read it. Else null.
  Layer* private_layer(const std::string& tensor);
  /// Makes the private layer of the input give the node's output in its place.
  Origin& fuse(const Node& node, const std::string& input);
  Origin& origin_of(const std::string& tensor) { return plan_.origins[stored_.at(tensor).layer]; }

  Plan finish();

 private:
  void append_to_host(const Node& node);
  std::size_t reshaped_to(std::size_t layer, const Shape& shape);
  std::size_t from_host(const std::string& tensor, const std::string& original, const Dims& order);

  const Graph& graph_;
  std::map<std::string, std::vector<const Node*>> readers_;
  Plan plan_;
  std::map<std::string, Stored> stored_;
  std::map<std::string, std::string> roots_;
  std::map<std::pair<std::string, Dims>, std::size_t> from_host_;
  std::set<std::string> shared_;  // Views of tensors that have further readers.
  std::set<std::string> names_;
};

}  // namespace kerngauge::models::onnx
