// Collects a program's maps, constants and launches, and the functions that add each kind of layer.
#pragma once

#include "kernels/dpu/gpu/program.hpp"
#include "kernels/dpu/plan/rounding.hpp"

namespace kerngauge::dpu::gpu {

/// Kernels count a frame's bytes, and a batch's pixels and pieces, in 31 bits. A tile may pass the
/// end.
inline constexpr std::int64_t most_counted = (std::int64_t{1} << 31U) - (std::int64_t{1} << 20U);

inline Slide slide_of(const models::Slide& slide) {
  return {slide.stride, slide.dilation, slide.pad_before};
}

class Builder {
 public:
  Builder(const models::Network& whole, int frames, const Gpu& device)
      : network(whole), batch(frames), gpu(device) {}

  Place new_map(const models::Shape& shape) { return new_map(shape, padded(shape.channels)); }
  Place new_map(const models::Shape& shape, int pitch);

  /// Each gives a position among the constants. New room holds zeros.
  std::size_t add_room(std::size_t bytes);
  std::size_t add_bytes(std::span<const std::byte> bytes);
  std::size_t add_constants(const auto& values) {
    return add_bytes(std::as_bytes(std::span(values)));
  }

  /// For each column, `channels` says whose value it gets, or -1 for none.
  template <class T>
  std::size_t add_by_column(const std::vector<T>& by_channel, const std::vector<int>& channels) {
    std::vector<T> values;
    values.reserve(channels.size());
    for (const int channel : channels)
      values.push_back(channel < 0 ? T{} : by_channel[size_of(channel)]);
    return add_constants(values);
  }

  /// With no `channels`, the columns are the layer's, which share a start if there is only one.
  Narrowing narrowing(const models::Layer& layer, const Finish& finish,
                      std::vector<int> channels = {});

  void add(Launch launch);
  /// With so many threads for each frame.
  void add(Launch launch, int threads);

  const models::Network& network;
  const int batch;
  const Gpu gpu;
  std::string layer_name;  ///< Of the launches that are added next.
  MapPlacer placer;
  Program program;
};

/// Without the constants of each channel.
Narrowing narrowing_of(const models::Layer& layer, const Rounding& rounding);

/// How integers add the layer's two inputs, the one at `first` being the first. None if they
/// cannot.
std::optional<Addition> addition_of(const models::Network& network, const models::Layer& layer,
                                    std::size_t first);

/// A map that a convolution adds to its rounded output.
struct Residual {
  Place place;
  Addition addition;
};

/// Whether it is computed as a product of matrices.
bool is_convolution(const Builder& builder, const models::Layer& layer);
/// Whether it is one that starts from a dense input of few channels.
bool unfolds(const Builder& builder, const models::Layer& layer);
void add_convolution(Builder& builder, const models::Layer& layer, Place input, const Place& output,
                     const std::optional<Residual>& residual);

/// Pools, and depthwise convolutions with one filter for each channel.
void add_window(Builder& builder, const models::Layer& layer, const Place& input,
                const Place& output);
void add_blending(Builder& builder, const models::Layer& layer, const Place& input,
                  const Place& output);

/// A sum or a product.
void add_combination(Builder& builder, const models::Layer& layer, std::span<const Place> inputs,
                     const Place& output);

using ValueFunction = std::function<std::int8_t(std::int8_t)>;
/// Empty if the fix points are the same.
ValueFunction rescaling(int from, int to);
/// Into a part of the output, that starts so far along the axis.
void add_copy(Builder& builder, const Place& input, const Place& output,
              const ValueFunction& function = {}, int axis = 0, int start = 0);
/// Repeats each pixel to fill the shape, and a lone channel too. It goes to the output's rows from
/// `first_row` on.
void add_repetition(Builder& builder, const Place& input, const Place& output,
                    const models::Shape& shape, const ValueFunction& function, int first_row = 0);
/// From space to depth, or back.
void add_fold(Builder& builder, const Place& input, const Place& output);

}  // namespace kerngauge::dpu::gpu
