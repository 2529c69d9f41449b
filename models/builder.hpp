// Describes a network in a few lines. It has shapes only; `seed_weights` adds the numbers.
//   Map x = Map::image(224, 224).conv(64, {7, 2}).max_pool({3, 2});
//   return finish({x.global_average().dense(1000, linear)});
#pragma once

#include <memory>
#include <optional>

#include "models/network.hpp"

namespace kerngauge::models {

enum class Padding : std::uint8_t {
  same,   ///< The output is the input over the stride, rounded up.
  valid,  ///< None.
  ceil    ///< None in front, and a last window that may hang over, as in Caffe's pools.
};

struct Kernel {
  Kernel(int side) : height(side), width(side) {}
  Kernel(int rows, int columns) : height(rows), width(columns) {}
  int height, width;
};

/// The rows of zeros above and below a map, and the columns on either side.
struct Margins {
  int rows = 0, columns = 0;
};

struct Window {
  Window(Kernel size = 1, int step = 1, Padding edges = Padding::same, int gaps = 1)
      : kernel(size), stride(step), padding(edges), dilation(gaps) {}
  Window(Kernel size, int step, Margins zeros) : Window(size, step, Padding::valid) {
    margins = zeros;
  }
  Window(int side) : Window(Kernel(side)) {}
  Kernel kernel;
  int stride;
  Padding padding;
  int dilation;
  Margins margins;
};

inline constexpr Activation linear = Activation::none;

/// A feature map. Each method adds a layer to the network that the map belongs to.
class Map {
 public:
  /// Where none is given, a layer with weights takes the network's usual activation.
  using Then = std::optional<Activation>;

  static Map image(int height, int width, Activation usual = Activation::relu, int channels = 3);

  [[nodiscard]] Map conv(int channels, const Window& window = {}, Then then = {}) const;
  /// With the window left out, it is a batch normalisation that no convolution could absorb.
  [[nodiscard]] Map depthwise(const Window& window = {}, Then then = {}, int multiplier = 1) const;
  /// The output is `stride` times as high and wide.
  [[nodiscard]] Map transposed_conv(int channels, int kernel, int stride, Then then = {}) const;
  /// A convolution over the whole map, which is how the DPU runs a fully connected layer.
  [[nodiscard]] Map dense(int channels, Then then = {}) const;
  [[nodiscard]] Map max_pool(const Window& window) const;
  [[nodiscard]] Map average_pool(const Window& window) const;
  [[nodiscard]] Map global_average() const;
  [[nodiscard]] Map add(const Map& other, Activation then = linear) const;
  [[nodiscard]] Map upsample(int factor,
                             Interpolation interpolation = Interpolation::nearest) const;
  [[nodiscard]] Map space_to_depth(int factor) const;
  [[nodiscard]] Map depth_to_space(int factor) const;
  [[nodiscard]] Shape shape() const { return network_->layers[layer_].shape; }

  friend Map concat(const std::vector<Map>& maps);
  friend Network finish(const std::vector<Map>& outputs);

 private:
  Map(std::shared_ptr<Network> network, Activation usual)
      : network_(std::move(network)), usual_(usual) {}
  [[nodiscard]] Map append(Layer layer) const;
  [[nodiscard]] Map filter(Op op, int channels, const Window& window, Activation then) const;

  std::shared_ptr<Network> network_;
  Activation usual_;
  std::size_t layer_ = 0;
};

/// Along the channels.
Map concat(const std::vector<Map>& maps);
/// Throws std::logic_error if some layer leads to no output.
Network finish(const std::vector<Map>& outputs);

}  // namespace kerngauge::models
