#include "models/reference.hpp"

#include <algorithm>
#include <cmath>
#include <future>

#include "devices/host.hpp"
#include "models/arithmetic.hpp"

namespace kerngauge::models {
namespace {

struct Tensor {
  Shape shape;
  int fix_point;
  const Values* values;

  [[nodiscard]] bool holds(int y, int x) const {
    return y >= 0 && y < shape.height && x >= 0 && x < shape.width;
  }
  [[nodiscard]] const std::int8_t* pixel(int y, int x) const {
    return values->data() + (((std::ptrdiff_t{y} * shape.width) + x) * shape.channels);
  }
};

/// The row or column of the input that a tap meets, or -1 between two of them.
int source_of(const Layer& layer, const Slide& slide, int output, int tap) {
  if (layer.op != Op::transposed_conv) {
    return (output * slide.stride) + (tap * slide.dilation) - slide.pad_before;
  }
  // An ordinary convolution over the input with stride - 1 zeros between its pixels.
  const int spread = output + (tap * slide.dilation) - (slide.span() - 1 - slide.pad_before);
  return spread % slide.stride == 0 ? spread / slide.stride : -1;
}

/// One output pixel of a layer, from the layer's inputs.
class Pixel {
 public:
  Pixel(const Layer& layer, const std::vector<Tensor>& inputs, int y, int x)
      : layer_(layer), inputs_(inputs), input_(inputs.front()), y_(y), x_(x) {}

  void write(std::int8_t* out) const {
    if (layer_.op == Op::conv || layer_.op == Op::transposed_conv) {
      convolve(out);
    } else if (has_window(layer_.op)) {
      filter_each_channel(out);
    } else {
      for (int c = 0; c < layer_.shape.channels; ++c) out[c] = value(c);
    }
  }

 private:
  /// Some channels of the window: rows, columns, channels.
  [[nodiscard]] WideValues window(int first_channel, int channels, std::int16_t padding) const {
    WideValues values(Shape{layer_.y.kernel, layer_.x.kernel, channels}.size(), padding);
    auto next = values.begin();
    for (int row = 0; row < layer_.y.kernel; ++row) {
      for (int column = 0; column < layer_.x.kernel; ++column, next += channels) {
        const int y = source_of(layer_, layer_.y, y_, row);
        const int x = source_of(layer_, layer_.x, x_, column);
        if (input_.holds(y, x)) std::copy_n(input_.pixel(y, x) + first_channel, channels, next);
      }
    }
    return values;
  }

  [[nodiscard]] std::int8_t finish_sum(double sum, std::size_t channel) const {
    const int shift = layer_.fix_point - input_.fix_point - layer_.weights.fix_point;
    return activate(layer_,
                    std::ldexp(sum + scaled_bias(layer_, input_.fix_point, channel), shift));
  }

  void convolve(std::int8_t* out) const {
    const int channels = input_.shape.channels / layer_.groups;
    std::size_t filter = 0;
    for (int group = 0; group < layer_.groups; ++group) {
      const WideValues values = window(group * channels, channels, 0);
      for (int i = 0; i < layer_.shape.channels / layer_.groups; ++i, ++filter) {
        const std::int8_t* const weights = &layer_.weights.values[filter * values.size()];
        out[filter] = finish_sum(dot_product(values, weights), filter);
      }
    }
  }

  void filter_each_channel(std::int8_t* out) const {
    const WideValues values =
        window(0, input_.shape.channels, layer_.op == Op::max_pool ? -128 : 0);
    const auto channels = static_cast<std::size_t>(input_.shape.channels);
    const std::size_t multiplier = static_cast<std::size_t>(layer_.shape.channels) / channels;
    const Reciprocal factor = layer_.op == Op::average_pool ? average_factor(layer_) : Reciprocal{};
    for (std::size_t c = 0; c < channels * multiplier; ++c) {
      const std::size_t filter = (c % multiplier) * values.size();
      double sum = 0;
      std::int16_t largest = -128;
      for (std::size_t i = c / multiplier; i < values.size(); i += channels) {
        sum += values[i] * (layer_.op == Op::depthwise ? layer_.weights.values[filter + i] : 1);
        largest = std::max(largest, values[i]);
      }
      if (layer_.op == Op::depthwise) {
        out[c] = finish_sum(sum, c);
      } else if (layer_.op == Op::max_pool) {
        out[c] = rescale(static_cast<std::int8_t>(largest), input_.fix_point, layer_.fix_point);
      } else {
        const int shift = layer_.fix_point - input_.fix_point - factor.shift;
        out[c] = dpu_round(std::ldexp(sum * factor.numerator, shift));
      }
    }
  }

  /// An axis of length 1 is repeated.
  [[nodiscard]] std::int8_t broadcast(const Tensor& input, int c) const {
    const auto [height, width, channels] = input.shape;
    return input.pixel(y_ % height, x_ % width)[c % channels];
  }

  [[nodiscard]] std::int8_t add(int c) const {
    const int fine =
        std::ranges::min(inputs_, {}, &Tensor::fix_point).fix_point + layer_.fraction_bits;
    double sum = 0;
    for (const Tensor& input : inputs_) {
      sum += std::floor(std::ldexp(broadcast(input, c), fine - input.fix_point));
    }
    return activate(layer_, std::ldexp(sum, layer_.fix_point - fine));
  }

  [[nodiscard]] std::int8_t multiply(int c) const {
    double product = 1;
    for (const Tensor& input : inputs_)
      product *= std::ldexp(broadcast(input, c), -input.fix_point);
    return activate(layer_, std::ldexp(product, layer_.fix_point));
  }

  [[nodiscard]] std::int8_t concat(int c) const {
    std::array at{y_, x_, c};
    const auto axis = static_cast<std::size_t>(layer_.axis);
    auto input = inputs_.begin();
    for (; at[axis] >= input->shape.along(layer_.axis); ++input) {
      at[axis] -= input->shape.along(layer_.axis);
    }
    return rescale(input->pixel(at[0], at[1])[at[2]], input->fix_point, layer_.fix_point);
  }

  [[nodiscard]] std::int8_t upsample(int c) const {
    const Shape& from = input_.shape;
    const int down = layer_.shape.height / from.height, across = layer_.shape.width / from.width;
    const Blend y = blend_at(layer_.interpolation, y_, from.height, down);
    const Blend x = blend_at(layer_.interpolation, x_, from.width, across);
    const auto in_row = [&](int row) {
      return std::lerp(input_.pixel(row, x.before)[c], input_.pixel(row, x.after)[c],
                       x.weight / (2.0 * across));
    };
    return dpu_round(
        std::ldexp(std::lerp(in_row(y.before), in_row(y.after), y.weight / (2.0 * down)),
                   layer_.fix_point - input_.fix_point));
  }

  [[nodiscard]] std::int8_t value(int c) const {
    const Shape& from = input_.shape;
    const Shape& to = layer_.shape;
    switch (layer_.op) {
      case Op::add:
        return add(c);
      case Op::multiply:
        return multiply(c);
      case Op::concat:
        return concat(c);
      case Op::hard_sigmoid:
        return hard_sigmoid(layer_, input_.pixel(y_, x_)[c]);
      case Op::upsample:
        return upsample(c);
      case Op::space_to_depth: {
        const int side = from.width / to.width;
        const int place = c / from.channels;
        return input_.pixel((y_ * side) + (place / side),
                            (x_ * side) + (place % side))[c % from.channels];
      }
      default: {
        const int side = to.width / from.width;
        const int place = ((y_ % side) * side) + (x_ % side);
        return input_.pixel(y_ / side, x_ / side)[(place * to.channels) + c];
      }
    }
  }

  const Layer& layer_;
  const std::vector<Tensor>& inputs_;
  const Tensor& input_;
  int y_, x_;
};

Values compute(const Layer& layer, const std::vector<Tensor>& inputs) {
  if (layer.op == Op::constant) return layer.weights.values;
  if (layer.op == Op::reshape) return *inputs.front().values;
  const auto [height, width, channels] = layer.shape;
  Values values(layer.shape.size());
  const int threads = std::min(static_cast<int>(host_threads()), height);
  const auto every_nth_row = [&, height = height, width = width, channels = channels](int first) {
    for (int y = first; y < height; y += threads) {
      std::int8_t* out = values.data() + (std::ptrdiff_t{y} * width * channels);
      for (int x = 0; x < width; ++x, out += channels) Pixel(layer, inputs, y, x).write(out);
    }
  };
  std::vector<std::future<void>> others;
  for (int first = 1; first < threads; ++first) {
    others.push_back(std::async(std::launch::async, every_nth_row, first));
  }
  every_nth_row(0);
  for (std::future<void>& other : others) other.get();
  return values;
}

}  // namespace

std::vector<Values> run_reference(const Network& network, const std::vector<Values>& inputs) {
  std::vector<Values> values(network.layers.size());
  for (std::size_t i = 0; i < network.inputs.size(); ++i) values[network.inputs[i]] = inputs.at(i);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Layer& layer = network.layers[i];
    std::vector<Tensor> tensors;
    tensors.reserve(layer.inputs.size());
    for (const std::size_t input : layer.inputs) {
      const Layer& source = network.layers[input];
      tensors.push_back({source.shape, source.fix_point, &values[input]});
    }
    if (layer.op != Op::input) values[i] = compute(layer, tensors);
  }
  return values;
}

}  // namespace kerngauge::models
