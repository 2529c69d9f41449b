// A quantiser finds its scales by running the network, which would take longer than a benchmark of
// it. This runs it on a ring of a few pixels, where a window's taps are a pixel's successors.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "devices/random.hpp"
#include "models/arithmetic.hpp"
#include "models/reference.hpp"

namespace kerngauge::models {
namespace {

/// A power of two brings a layer's root mean square to between this and twice as much.
constexpr double least_magnitude = 20;
constexpr int usual_fix_point = 4;

/// Bytes that are even about zero, shifted right.
Values draw(std::size_t count, std::uint64_t seed, int shift = 0) {
  constexpr std::size_t in_word = 8;
  Values values((count + in_word - 1) / in_word * in_word);
  for (std::size_t word = 0; word < values.size() / in_word; ++word) {
    const std::uint64_t bits = random_bits(seed, word);
    for (std::size_t i = 0; i < in_word; ++i) {
      values[(word * in_word) + i] = static_cast<std::int8_t>(bits >> (8 * i));
    }
  }
  values.resize(count);
  for (std::int8_t& value : values)
    value = static_cast<std::int8_t>(value == -128 ? 0 : value >> shift);
  return values;
}

/// The share of a window's taps that meet a pixel and not a zero, along one axis.
double coverage(const Layer& layer, const Slide& slide, int inputs, int outputs) {
  if (layer.op == Op::transposed_conv) return 1.0 / slide.stride;
  int inside = 0;
  for (int output = 0; output < outputs; ++output) {
    for (int tap = 0; tap < slide.kernel; ++tap) {
      const int at = (output * slide.stride) + (tap * slide.dilation) - slide.pad_before;
      inside += at >= 0 && at < inputs ? 1 : 0;
    }
  }
  return static_cast<double>(inside) / outputs / slide.kernel;
}

/// How many halvings bring the values to the wanted size.
int halvings(const std::vector<double>& values) {
  const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
  const double magnitude = std::sqrt(squares / static_cast<double>(values.size()));
  return magnitude > 0 ? std::ilogb(magnitude / least_magnitude) : 0;
}

/// Few channels give few samples, so a small network gets more pixels, in about the same time.
std::size_t ring_for(const Network& network) {
  constexpr std::size_t products = 32'000'000;
  std::size_t weights = 1;
  for (const Layer& layer : network.layers) weights += network.weight_count(layer);
  return std::clamp<std::size_t>(products / weights, 8, 128);
}

/// Whether a ReLU would leave less than a quarter of the energy. Few channels may all be negative.
bool mostly_negative(const std::vector<double>& values) {
  double negative = 0;
  double positive = 0;
  for (const double value : values) (value < 0 ? negative : positive) += value * value;
  return negative > 3 * positive;
}

class Seeder {
 public:
  explicit Seeder(Network& network) : network_(network), ring_(ring_for(network)) {}

  void seed(Layer& layer) {
    const std::uint64_t stream = random_bits(network_.layers.size(), samples_.size());
    layer.fix_point = usual_fix_point;
    if (layer.op == Op::input) {
      samples_.push_back(draw(ring_ * channels_of(layer), stream, 1));
      return;
    }
    std::vector<double> exact;
    if (has_weights(layer.op)) {
      layer.weights.values = draw(network_.weight_count(layer), stream);
      layer.bias = {draw(channels_of(layer), stream + 1, 2), usual_fix_point + 2};
      exact = convolve(layer);
      if (layer.activation != Activation::none && mostly_negative(exact)) {
        for (std::int8_t& weight : layer.weights.values) weight = static_cast<std::int8_t>(-weight);
        for (double& value : exact) value = -value;
      }
      const int shift = halvings(exact);
      layer.weights.fix_point = shift + layer.fix_point - network_.input_of(layer).fix_point;
      for (std::size_t i = 0; i < exact.size(); ++i) {
        exact[i] = std::ldexp(exact[i], -shift) + (layer.bias.values[i % channels_of(layer)] / 4.0);
      }
    } else {
      for (const std::size_t input : layer.inputs) {
        const int fix_point = network_.layers[input].fix_point;
        layer.fix_point =
            input == layer.inputs[0] ? fix_point : std::min(layer.fix_point, fix_point);
      }
      exact = gather(layer);
      const int shift = layer.op == Op::add ? halvings(exact) : 0;
      layer.fix_point -= shift;
      for (double& value : exact) value = std::ldexp(value, -shift);
    }
    Values& sample = samples_.emplace_back();
    for (const double value : exact) sample.push_back(activate(layer, value));
  }

 private:
  static std::size_t channels_of(const Layer& layer) {
    return static_cast<std::size_t>(layer.shape.channels);
  }

  [[nodiscard]] Values window(const Layer& layer, std::size_t pixel, std::size_t taps) const {
    const std::size_t channels = channels_of(network_.input_of(layer));
    // The first group stands for all.
    const std::size_t in_group = channels / static_cast<std::size_t>(layer.groups);
    Values values;
    for (std::size_t tap = 0; tap < taps; ++tap) {
      const auto from =
          std::span(samples_[layer.inputs[0]]).subspan((pixel + tap) % ring_ * channels, in_group);
      values.insert(values.end(), from.begin(), from.end());
    }
    return values;
  }

  [[nodiscard]] std::vector<double> convolve(const Layer& layer) const {
    const Shape& from = network_.input_of(layer).shape;
    const double edges = std::sqrt(coverage(layer, layer.y, from.height, layer.shape.height) *
                                   coverage(layer, layer.x, from.width, layer.shape.width));
    const std::size_t channels = channels_of(layer);
    const std::size_t inputs = channels_of(network_.input_of(layer));
    std::vector<double> sums;
    for (std::size_t pixel = 0; pixel < ring_; ++pixel) {
      const Values values = window(layer, pixel, Shape{layer.y.kernel, layer.x.kernel}.size());
      const WideValues wide(values.begin(), values.end());
      for (std::size_t c = 0; c < channels; ++c) {
        double sum = 0;
        if (layer.op == Op::depthwise) {
          const std::size_t multiplier = channels / inputs;
          for (std::size_t i = c / multiplier; i < values.size(); i += inputs) {
            sum += values[i] * layer.weights.values[((c % multiplier) * values.size()) + i];
          }
        } else {
          sum = dot_product(wide, &layer.weights.values[c * values.size()]);
        }
        sums.push_back(edges * sum);
      }
    }
    return sums;
  }

  /// One channel of a layer without weights, in units of its output.
  [[nodiscard]] double gather_one(const Layer& layer, std::size_t pixel, std::size_t c) const {
    const auto at = [&](std::size_t input, std::size_t step, std::size_t channel) {
      const Layer& source = network_.layers[input];
      const std::size_t index = ((pixel + step) % ring_ * channels_of(source)) + channel;
      return std::ldexp(samples_[input][index], layer.fix_point - source.fix_point);
    };
    if (layer.op == Op::add) return at(layer.inputs[0], 0, c) + at(layer.inputs[1], 0, c);
    if (layer.op == Op::concat) {
      auto input = layer.inputs.begin();
      for (; c >= channels_of(network_.layers[*input]); ++input)
        c -= channels_of(network_.layers[*input]);
      return at(*input, 0, c);
    }
    const std::size_t inputs = channels_of(network_.input_of(layer));
    const std::size_t taps = network_.terms(layer);
    double sum = 0;
    double largest = -128;
    for (std::size_t tap = 0; tap < taps; ++tap) {
      const double value = at(layer.inputs[0], tap + (c / inputs), c % inputs);
      sum += value;
      largest = std::max(largest, value);
    }
    return layer.op == Op::max_pool ? largest : sum / static_cast<double>(taps);
  }

  [[nodiscard]] std::vector<double> gather(const Layer& layer) const {
    std::vector<double> values;
    for (std::size_t pixel = 0; pixel < ring_; ++pixel) {
      for (std::size_t c = 0; c < channels_of(layer); ++c)
        values.push_back(gather_one(layer, pixel, c));
    }
    return values;
  }

  const Network& network_;
  std::size_t ring_;
  std::vector<Values> samples_;  // Of each layer so far: pixels, channels.
};

}  // namespace

void seed_weights(Network& network) {
  Seeder seeder(network);
  for (Layer& layer : network.layers) seeder.seed(layer);
}

}  // namespace kerngauge::models
