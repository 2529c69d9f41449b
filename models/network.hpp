// What a DPU subgraph computes: layers on int8 feature maps. A stored q means q / 2^fix_point.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace kerngauge::models {

using Values = std::vector<std::int8_t>;

/// Channels change fastest. A tensor of lower rank fills it from the right.
struct Shape {
  int height = 1, width = 1, channels = 1;

  [[nodiscard]] std::size_t pixels() const {
    return static_cast<std::size_t>(height) * static_cast<std::size_t>(width);
  }
  [[nodiscard]] std::size_t size() const { return pixels() * static_cast<std::size_t>(channels); }
  /// 0 is the height.
  [[nodiscard]] int along(int axis) const {
    return std::array{height, width, channels}.at(static_cast<std::size_t>(axis));
  }
  bool operator==(const Shape&) const = default;
};

/// How a filter slides along one axis. What it meets past the map's end is padding too.
struct Slide {
  int kernel = 1, stride = 1, dilation = 1, pad_before = 0;

  [[nodiscard]] int span() const { return ((kernel - 1) * dilation) + 1; }
};

enum class Op : std::uint8_t {
  input,
  constant,
  conv,
  transposed_conv,
  depthwise,
  max_pool,
  average_pool,
  add,
  multiply,
  concat,
  reshape,
  space_to_depth,
  depth_to_space,
  upsample,  ///< By a whole factor.
  hard_sigmoid,
  host,  ///< An output of a subgraph that the host runs.
  unknown
};
const char* op_name(Op op);

enum class Activation : std::uint8_t { none, relu, relu6, leaky };

/// The last two are bilinear, by powers of two, and repeat the edge. `linear` puts the first pixels
/// of both maps in the same place, and `half_pixel` their corners.
enum class Interpolation : std::uint8_t { nearest, linear, half_pixel };

struct Constant {
  Values values;
  int fix_point = 0;
};

struct Layer {
  std::string name;
  Op op = Op::input;
  std::vector<std::size_t> inputs;  ///< Earlier layers.
  Shape shape;
  int rank = 4;  ///< Of its tensor, with the batch.
  int fix_point = 0;

  Slide y, x;
  int groups = 1;
  Activation activation = Activation::none;
  double slope = 26.0 / 256;  ///< Of `leaky`, below zero.
  /// Output, y, x, input. Depthwise: multiplier, y, x, input. A `constant` has its values here.
  Constant weights;
  Constant bias;  ///< It may be empty.
  int axis = 2;   ///< Of `concat`: 0 for the height, 2 for the channels.
  Interpolation interpolation = Interpolation::nearest;  ///< Of `upsample`.
  int sigmoid_input_shift = 0, sigmoid_output_shift = 0;
  /// The fraction bits that `add` keeps below the coarsest of its inputs.
  int fraction_bits = 7;
  std::string unsupported;  ///< What about it the host cannot run: "op 'reorg-fix'".
};

struct Network {
  std::vector<Layer> layers;
  /// Layers, in the order of their names, which is also VART's.
  std::vector<std::size_t> inputs, outputs;

  [[nodiscard]] const Layer& input_of(const Layer& layer, std::size_t index = 0) const {
    return layers[layer.inputs[index]];
  }
  /// The products in one output of a convolution, or the values in a pool's window.
  [[nodiscard]] std::size_t terms(const Layer& layer) const;
  /// From the shapes, so that it holds before there are any.
  [[nodiscard]] std::size_t weight_count(const Layer& layer) const;
  /// As Vitis AI counts them: two for a multiply-add, and one for each value pooled or added.
  [[nodiscard]] double operations(const Layer& layer) const;
  [[nodiscard]] double operations() const;
};

bool has_weights(Op op);
/// Convolutions and pools.
bool has_window(Op op);
/// Whether each output channel takes from many input channels.
bool mixes_channels(Op op);
/// Whether an accelerator has nothing to do for it but choose addresses.
bool only_names_values(const Layer& layer);

}  // namespace kerngauge::models
