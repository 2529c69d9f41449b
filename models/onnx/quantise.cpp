#include "models/onnx/quantise.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "models/arithmetic.hpp"
#include "models/onnx/ops/ops.hpp"
#include "models/reference.hpp"

namespace kerngauge::models::onnx {
namespace {

using FixPoints = std::map<std::string, int>;

/// The DPU shifts a sum to the right by at most this much.
constexpr int largest_sum_shift = 16;
constexpr int least_relu6_fix_point = 4;

int bounded(int fix_point) { return std::clamp(fix_point, -largest_fix_point, largest_fix_point); }

/// As `dpu_round`, in a form that a compiler can vectorise, and that takes NaN too.
std::int8_t to_int8(double value) {
  const double above_least = std::min(std::max(-128.0, value), 127.0) + 128.5;
  return static_cast<std::int8_t>(static_cast<int>(above_least) - 128);
}

/// The finest at which nothing in the range saturates.
int covering_fix_point(Range range) {
  const double reach = std::max(range.high / 127.0, range.low / -128.0);
  return bounded(reach > 0 ? std::ilogb(1 / std::min(reach, 0x1p200)) : largest_fix_point);
}

/// Saturating a few outliers can be worth a finer step for all the others. None if all are zero.
std::optional<int> best_fix_point(std::span<const float> reals) {
  Range range{0, 0};
  for (const float real : reals) range = {std::min(range.low, real), std::max(range.high, real)};
  if (range.low == range.high) return {};
  constexpr int tries = 3;
  const int covering = covering_fix_point(range);
  int best = covering;
  double least_error = INFINITY;
  for (int fix_point = covering; fix_point <= bounded(covering + tries - 1); ++fix_point) {
    const double scale = std::ldexp(1, fix_point);
    double error = 0;
    for (const float real : reals) {
      const double miss = (real * scale) - to_int8(real * scale);
      error += miss * miss;
    }
    if (error /= scale* scale; error < least_error) {
      least_error = error;
      best = fix_point;
    }
  }
  return best;
}

bool chooses_its_fix_point(Op op) {
  return has_weights(op) || op == Op::input || op == Op::host || op == Op::add ||
         op == Op::multiply || op == Op::average_pool;
}

/// Each tensor gets the coarsest of the fix points that are best for a frame.
FixPoints calibrated(const Graph& graph, const Plan& plan, std::span<const RealFrame> frames,
                     const std::set<std::string>& wanted) {
  FixPoints found;
  const auto observe = [&](const std::string& name, const Tensor& tensor) {
    if (!wanted.contains(name)) return;
    if (const std::optional<int> best = best_fix_point(tensor.floats()))
      found[name] = std::min(found.emplace(name, *best).first->second, *best);
  };
  for (const RealFrame& frame : frames) {
    Tensors tensors = graph.tensors;
    for (const std::size_t input : plan.network.inputs) {
      const Origin& origin = plan.origins[input];
      Tensor& tensor = tensors.at(origin.tensor);
      tensor = transposed(
          tensor_of(permuted(tensor.dims, origin.order), frame.at(plan.network.layers[input].name)),
          inverse_of(origin.order));
      observe(origin.tensor, tensor);
    }
    evaluate_all(graph.nodes, tensors, {}, observe);
  }
  return found;
}

FixPoints fix_points_of(const Graph& graph, const Plan& plan, std::span<const RealFrame> frames) {
  FixPoints stated;
  for (const auto& [name, range] : graph.ranges) {
    // A range of 256 steps that are a power of two keeps that step, though a float has rounded it.
    stated[name] = covering_fix_point({range.low * 0.999F, range.high * 0.999F});
  }
  std::set<std::string> wanted;
  for (std::size_t i = 0; i < plan.origins.size(); ++i) {
    const std::string& tensor = plan.origins[i].tensor;
    if (chooses_its_fix_point(plan.network.layers[i].op) && !stated.contains(tensor))
      wanted.insert(tensor);
  }
  if (!wanted.empty()) stated.merge(calibrated(graph, plan, frames, wanted));
  return stated;
}

/// The weights with their channels' scales, in the layer's order.
Floats scaled_filters(const Layer& layer, const Origin& origin, int input_channels) {
  const std::int64_t channels = layer.shape.channels;
  Tensor filters = origin.filters();
  const std::int64_t terms = filters.size() / channels;
  Floats weights = filters.floats();
  filters = {};
  auto weight = weights.begin();
  for (const float scale : origin.scale) {
    for (const auto end = weight + terms; weight != end; ++weight) *weight *= scale;
  }
  if (layer.op != Op::depthwise) return weights;
  return transposed(tensor_of({input_channels, channels / input_channels, terms}, weights),
                    {1, 2, 0})
      .floats();
}

void quantise_weights(Layer& layer, const Origin& origin, const Layer& input) {
  const Floats weights = scaled_filters(layer, origin, input.shape.channels);
  const int of_weights = bounded(std::min(best_fix_point(weights).value_or(largest_fix_point),
                                          largest_sum_shift + layer.fix_point - input.fix_point));
  const int of_sums = bounded(input.fix_point + of_weights);
  const int of_bias = std::min(best_fix_point(origin.bias).value_or(of_sums), of_sums);
  layer.weights = {quantised_at(weights, of_weights), of_weights};
  layer.bias = {quantised_at(origin.bias, of_bias), of_bias};
  // A finer output would only have zeros in its last bits.
  if (layer.activation != Activation::relu6) layer.fix_point = std::min(layer.fix_point, of_sums);
}

}  // namespace

Values quantised_at(std::span<const float> reals, int fix_point) {
  const double scale = std::ldexp(1, fix_point);
  Values values(reals.size());
  std::ranges::transform(reals, values.begin(), [=](float real) { return to_int8(real * scale); });
  return values;
}

void quantise(const Graph& graph, std::span<const RealFrame> frames, Plan& plan) {
  const FixPoints chosen = fix_points_of(graph, plan, frames);
  Network& network = plan.network;
  for (std::size_t i = 0; i < network.layers.size(); ++i) {
    Layer& layer = network.layers[i];
    int coarsest = layer.inputs.empty() ? 0 : largest_fix_point, of_product = 0;
    for (const std::size_t input : layer.inputs) {
      coarsest = std::min(coarsest, network.layers[input].fix_point);
      of_product += network.layers[input].fix_point;
    }
    const auto own = chosen.find(plan.origins[i].tensor);
    const bool may_choose = chooses_its_fix_point(layer.op) || layer.op == Op::concat;
    layer.fix_point = may_choose && own != chosen.end() ? own->second : coarsest;
    if (layer.op == Op::add)
      layer.fix_point = std::min(layer.fix_point, coarsest + layer.fraction_bits);
    if (layer.op == Op::multiply) layer.fix_point = bounded(std::min(layer.fix_point, of_product));
    // The DPU's cap is 6 only at this fix point, and a finer one saturates below 6.
    if (layer.activation == Activation::relu6)
      layer.fix_point = std::max(layer.fix_point, least_relu6_fix_point);
    if (has_weights(layer.op)) quantise_weights(layer, plan.origins[i], network.input_of(layer));
    if (layer.op == Op::hard_sigmoid) set_hard_sigmoid(layer, coarsest);
  }
}

}  // namespace kerngauge::models::onnx
