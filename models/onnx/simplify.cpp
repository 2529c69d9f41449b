#include "models/onnx/simplify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <list>

#include "models/onnx/node_list.hpp"
#include "models/onnx/ops/ops.hpp"
#include "support/errors.hpp"

namespace kerngauge::models::onnx {
namespace {

bool is_near(float value, float wanted) { return std::abs(value - wanted) <= 1e-4F * wanted; }

class Simplifier {
 public:
  explicit Simplifier(Graph& graph) : graph_(graph), tensors_(graph.tensors) {
    for (const Node& node : graph.nodes) {
      for (const std::string& input : node.inputs) ++unread_[input];
    }
    for (const std::string& output : graph.outputs) ++unread_[output];
    for (const auto& [name, tensor] : tensors_) named_.insert(name);
  }

  void run() {
    for (Node& node : graph_.nodes) take(std::move(node));
    Names outputs;
    for (const std::string& given : graph_.outputs) {
      const std::string name = as_integers(given);
      if (!named_.contains(given)) throw UsageError("no node gives its output '" + given + "'");
      if (producers_.contains(name) && std::ranges::count(outputs, name) == 0) {
        outputs.push_back(name);
        graph_.output_names.push_back(given);
      }
    }
    graph_.nodes.assign(kept_.begin(), kept_.end());
    if (outputs.empty()) throw UsageError("none of its outputs is computed from an input");
    graph_.outputs = outputs;
  }

 private:
  struct Quantiser {
    Node node;
    Type type;
  };

  [[nodiscard]] const std::string& original(const std::string& name) const {
    const auto found = aliases_.find(name);
    return found == aliases_.end() ? name : found->second;
  }

  /// Null unless such an op gives that tensor.
  [[nodiscard]] const Node* producer(const std::string& name, const char* op) const {
    const auto found = producers_.find(name);
    return found != producers_.end() && found->second->op == op ? found->second : nullptr;
  }

  void take(Node node) {
    for (const std::string& output : node.outputs) {
      if (!output.empty() && !named_.insert(output).second)
        throw UsageError(fmt::format("the node {} gives '{}' again", node.title(), output));
    }
    const bool stays_real = passes_reals_on(node);
    for (std::string& input : node.inputs)
      input = stays_real ? original(input) : as_integers(input);
    narrow_to_one_frame(node);
    evaluate(node, tensors_);
    if (tensors_.at(node.outputs[0]).known()) {
      note_constant(node);
      return;
    }
    try {
      if (node.op == "QuantizeLinear") note_range(node);
      absorb_padding(node);
      recognise_hard_sigmoid(node);
    } catch (const UsageError& fault) {
      throw UsageError(fmt::format("the node {} {}", node.title(), fault.what()));
    }
    if (changes_nothing(node)) {
      aliases_[node.outputs[0]] = node.inputs[0];
      return;
    }
    keep(std::move(node));
  }

  void keep(Node node) {
    if (gives_no_negatives(node)) non_negative_.insert(node.outputs[0]);
    kept_.push_back(std::move(node));
    for (const std::string& output : kept_.back().outputs) producers_[output] = &kept_.back();
  }

  /// Frees the constants that only led to this one.
  void note_constant(const Node& node) {
    for (const std::string& output : node.outputs) {
      if (tensors_.contains(output)) held_ += tensors_.at(output).size();
    }
    for (const std::string& input : node.inputs) {
      if (node.op == "Shape" || from_shapes_.contains(input))
        from_shapes_.insert(node.outputs.begin(), node.outputs.end());
      if (input.empty() || --unread_[input] > 0 || !tensors_.at(input).known()) continue;
      held_ -= tensors_.extract(input).mapped().size();
    }
    if (held_ > 4 * most_values)
      throw UsageError(fmt::format("its constants have more than {} values", 4 * most_values));
  }

  /// A file for a fixed batch has that number in the shapes that it spells out.
  void narrow_to_one_frame(Node& node) {
    const std::size_t index = node.op == "Resize" ? 3 : 1;
    if (graph_.batch == 1 || (node.op != "Reshape" && node.op != "Resize" && node.op != "Expand") ||
        !node.has_input(index) || from_shapes_.contains(node.inputs[index])) {
      return;
    }
    const auto data = tensors_.find(node.inputs[0]), shape = tensors_.find(node.inputs[index]);
    if (data == tensors_.end() || shape == tensors_.end() || !shape->second.known() ||
        (data->second.known() && node.op != "Expand")) {
      return;
    }
    Dims dims = shape->second.wholes();
    if (dims.empty() || dims[0] < 1 || dims[0] % graph_.batch != 0) return;
    dims[0] /= graph_.batch;
    tensors_[node.inputs[index] = node.outputs[0] + " (shape)"] = list_of(dims);
  }

  /// Whether both have the same scale and zero point.
  [[nodiscard]] bool same_steps(const Node& one, const Node& other) const {
    const auto steps = [&](const Node& node, std::size_t index) {
      if (!node.has_input(index)) return Floats{0};
      const auto found = tensors_.find(original(node.inputs[index]));
      return found != tensors_.end() && found->second.known() ? found->second.floats()
                                                              : Floats{NAN};
    };
    return steps(one, 1) == steps(other, 1) && steps(one, 2) == steps(other, 2);
  }

  /// Between a QuantizeLinear and its DequantizeLinear, a tensor stays real. This says whether the
  /// node can do with that, and if so makes it an Identity or notes that its output is real too.
  bool passes_reals_on(Node& node) {
    static const std::set<std::string> moving{
        "Concat",  "DepthToSpace", "Flatten",   "Gather",   "GlobalMaxPool", "Identity",
        "MaxPool", "ReduceMax",    "Reshape",   "Resize",   "Slice",         "SpaceToDepth",
        "Split",   "Squeeze",      "Transpose", "Unsqueeze"};
    if (!node.has_input(0) || !quantisers_.contains(node.inputs[0])) return false;
    const Quantiser quantiser = quantisers_.at(node.inputs[0]);
    const bool ends = node.op == "DequantizeLinear" && same_steps(node, quantiser.node);
    // PyTorch casts to the type that the integers have already.
    if (ends || (node.op == "Cast" && type_numbered(node.whole("to", 0)) == quantiser.type))
      node.op = "Identity";
    if (ends || node.op == "Shape") return true;
    const auto is_alike = [&](const std::string& input) {
      return quantisers_.contains(input) && same_steps(quantisers_.at(input).node, quantiser.node);
    };
    if (!moving.contains(node.op) ||
        (node.op != "Identity" && tensors_.at(quantiser.node.inputs[1]).size() > 1) ||
        (node.op == "Concat" && !std::ranges::all_of(node.inputs, is_alike))) {
      return false;
    }
    for (const std::string& output : node.outputs) quantisers_.emplace(output, quantiser);
    return true;
  }

  /// The tensor that the file means by that name. The host rounds one that has stayed real.
  std::string as_integers(const std::string& name) {
    if (name.empty() || !quantisers_.contains(name)) return original(name);
    Node node = quantisers_.at(name).node;
    node.inputs[0] = original(name);
    std::string rounded = name + " (rounded)";
    node.outputs = {rounded};
    if (named_.insert(rounded).second) {
      evaluate(node, tensors_);
      keep(std::move(node));
    }
    return rounded;
  }

  /// Takes a QuantizeLinear out. A quantiser leaves a ReLU out where its range does the same, so
  /// that comes back.
  void note_range(Node& node) {
    const Call call{node, tensors_};
    const std::string input = node.inputs[0], output = node.outputs[0];
    const Type type = tensors_.at(output).type;
    quantisers_.emplace(output, Quantiser{node, type});
    tensors_.at(output).type = Type::real;
    node.op = "Identity";
    if (call[1].size() != 1) return;
    const float scale = call[1].scalar(), zero = call.input_or(2, 0).scalar();
    if (!std::isfinite(scale) || scale <= 0)
      throw UsageError(fmt::format("has the scale {}", scale));
    const Range whole = integer_range(type);
    const Range range{(whole.low - zero) * scale, (whole.high - zero) * scale};
    if (range.low == 0 && !producers_.contains(input)) non_negative_.insert(input);
    if (range.low != 0 || non_negative_.contains(input)) {
      graph_.ranges.emplace(input, range);
      return;
    }
    node = {.op = "Clip",
            .name = node.name,
            .inputs = {input},
            .outputs = {output},
            .numbers = {{"min", scalar_of(0)},
                        {"max", scalar_of(is_near(range.high, 6) ? 6 : INFINITY)}}};
    graph_.ranges.emplace(output, range);
  }

  /// Makes the zeros that a Pad puts around a map the padding of the window that reads it.
  void absorb_padding(Node& node) const {
    const bool is_max = node.op == "MaxPool", is_mean = node.op == "AveragePool";
    if (node.op != "Conv" && !is_max && !is_mean) return;
    const Node* const pad = producer(node.inputs[0], "Pad");
    if (pad == nullptr || pad->word("mode", "constant") != "constant" ||
        node.word("auto_pad", "").starts_with("SAME") || node.whole("ceil_mode", 0) != 0) {
      return;
    }
    const Call call{*pad, tensors_};
    const Dims widths = pads_of(call);
    const std::size_t rank = widths.size() / 2;
    Dims pads = node.wholes("pads", Dims(2 * (rank - 2)));
    const bool same_values =
        is_max ? non_negative_.contains(pad->inputs[0])
               : !is_mean || node.whole("count_include_pad", 0) != 0 || std::ranges::max(pads) == 0;
    if (!same_values || call.input_or(2, pad->real("value", 0)).scalar() != 0 ||
        std::ranges::min(widths) < 0 ||
        widths[0] + widths[1] + widths[rank] + widths[rank + 1] > 0) {
      return;
    }
    for (std::size_t i = 0; i < pads.size(); ++i) pads[i] += widths[i + (i < rank - 2 ? 2 : 4)];
    if (is_max && std::ranges::max(pads) >= std::ranges::min(node.wholes("kernel_shape", {1})))
      return;
    node.inputs[0] = pad->inputs[0];
    node.numbers["pads"] = list_of(pads);
    node.numbers["count_include_pad"] = scalar_of(1);
  }

  /// The input of the node beside which it has that one number, or nothing.
  [[nodiscard]] std::string operand_beside(const Node* node, float number) const {
    for (std::size_t i = 0; node != nullptr && node->inputs.size() == 2 && i < 2; ++i) {
      const Tensor& other = tensors_.at(node->inputs[1 - i]);
      if (other.known() && other.size() == 1 && is_near(other.scalar(), number) &&
          other.rank() <= tensors_.at(node->inputs[i]).rank() && (i == 0 || node->op != "Div")) {
        return node->inputs[i];
      }
    }
    return "";
  }

  /// x, if the tensor is min(max(x + 3, 0), 6).
  [[nodiscard]] std::string ramp_operand(const std::string& name) const {
    const Node* const clip = producer(name, "Clip");
    if (clip == nullptr) return "";
    const auto [low, high] = bounds_of({*clip, tensors_});
    return low == 0 && high == 6 ? operand_beside(producer(clip->inputs[0], "Add"), 3) : "";
  }

  /// Exporters that lack HardSigmoid and HardSwish spell them out.
  void recognise_hard_sigmoid(Node& node) const {
    if (node.op != "Div" && node.op != "Mul") return;
    const std::string sixfold = operand_beside(&node, node.op == "Div" ? 6 : 1.0F / 6);
    const auto replace = [&](const char* op, const std::string& x) {
      node = {op, node.name, {x}, node.outputs, {{"alpha", scalar_of(1.0F / 6)}}};
    };
    if (const std::string x = ramp_operand(sixfold); !x.empty()) replace("HardSigmoid", x);
    const Node* const product = producer(sixfold, "Mul");
    for (std::size_t i = 0; product != nullptr && i < 2; ++i) {
      if (ramp_operand(product->inputs[i]) == product->inputs[1 - i])
        replace("HardSwish", product->inputs[1 - i]);
    }
  }

  [[nodiscard]] bool changes_nothing(const Node& node) const {
    const Tensor &input = tensors_.at(node.inputs[0]), &output = tensors_.at(node.outputs[0]);
    if (node.op == "Cast" || node.op == "CastLike")
      return input.type == Type::real && output.type == Type::real;
    if (node.op == "Pad")
      return std::ranges::count(pads_of({node, tensors_}), 0) == 2 * input.rank();
    if (node.op == "Relu") return non_negative_.contains(node.inputs[0]);
    if (node.op == "Concat" || node.op == "Sum") return node.inputs.size() == 1;
    return node.op == "Identity" || node.op == "Dropout";
  }

  [[nodiscard]] bool gives_no_negatives(const Node& node) const {
    static const std::set<std::string> always{"Relu", "Sigmoid", "HardSigmoid", "Softmax"};
    static const std::set<std::string> as_first_input{
        "AveragePool", "Flatten",    "GlobalAveragePool", "GlobalMaxPool",
        "MaxPool",     "ReduceMean", "Reshape",           "Resize",
        "Slice",       "Squeeze",    "Transpose",         "Unsqueeze",
        "Upsample"};
    const auto has_none = [&](const std::string& name) { return non_negative_.contains(name); };
    if (node.op == "Clip") {
      const auto [low, high] = bounds_of({node, tensors_});
      return low >= 0 && high >= 0;
    }
    if (node.op == "Concat" || node.op == "Add" || node.op == "Mul")
      return std::ranges::all_of(node.inputs, has_none);
    return always.contains(node.op) ||
           (as_first_input.contains(node.op) && has_none(node.inputs[0]));
  }

  Graph& graph_;
  Tensors& tensors_;
  std::list<Node> kept_;
  std::map<std::string, const Node*> producers_;
  std::map<std::string, std::string> aliases_;
  std::map<std::string, Quantiser> quantisers_;  // Of the file's integers that are real here.
  std::map<std::string, int> unread_;
  std::set<std::string> named_, from_shapes_, non_negative_;
  std::int64_t held_ = 0;  // The values that folding has added.
};

}  // namespace

void simplify(Graph& graph) {
  sort_nodes(graph);
  expand_integer_ops(graph);
  drop_unused(graph);
  refuse_unknown_ops(graph);
  try {
    Simplifier(graph).run();
  } catch (const UsageError& fault) {
    if (graph.batch == 1) throw;
    throw UsageError(
        fmt::format("{}; one frame of its batch of {} was tried, so export it for a "
                    "batch of 1 or of any size",
                    fault.what(), graph.batch));
  }
  drop_unused(graph);
}

}  // namespace kerngauge::models::onnx
