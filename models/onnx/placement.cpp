#include "models/onnx/placement.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "models/onnx/ops/ops.hpp"
#include "support/errors.hpp"

namespace kerngauge::models::onnx {
namespace {

std::int64_t length(const Dims& dims, std::int64_t axis) {
  return dims[static_cast<std::size_t>(axis)];
}

Dims long_axes(const Dims& dims, Dims axes) {
  std::erase_if(axes, [&](std::int64_t axis) { return length(dims, axis) == 1; });
  return axes;
}

}  // namespace

Dims channels_last(std::int64_t rank) {
  Dims order = counting(rank);
  if (rank > 2) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return order;
}

bool same_layout(const Dims& dims, const Dims& one, const Dims& other) {
  return long_axes(dims, one) == long_axes(dims, other);
}

Dims order_after_reshape(const Dims& from, const Dims& order, const Dims& to) {
  // Runs of axes become runs of axes. Each run must lie together, and keeps its place.
  const Dims stored = long_axes(from, order),
             old_axes = long_axes(from, counting(std::ssize(from))),
             new_axes = long_axes(to, counting(std::ssize(to)));
  std::map<std::int64_t, Dims> runs;
  auto next_new = new_axes.begin();
  for (auto next_old = old_axes.begin(); next_old != old_axes.end();) {
    auto place = std::ranges::find(stored, *next_old);
    Dims& run = runs[place - stored.begin()];
    for (std::int64_t old_size = length(from, *next_old++), new_size = 1; old_size != new_size;) {
      if (new_size < old_size) {
        new_size *= length(to, run.emplace_back(*next_new++));
      } else {
        ++place;
        if (place == stored.end() || *place != *next_old) return {};
        old_size *= length(from, *next_old++);
      }
    }
  }
  Dims result;
  for (const auto& [place, run] : runs) result.insert(result.end(), run.begin(), run.end());
  for (const Dims& usual : {channels_last(std::ssize(to)), counting(std::ssize(to))}) {
    if (long_axes(to, usual) == result) return usual;
  }
  for (std::int64_t axis = std::ssize(to); axis-- > 0;) {
    if (length(to, axis) == 1) result.insert(result.begin(), axis);
  }
  return result;
}

Shape shape_in(const Dims& dims, const Dims& order) {
  Shape shape;
  for (const std::int64_t length : permuted(dims, order))
    shape = {shape.height * shape.width, shape.channels, static_cast<int>(length)};
  return shape;
}

Placement::Placement(const Graph& graph) : graph_(graph), readers_(graph.readers()) {
  for (const std::string& input : graph.inputs) {
    // A network from TensorFlow has its channels last, and starts by moving them.
    static const std::set<std::string> in_given_order{"Flatten", "MatMul", "Reshape", "Transpose"};
    const Node* reader = readers(input).front();
    while (reader != nullptr && elementwise_ops().contains(reader->op))
      reader = readers(reader->outputs[0]).front();
    const auto rank = std::ssize(dims(input));
    const bool as_given = reader != nullptr && in_given_order.contains(reader->op) &&
                          (rank != 4 || dims(input)[3] <= dims(input)[1]);
    const Dims order = as_given ? counting(rank) : channels_last(rank);
    const Layer layer{
        .name = input, .shape = shape_in(dims(input), order), .rank = static_cast<int>(rank)};
    plan_.network.inputs.push_back(append(layer, {.tensor = input, .order = order}));
    stored_[input] = {plan_.network.inputs.back(), order};
  }
}

const Dims& Placement::dims(const std::string& tensor) const {
  return graph_.tensors.at(tensor).dims;
}

const std::vector<const Node*>& Placement::readers(const std::string& tensor) const {
  return readers_.at(tensor);
}

std::string Placement::root(const std::string& tensor) const {
  if (on_dpu(tensor)) return tensor;
  return roots_.contains(tensor) ? roots_.at(tensor) : "";
}

Dims Placement::order(const std::string& tensor) const {
  const std::string held = root(tensor);
  return held.empty() ? channels_last(std::ssize(dims(tensor))) : stored_.at(held).order;
}

std::size_t Placement::append(Layer layer, Origin origin) {
  // XIR needs distinct names, also for the ops that a layer's weights get.
  const auto with_parts = [](const std::string& name) {
    return Names{name, name + "_op", name + "_weights", name + "_bias", "upload_" + name};
  };
  const auto is_taken = [&](const std::string& name) { return names_.contains(name); };
  const std::string wanted = layer.name;
  for (int copy = 2; std::ranges::any_of(with_parts(layer.name), is_taken); ++copy)
    layer.name = fmt::format("{} ({})", wanted, copy);
  for (const std::string& name : with_parts(layer.name)) names_.insert(name);
  for (const std::size_t input : layer.inputs) {
    const int crossings = plan_.network.layers[input].op == Op::host ? 1 : 0;
    origin.depth = std::max(origin.depth, plan_.origins[input].depth + crossings);
  }
  plan_.network.layers.push_back(std::move(layer));
  plan_.origins.push_back(std::move(origin));
  return plan_.origins.size() - 1;
}

std::size_t Placement::reshaped_to(std::size_t layer, const Shape& shape) {
  const Layer& source = plan_.network.layers[layer];
  return append({.name = source.name, .op = Op::reshape, .inputs = {layer}, .shape = shape}, {});
}

std::size_t Placement::as_one_pixel(std::size_t layer) {
  return reshaped_to(layer, {1, 1, static_cast<int>(plan_.network.layers[layer].shape.size())});
}

std::size_t Placement::from_host(const std::string& tensor, const std::string& original,
                                 const Dims& order) {
  const auto [place, is_new] = from_host_.try_emplace({tensor, order});
  if (is_new) {
    if (tensor != original) append_to_host({"Identity", tensor, {original}, {tensor}});
    const int depth = plan_.host_nodes[plan_.makers.at(tensor)].depth;
    place->second = append({.name = tensor,
                            .op = Op::host,
                            .shape = shape_in(dims(original), order),
                            .rank = static_cast<int>(order.size())},
                           {.tensor = original, .order = order, .on_host = tensor, .depth = depth});
  }
  return place->second;
}

std::size_t Placement::layer_with(const std::string& tensor, const Dims& order) {
  if (!on_dpu(tensor)) return from_host(tensor, tensor, order);
  const Stored& held = stored_.at(tensor);
  if (!same_layout(dims(tensor), held.order, order))
    return from_host(fmt::format("{} (in the order {})", tensor, fmt::join(order, ",")), tensor,
                     order);
  const Shape shape = shape_in(dims(tensor), order);
  return plan_.network.layers[held.layer].shape == shape ? held.layer
                                                         : reshaped_to(held.layer, shape);
}

void Placement::add(const Node& node, Layer layer, const Dims& order, Origin origin) {
  layer.name = node.name;
  layer.rank = static_cast<int>(order.size());
  layer.shape = shape_in(dims(node.outputs[0]), order);
  origin.tensor = node.outputs[0];
  stored_[node.outputs[0]] = {append(std::move(layer), std::move(origin)), order};
}

void Placement::add_view(const Node& node, const Dims& order) {
  const std::string &input = node.inputs[0], &output = node.outputs[0];
  if (private_layer(input) == nullptr) shared_.insert(output);
  stored_[output] = {stored_.at(input).layer, order};
}

void Placement::append_to_host(const Node& node) {
  HostNode added{node};
  const auto depth_after = [&](const std::string& input) {
    if (on_dpu(input)) return plan_.origins[stored_.at(input).layer].depth + 1;
    return plan_.makers.contains(input) ? plan_.host_nodes[plan_.makers.at(input)].depth : 0;
  };
  for (const std::string& input : node.inputs)
    added.depth = std::max(added.depth, depth_after(input));
  for (const std::string& input : node.inputs) {
    if (on_dpu(input)) {
      added.from_outside[input] = stored_.at(input);
    } else if (plan_.makers.contains(input) && depth_after(input) < added.depth) {
      if (const Type type = graph_.tensors.at(input).type;
          type != Type::real && type != Type::boolean) {
        throw UsageError(
            fmt::format("the node {} reads whole numbers from before a subgraph of the DPU, and "
                        "int8 would round them",
                        node.title()));
      }
      added.from_outside[input] = {from_host(input, input, order(input)), order(input)};
    }
  }
  for (const std::string& output : node.outputs) {
    if (!output.empty()) plan_.makers[output] = plan_.host_nodes.size();
  }
  plan_.host_nodes.push_back(std::move(added));
}

void Placement::add_to_host(const Node& node) {
  append_to_host(node);
  std::set<std::string> roots;
  for (const std::string& input : node.inputs) {
    if (input.empty()) continue;
    const Tensor& tensor = graph_.tensors.at(input);
    if (!tensor.known()) roots.insert(root(input));
  }
  const std::string& only = *roots.begin();
  if (elementwise_ops().contains(node.op) && roots.size() == 1 && !only.empty() &&
      dims(only) == dims(node.outputs[0])) {
    roots_[node.outputs[0]] = only;
  }
}

Layer* Placement::private_layer(const std::string& tensor) {
  if (!on_dpu(tensor) || shared_.contains(tensor) || readers(tensor).size() > 1) return nullptr;
  return &plan_.network.layers[stored_.at(tensor).layer];
}

Origin& Placement::fuse(const Node& node, const std::string& input) {
  stored_[node.outputs[0]] = stored_.at(input);
  Origin& origin = origin_of(input);
  origin.tensor = node.outputs[0];
  return origin;
}

Plan Placement::finish() {
  for (const std::string& output : graph_.outputs) {
    const Dims held_order = order(output);
    const Dims given_order =
        on_dpu(output) || held_order.size() == 4 ? held_order : counting(std::ssize(held_order));
    std::size_t layer = layer_with(output, given_order);
    if (plan_.network.layers[layer].op == Op::input)
      layer = reshaped_to(layer, plan_.network.layers[layer].shape);
    plan_.network.layers[layer].rank = static_cast<int>(held_order.size());
    plan_.results.push_back({layer, given_order});
    if (std::ranges::count(plan_.network.outputs, layer) == 0)
      plan_.network.outputs.push_back(layer);
  }
  return std::move(plan_);
}

}  // namespace kerngauge::models::onnx
