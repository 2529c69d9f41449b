// Ops that look along whole axes: reductions, normalisations and softmax.
#include <algorithm>
#include <cmath>

#include "models/onnx/ops/ops.hpp"
#include "support/errors.hpp"

namespace kerngauge::models::onnx {
namespace {

Tensor root_of(const Tensor& tensor) {
  return mapped(tensor, [](float value) { return std::sqrt(value); });
}

Dims axes_from(const Tensor& tensor, std::int64_t given) {
  const auto first = static_cast<std::int64_t>(tensor.axis(given));
  return counting(tensor.rank() - first, first);
}

Tensor without_kept_axes(const Call& call, const Tensor& result, const Dims& axes) {
  if (call.node.whole("keepdims", 1) != 0) return result;
  Dims dims = result.dims;
  for (const std::int64_t axis : axes) dims[result.axis(axis)] = -1;
  std::erase(dims, -1);
  return reshaped(result, dims);
}

using Reduction = Tensor (*)(const Tensor&, const Dims& axes);

OpFunction reducing(Reduction reduction) {
  return [=](const Call& call) {
    const Dims axes = reduced_axes(call);
    return without_kept_axes(call, reduction(call[0], axes), axes);
  };
}

OpFunction pooling_all(Reduction reduction) {
  return [=](const Call& call) { return reduction(call[0], axes_from(call[0], 2)); };
}

Tensor least_over(const Tensor& tensor, const Dims& axes) {
  return reduced(tensor, axes, INFINITY, [](double a, double b) { return std::min(a, b); });
}

Tensor product_over(const Tensor& tensor, const Dims& axes) {
  return reduced(tensor, axes, 1, [](double a, double b) { return a * b; });
}

Tensor length_over(const Tensor& tensor, const Dims& axes) {
  return root_of(sum_over(tensor * tensor, axes));
}

Tensor magnitude_over(const Tensor& tensor, const Dims& axes) {
  return sum_over(mapped(tensor, [](float value) { return std::abs(value); }), axes);
}

Tensor place_of_extreme(const Call& call) {
  const Tensor& x = call[0];
  const Dims axes{call.node.whole("axis", 0)};
  const std::size_t axis = x.axis(axes[0]);
  const Tensor places = reshaped(list_of(counting(x.dims[axis])), along_axis(x, axis));
  // NaN, which neither reduction below takes, marks what is not the extreme.
  const Tensor extreme = (call.node.op == "ArgMax" ? largest_over : least_over)(x, axes);
  const Tensor candidates =
      places + zipped(x, extreme, [](float a, float b) { return a == b ? 0 : NAN; });
  const bool last = call.node.whole("select_last_index", 0) != 0;
  return without_kept_axes(call, (last ? largest_over : least_over)(candidates, axes), axes);
}

Tensor softmax_of(const Call& call) {
  const Tensor& x = call[0];
  const Dims axes = softmax_axes(call);
  const Tensor lowered = x - largest_over(x, axes);
  const Tensor powers = mapped(lowered, [](float value) { return std::exp(value); });
  const Tensor sums = sum_over(powers, axes);
  if (call.node.op == "Softmax") return powers / sums;
  return lowered - mapped(sums, [](float sum) { return std::log(sum); });
}

Tensor epsilon_of(const Call& call) { return scalar_of(call.node.real("epsilon", 1e-5F)); }

Tensor standardised(const Call& call, const Dims& axes) {
  const Tensor centred = call[0] - mean_over(call[0], axes);
  return centred / root_of(mean_over(centred * centred, axes) + epsilon_of(call));
}

Tensor for_each_channel(const Call& call, std::size_t input) {
  return reshaped(call[input], along_axis(call[0], call[0].axis(1)));
}

Tensor batch_normalised(const Call& call) {
  const auto [scale, offset] = batch_normalisation_of(call);
  return (call[0] * scale) + offset;
}

Tensor instance_normalised(const Call& call) {
  return (standardised(call, axes_from(call[0], 2)) * for_each_channel(call, 1)) +
         for_each_channel(call, 2);
}

Tensor layer_normalised(const Call& call) {
  return (standardised(call, axes_from(call[0], call.node.whole("axis", -1))) * call[1]) +
         call.input_or(2, 0);
}

Tensor response_normalised(const Call& call) {
  const Tensor& x = call[0];
  const std::int64_t size = call.node.whole("size", 0), channels = x.dims[x.axis(1)];
  if (size < 1) throw UsageError("has no size");
  const float factor = call.node.real("alpha", 1e-4F) / static_cast<float>(size);
  const float bias = call.node.real("bias", 1), power = call.node.real("beta", 0.75F);
  return computed(x.dims, x.type, x.known(), [&](float* out) {
    const std::int64_t maps = x.dims[0] * channels, pixels = x.size() / maps;
    const float* in = x.values->data();
    for (std::int64_t map = 0; map < maps; ++map, in += pixels, out += pixels) {
      const std::int64_t c = map % channels, last = std::min(size / 2, channels - 1 - c);
      for (std::int64_t near = -std::min((size - 1) / 2, c); near <= last; ++near) {
        const float* const other = in + (near * pixels);
        for (std::int64_t i = 0; i < pixels; ++i) out[i] += other[i] * other[i];
      }
      for (std::int64_t i = 0; i < pixels; ++i)
        out[i] = in[i] / std::pow(bias + (factor * out[i]), power);
    }
  });
}

}  // namespace

Dims softmax_axes(const Call& softmax) {
  return softmax.node.opset < 13 ? axes_from(softmax[0], softmax.node.whole("axis", 1))
                                 : Dims{softmax.node.whole("axis", -1)};
}

std::pair<Tensor, Tensor> batch_normalisation_of(const Call& call) {
  if (call.node.whole("training_mode", 0) != 0)
    throw UsageError("is in training mode; export the network for inference");
  const Tensor scale =
      for_each_channel(call, 1) / root_of(for_each_channel(call, 4) + epsilon_of(call));
  return {scale, for_each_channel(call, 2) - (for_each_channel(call, 3) * scale)};
}

Dims reduced_axes(const Call& reduction) {
  const Dims axes = reduction.wholes(1, "axes");
  const bool all = axes.empty() && reduction.node.whole("noop_with_empty_axes", 0) == 0;
  return all ? counting(reduction[0].rank()) : axes;
}

const OpTable& reduction_ops() {
  static const OpTable table{{"ArgMax", place_of_extreme},
                             {"ArgMin", place_of_extreme},
                             {"BatchNormalization", batch_normalised},
                             {"GlobalAveragePool", pooling_all(mean_over)},
                             {"GlobalMaxPool", pooling_all(largest_over)},
                             {"InstanceNormalization", instance_normalised},
                             {"LayerNormalization", layer_normalised},
                             {"LogSoftmax", softmax_of},
                             {"LRN", response_normalised},
                             {"ReduceL1", reducing(magnitude_over)},
                             {"ReduceL2", reducing(length_over)},
                             {"ReduceMax", reducing(largest_over)},
                             {"ReduceMean", reducing(mean_over)},
                             {"ReduceMin", reducing(least_over)},
                             {"ReduceProd", reducing(product_over)},
                             {"ReduceSum", reducing(sum_over)},
                             {"Softmax", softmax_of}};
  return table;
}

}  // namespace kerngauge::models::onnx
