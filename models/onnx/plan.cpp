// A rule takes a node for the DPU, or declines it. The limits on windows are those of AMD's guide
// UG1414 for the DPUCZDX8G.
#include "models/onnx/plan.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/onnx/ops/resize.hpp"
#include "models/onnx/ops/window.hpp"
#include "models/onnx/placement.hpp"
#include "models/reference.hpp"

namespace kerngauge::models::onnx {
namespace {

constexpr std::int64_t largest_kernel = 16, largest_stride = 8, largest_window = 256;

int narrow(std::int64_t number) { return static_cast<int>(number); }

Slide slide_of(const WindowAxis& axis) {
  return {narrow(axis.kernel), narrow(axis.stride), narrow(axis.dilation), narrow(axis.pad_before)};
}

bool dpu_slides(const Window& window, bool mixes) {
  return std::ranges::all_of(window, [&](const WindowAxis& axis) {
    const std::int64_t reach = axis.span() - 1;
    if (axis.transposed) {
      const std::int64_t cut = ((axis.input - 1) * axis.stride) + axis.span() - axis.output;
      return axis.kernel <= largest_kernel * axis.stride && axis.stride <= largest_window &&
             axis.pad_before <= std::min(reach, cut) && cut - axis.pad_before <= reach;
    }
    return axis.kernel <= (mixes ? largest_kernel : largest_window) &&
           axis.stride <= (mixes ? largest_stride : largest_window) &&
           std::max(axis.pad_before, axis.overhang()) <= reach;
  });
}

/// The first input is the one that depends on the graph's.
bool has_constant_operands(const Call& call) {
  for (std::size_t i = 1; i < call.node.inputs.size(); ++i) {
    if (call.node.has_input(i) && !call[i].known()) return false;
  }
  return !call[0].known();
}

/// One frame's map, of one axis or two.
bool is_map(const Tensor& tensor) {
  return (tensor.rank() == 3 || tensor.rank() == 4) && tensor.dims[0] == 1;
}

/// The constant's value for each place along that axis, or none if it varies along another.
Floats along(const Tensor& constant, const Tensor& tensor, std::size_t axis) {
  const Dims dims = along_axis(tensor, axis);
  return broadcast_dims(dims, constant.dims) == dims ? expanded(constant, dims).floats() : Floats{};
}

Origin weighted(std::function<Tensor()> filters, Floats bias, float scale = 1) {
  return {
      .filters = std::move(filters), .scale = Floats(bias.size(), scale), .bias = std::move(bias)};
}

/// By what whole factor the places stretch an axis in that way, or else 0.
int stretch_factor(const std::vector<double>& places, std::int64_t length, Interpolation way) {
  const std::int64_t factor = std::ssize(places) / length;
  if (factor * length != std::ssize(places)) return 0;
  const double offset = way == Interpolation::half_pixel ? 0.5 : 0;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const double place = ((static_cast<double>(i) + offset) / static_cast<double>(factor)) - offset;
    const double wanted = way == Interpolation::nearest ? std::floor(place) : place;
    if (std::abs(places[i] - std::clamp(wanted, 0.0, static_cast<double>(length - 1))) > 1e-6)
      return 0;
  }
  return narrow(factor);
}

/// The nodes that neither multiply by weights nor lead to one that does: a network's decoding.
std::set<const Node*> tail_of(const Graph& graph) {
  std::set<const Node*> tail;
  std::set<std::string> upstream;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (operations_of({*node, graph.tensors}) > 0 ||
        std::ranges::any_of(node->outputs,
                            [&](const std::string& name) { return upstream.contains(name); })) {
      upstream.insert(node->inputs.begin(), node->inputs.end());
      upstream.erase("");
    } else {
      tail.insert(&*node);
    }
  }
  return tail;
}

class Planner {
 public:
  explicit Planner(const Graph& graph) : graph_(graph), placed_(graph) {}

  Plan plan() {
    const std::set<const Node*> tail = tail_of(graph_);
    for (const Node& node : graph_.nodes) {
      // Decoding that has reached the host stays in floats: boxes and scores share no fix point.
      const bool decodes = tail.contains(&node) && reads_from_host(node);
      const auto rule = decodes ? rules().end() : rules().find(node.op);
      const Call call{node, graph_.tensors};
      const bool taken = rule != rules().end() && output_of(call).rank() > 0 &&
                         output_of(call).type == Type::real && (this->*rule->second)(call);
      if (!taken) placed_.add_to_host(node);
    }
    return placed_.finish();
  }

 private:
  using Rules = std::map<std::string, bool (Planner::*)(const Call&)>;
  static const Rules& rules() {
    static const Rules table{{"Conv", &Planner::convolution},
                             {"ConvTranspose", &Planner::convolution},
                             {"Gemm", &Planner::dense},
                             {"MatMul", &Planner::dense},
                             {"AveragePool", &Planner::pool},
                             {"MaxPool", &Planner::pool},
                             {"GlobalAveragePool", &Planner::global_pool},
                             {"GlobalMaxPool", &Planner::global_pool},
                             {"ReduceMean", &Planner::global_pool},
                             {"ReduceMax", &Planner::global_pool},
                             {"BatchNormalization", &Planner::batch_normalisation},
                             {"Add", &Planner::arithmetic},
                             {"Sum", &Planner::arithmetic},
                             {"Sub", &Planner::arithmetic},
                             {"Mul", &Planner::arithmetic},
                             {"Div", &Planner::arithmetic},
                             {"Relu", &Planner::activation},
                             {"Clip", &Planner::activation},
                             {"LeakyRelu", &Planner::activation},
                             {"HardSigmoid", &Planner::hard_gate},
                             {"HardSwish", &Planner::hard_gate},
                             {"Concat", &Planner::concatenation},
                             {"Resize", &Planner::upsampling},
                             {"Upsample", &Planner::upsampling},
                             {"DepthToSpace", &Planner::folding},
                             {"SpaceToDepth", &Planner::folding},
                             {"Transpose", &Planner::transposition},
                             {"Flatten", &Planner::reshaping},
                             {"Reshape", &Planner::reshaping},
                             {"Squeeze", &Planner::reshaping},
                             {"Unsqueeze", &Planner::reshaping}};
    return table;
  }

  static const Tensor& output_of(const Call& call) { return call.tensors.at(call.node.outputs[0]); }

  [[nodiscard]] bool reads_from_host(const Node& node) const {
    return std::ranges::any_of(node.inputs, [&](const std::string& input) {
      return !input.empty() && !graph_.tensors.at(input).known() && !placed_.on_dpu(input);
    });
  }

  /// Adds a layer that reads the node's first input as a map.
  bool add_on_map(const Call& call, Layer layer, Origin origin = {}) {
    layer.inputs = {placed_.layer_with(call.node.inputs[0], channels_last(call[0].rank()))};
    placed_.add(call.node, std::move(layer), channels_last(output_of(call).rank()),
                std::move(origin));
    return true;
  }

  bool convolution(const Call& call) {
    if (!has_constant_operands(call) || !is_map(call[0])) return false;
    const Window window = window_of(call);
    const std::int64_t groups = call.node.whole("group", 1), outputs = output_of(call).dims[1];
    const bool transposed = window[1].transposed;
    const bool depthwise = !transposed && groups > 1 && groups == call[0].dims[1];
    if (!dpu_slides(window, !depthwise) || std::cmp_greater(call[1].size() / outputs, most_terms))
      return false;
    const auto filters = [call, transposed] {
      Tensor weights = filters_of(call);
      // The DPU slides a transposed convolution's window the other way.
      for (std::size_t axis = 2; transposed && axis < 4; ++axis)
        weights = taken(weights, axis, counting(weights.dims[axis], weights.dims[axis] - 1, -1));
      return onnx::transposed(weights, channels_last(4));
    };
    const Op mixing = transposed ? Op::transposed_conv : Op::conv;
    return add_on_map(call,
                      {.op = depthwise ? Op::depthwise : mixing,
                       .y = slide_of(window[0]),
                       .x = slide_of(window[1]),
                       .groups = depthwise ? 1 : narrow(groups)},
                      weighted(filters, expanded(call.input_or(2, 0), {outputs}).floats()));
  }

  static bool is_dense(const Call& call) {
    const Node& node = call.node;
    if ((node.op != "Gemm" && node.op != "MatMul") || !has_constant_operands(call) ||
        call[1].rank() != 2 || node.whole("transA", 0) != 0 || output_of(call).type != Type::real ||
        std::cmp_greater(call[0].dims.back(), most_terms)) {
      return false;
    }
    return !along(call.input_or(2, 0), output_of(call), output_of(call).axis(-1)).empty();
  }

  /// A convolution of 1x1. After a map that was flattened, its weights take the map's order.
  bool dense(const Call& call) {
    if (!is_dense(call)) return false;
    const std::string& input = call.node.inputs[0];
    const Tensor& output = output_of(call);
    const bool flattened = flattened_.contains(input);
    const std::string& source = flattened ? flattened_.at(input) : input;
    const Dims order = flattened ? placed_.order(source) : counting(call[0].rank());
    const std::size_t layer = placed_.layer_with(source, order);
    const auto filters = [call, order, flattened, dims = placed_.dims(source)] {
      Tensor rows = call.node.whole("transB", 0) != 0 ? call[1] : transposed(call[1], {1, 0});
      if (!flattened) return rows;
      return taken(rows, 1,
                   transposed(reshaped(list_of(counting(rows.dims[1])), dims), order).wholes());
    };
    const Tensor bias = call.input_or(2, 0) * scalar_of(call.node.real("beta", 1));
    placed_.add(
        call.node, {.op = Op::conv, .inputs = {flattened ? placed_.as_one_pixel(layer) : layer}},
        counting(output.rank()),
        weighted(filters, along(bias, output, output.axis(-1)), call.node.real("alpha", 1)));
    return true;
  }

  bool pool(const Call& call) {
    const Window window = window_of(call);
    const bool is_max = call.node.op == "MaxPool";
    // The DPU divides every sum by the whole window's size.
    const bool with_padding = call.node.whole("count_include_pad", 0) != 0;
    const bool same_result = std::ranges::all_of(window, [&](const WindowAxis& axis) {
      const bool divides_alike = with_padding ? axis.overhang() <= axis.pad_after
                                              : std::max(axis.pad_before, axis.overhang()) <= 0;
      return axis.dilation == 1 && (is_max || divides_alike);
    });
    return is_map(call[0]) && same_result && dpu_slides(window, false) &&
           add_on_map(call, {.op = is_max ? Op::max_pool : Op::average_pool,
                             .y = slide_of(window[0]),
                             .x = slide_of(window[1])});
  }

  bool global_pool(const Call& call) {
    const Tensor& input = call[0];
    if (!is_map(input)) return false;
    Dims order = channels_last(input.rank());
    if (call.node.op.starts_with("Reduce")) {
      // The axis that is left, wherever it is, is the channels.
      Dims rest = counting(input.rank() - 1, 1);
      for (const std::int64_t axis : reduced_axes(call)) std::erase(rest, input.axis(axis));
      if (rest == Dims{input.rank() - 1}) order = counting(input.rank());
      if (rest != Dims{order.back()} || placed_.root(call.node.inputs[0]).empty() ||
          !same_layout(input.dims, order, placed_.order(call.node.inputs[0]))) {
        return false;
      }
    }
    const auto [height, width, channels] = shape_in(input.dims, order);
    const Dims kept =
        output_of(call).rank() == input.rank() ? order : counting(output_of(call).rank());
    if (std::max(height, width) > largest_window) return false;
    placed_.add(
        call.node,
        {.op = call.node.op.find("Max") == std::string::npos ? Op::average_pool : Op::max_pool,
         .inputs = {placed_.layer_with(call.node.inputs[0], order)},
         .y = {height},
         .x = {width}},
        kept);
    return true;
  }

  /// A layer that multiplies each channel by 1, for what no earlier layer can absorb.
  void add_scaling(const Node& node, const std::string& input, Activation then = Activation::none) {
    const Dims order = placed_.order(input);
    const std::int64_t channels = shape_in(placed_.dims(input), order).channels;
    placed_.add(
        node,
        {.op = Op::depthwise, .inputs = {placed_.layer_with(input, order)}, .activation = then},
        order,
        weighted([=] { return expanded(scalar_of(1), {channels}); },
                 Floats(static_cast<std::size_t>(channels))));
  }

  /// Whether it is a function that only the host has, such as the Erf within a GELU.
  static bool stays_on_host(const Node* node) {
    return node != nullptr && elementwise_ops().contains(node->op) && !rules().contains(node->op);
  }

  /// The node's output is input * scale + offset, which may differ only from channel to channel.
  bool affine(const Call& call, const std::string& input, const Tensor& scale,
              const Tensor& offset) {
    const Tensor& output = output_of(call);
    if (!placed_.on_dpu(input) || placed_.dims(input) != output.dims) return false;
    const auto axis = static_cast<std::size_t>(placed_.order(input).back());
    const Floats scales = along(scale, output, axis), offsets = along(offset, output, axis);
    if (scales.empty() || offsets.empty()) return false;
    const Layer* const earlier = placed_.private_layer(input);
    if (earlier != nullptr && has_weights(earlier->op) && earlier->activation == Activation::none &&
        earlier->shape.channels == output.dims[axis]) {
      placed_.fuse(call.node, input);
    } else if (stays_on_host(placed_.readers(call.node.outputs[0]).front())) {
      return false;
    } else {
      add_scaling(call.node, input);
    }
    Origin& origin = placed_.origin_of(call.node.outputs[0]);
    for (std::size_t c = 0; c < scales.size(); ++c) {
      origin.scale[c] *= scales[c];
      origin.bias[c] = (origin.bias[c] * scales[c]) + offsets[c];
    }
    return true;
  }

  bool batch_normalisation(const Call& call) {
    if (!has_constant_operands(call)) return false;
    const auto [scale, offset] = batch_normalisation_of(call);
    return affine(call, call.node.inputs[0], scale, offset);
  }

  bool arithmetic(const Call& call) {
    const Node& node = call.node;
    const bool multiplies = node.op == "Mul" || node.op == "Div";
    const bool inverts = node.op == "Sub" || node.op == "Div";
    if (node.inputs.size() != 2 || (!call[0].known() && !call[1].known()))
      return !inverts && combination(call, multiplies ? Op::multiply : Op::add);
    const std::size_t variable = call[0].known() ? 1 : 0;
    const Tensor &constant = call[1 - variable], one = scalar_of(1), zero = scalar_of(0);
    const std::string& input = node.inputs[variable];
    if (!inverts)
      return affine(call, input, multiplies ? constant : one, multiplies ? zero : constant);
    if (variable == 1) return !multiplies && affine(call, input, scalar_of(-1), constant);
    return affine(call, input, multiplies ? one / constant : one,
                  multiplies ? zero : zero - constant);
  }

  /// The order in which the DPU can join the node's inputs. None where the host is at work on them
  /// all, or on one tensor value by value, as in x * sigmoid(x): there it may as well go on.
  [[nodiscard]] Dims joining_order(const Call& call) const {
    const Tensor& output = output_of(call);
    std::set<std::string> roots;
    std::string leader;
    bool all_on_dpu = true;
    for (const std::string& input : call.node.inputs) {
      const Tensor& tensor = graph_.tensors.at(input);
      if (tensor.known() || tensor.rank() != output.rank()) return {};
      roots.insert(placed_.root(input));
      all_on_dpu = all_on_dpu && placed_.on_dpu(input);
      const bool larger = leader.empty() || tensor.size() > count_of(placed_.dims(leader));
      if (larger && !placed_.root(input).empty()) leader = input;
    }
    if (leader.empty() || (roots.size() == 1 && !all_on_dpu && call.node.op != "Concat")) return {};
    const Dims order = placed_.order(leader), dims = permuted(output.dims, order);
    const bool three_axes = dims.size() <= 3 || count_of({dims.begin(), dims.end() - 3}) == 1;
    return three_axes ? order : Dims{};
  }

  bool add_joining(const Node& node, const Names& inputs, Layer layer, const Dims& order) {
    for (const std::string& input : inputs)
      layer.inputs.push_back(placed_.layer_with(input, order));
    placed_.add(node, std::move(layer), order);
    return true;
  }

  bool combination(const Call& call, Op op) {
    const Dims order = joining_order(call);
    // XIR gives the result the shape of its first input.
    Names inputs = call.node.inputs;
    const auto is_whole = [&](const std::string& input) {
      return placed_.dims(input) == output_of(call).dims;
    };
    std::ranges::stable_partition(inputs, is_whole);
    return !order.empty() && inputs.size() <= most_addends && is_whole(inputs[0]) &&
           add_joining(call.node, inputs, {.op = op}, order);
  }

  bool concatenation(const Call& call) {
    const Dims order = joining_order(call);
    if (order.empty()) return false;
    const auto axis = static_cast<std::int64_t>(call[0].axis(call.node.whole("axis", 1)));
    const int from_end = narrow(order.end() - std::ranges::find(order, axis));
    return add_joining(call.node, call.node.inputs, {.op = Op::concat, .axis = 3 - from_end},
                       order);
  }

  bool activation(const Call& call) {
    const Node& node = call.node;
    const std::string& input = node.inputs[0];
    if (!placed_.on_dpu(input)) return false;
    Activation kind = Activation::relu;
    if (node.op == "LeakyRelu") {
      // AMD's quantiser puts the DPU's one slope in the place of 0.1.
      if (std::abs(node.real("alpha", 0) - Layer{}.slope) > 0.002) return false;
      kind = Activation::leaky;
    } else if (node.op == "Clip") {
      const auto [low, high] = bounds_of(call);
      if (low != 0 || (high != 6 && high < std::numeric_limits<float>::max())) return false;
      if (high == 6) kind = Activation::relu6;
    }
    Layer* const earlier = placed_.private_layer(input);
    const bool absorbs = earlier != nullptr && earlier->activation == Activation::none &&
                         (has_weights(earlier->op) || earlier->op == Op::add);
    if (absorbs) {
      earlier->activation = kind;
      placed_.fuse(node, input);
    } else {
      add_scaling(node, input, kind);
    }
    return true;
  }

  bool hard_gate(const Call& call) {
    const Node& node = call.node;
    const bool swish = node.op == "HardSwish";
    const bool is_the_dpus =
        std::abs(node.real("alpha", 0) - (1.0F / 6)) < 1e-4F && node.real("beta", 0.5F) == 0.5F;
    if (!placed_.on_dpu(node.inputs[0]) || (!swish && !is_the_dpus)) return false;
    const Dims order = placed_.order(node.inputs[0]);
    const std::size_t input = placed_.layer_with(node.inputs[0], order);
    Layer layer{.name = node.name + " (gate)",
                .op = Op::hard_sigmoid,
                .inputs = {input},
                .shape = shape_in(call[0].dims, order)};
    if (swish) layer = {.op = Op::multiply, .inputs = {input, placed_.append(layer, {})}};
    placed_.add(node, std::move(layer), order);
    return true;
  }

  bool upsampling(const Call& call) {
    const Dims& dims = call[0].dims;
    if (!has_constant_operands(call) || call[0].rank() != 4 || !is_map(output_of(call)) ||
        call.node.word("mode", "") == "cubic")
      return false;
    const std::vector<std::vector<double>> sources = resize_sources(call);
    for (const Interpolation way :
         {Interpolation::nearest, Interpolation::linear, Interpolation::half_pixel}) {
      const auto factor = [&](std::size_t axis) {
        return stretch_factor(sources[axis], dims[axis], way);
      };
      const auto fits = [&](int times) {
        return way == Interpolation::nearest ? times > 0 : times == 2 || times == 4 || times == 8;
      };
      if (factor(0) == 1 && factor(1) == 1 && fits(factor(2)) && fits(factor(3)))
        return add_on_map(call, {.op = Op::upsample, .interpolation = way});
    }
    return false;
  }

  /// PyTorch's pixel shuffle has its channels in another order than the DPU, which the convolution
  /// before it can give them.
  bool sort_channels_by_block(const std::string& input, std::int64_t side) {
    const Layer* const earlier = placed_.private_layer(input);
    const std::int64_t channels = placed_.dims(input)[1];
    if (earlier == nullptr || earlier->op != Op::conv || earlier->groups > 1 ||
        earlier->shape.channels != channels || placed_.order(input) != channels_last(4)) {
      return false;
    }
    const Dims places =
        transposed(reshaped(list_of(counting(channels)), {channels / side / side, side * side}),
                   {1, 0})
            .wholes();
    Origin& origin = placed_.origin_of(input);
    origin.filters = [places, filters = origin.filters] { return taken(filters(), 0, places); };
    for (Floats* each : {&origin.scale, &origin.bias})
      *each = taken(tensor_of({channels}, *each), 0, places).floats();
    return true;
  }

  bool folding(const Call& call) {
    const Node& node = call.node;
    if (!is_map(call[0]) || placed_.root(node.inputs[0]).empty()) return false;
    if (node.op == "SpaceToDepth") return add_on_map(call, {.op = Op::space_to_depth});
    const bool in_order = node.word("mode", "DCR") != "CRD" || output_of(call).dims[1] == 1 ||
                          sort_channels_by_block(node.inputs[0], node.whole("blocksize", 1));
    return in_order && add_on_map(call, {.op = Op::depth_to_space});
  }

  bool transposition(const Call& call) {
    if (!placed_.on_dpu(call.node.inputs[0])) return false;
    placed_.add_view(
        call.node, permuted(inverse_of(transpose_order(call)), placed_.order(call.node.inputs[0])));
    return true;
  }

  bool reshaping(const Call& call) {
    const Node& node = call.node;
    const Tensor &from = call[0], &to = output_of(call);
    const bool feeds_dense_layers =
        std::ranges::all_of(placed_.readers(node.outputs[0]), [&](const Node* reader) {
          return reader != nullptr && is_dense({*reader, graph_.tensors});
        });
    const Dims order = order_after_reshape(from.dims, placed_.order(node.inputs[0]), to.dims);
    if (placed_.on_dpu(node.inputs[0]) && !order.empty()) {
      placed_.add_view(node, order);
    } else if (feeds_dense_layers && to.dims.back() == to.size() &&
               !placed_.root(node.inputs[0]).empty()) {
      flattened_[node.outputs[0]] = node.inputs[0];
    } else {
      return false;
    }
    return true;
  }

  const Graph& graph_;
  Placement placed_;
  std::map<std::string, std::string> flattened_;  // The maps, by the rows that they become.
};

}  // namespace

Plan plan_for_dpu(const Graph& graph) { return Planner(graph).plan(); }

}  // namespace kerngauge::models::onnx
