// A network as a list of kernel launches, for one size of batch on one kind of GPU.
#pragma once

#include <optional>
#include <variant>

#include "kernels/dpu/gpu/tiles.hpp"
#include "kernels/dpu/plan/schedule.hpp"

namespace kerngauge::dpu::gpu {

/// Where a tensor is: some channels of a map, or all of them.
struct Place {
  std::size_t map = 0, offset = 0;
  models::Shape shape;
  int pitch = 0;
  int room = 0;  ///< The bytes of a pixel that are its own, with any padding.

  [[nodiscard]] Extent extent() const { return {shape.height, shape.width, pitch}; }
  [[nodiscard]] std::size_t frame_bytes() const {
    return shape.pixels() * static_cast<std::size_t>(pitch);
  }
  /// As VART's tensors are.
  [[nodiscard]] bool is_dense() const { return pitch == shape.channels; }
  /// As most kernels need it.
  [[nodiscard]] bool has_whole_pieces() const { return pitch % piece == 0 && offset % piece == 0; }
};

struct Launch {
  std::variant<Convolution, Unfolding, Depthwise, Window, Move, Pair, Combination, Blending> work;
  Place input, output;
  std::optional<Place> other;
  unsigned blocks = 1, frames = 1, threads = block_threads;
  int shared_bytes = 0;
  std::size_t tile = 0;  ///< Of a convolution.
  std::string layer;     ///< The one that its time counts for.
};

struct Program {
  std::vector<Launch> launches;
  models::Values constants;
  /// All are dense. A constant layer's values, which are those of the whole batch, are written
  /// once.
  std::vector<Place> inputs, outputs;
  std::vector<std::pair<Place, models::Values>> constant_layers;
  MapPlacer::Places places;

  /// Before the first map and after the last, for loads that pass a map's end.
  static constexpr std::size_t margin = 128;

  [[nodiscard]] std::size_t map_bytes() const { return places.bytes + (2 * margin); }
  [[nodiscard]] std::size_t offset_of(const Place& place) const {
    return margin + places.offsets[place.map] + place.offset;
  }
  /// For a runner whose memory is there. There is a stamp for each launch.
  [[nodiscard]] Operands operands(std::size_t launch, std::int8_t* maps,
                                  const std::int8_t* own_constants, std::uint64_t* stamps) const;
};

/// The network must have passed `why_not_runnable`. Throws UsageError if the batch is more than the
/// kernels can count.
Program plan_program(const models::Network& network, int batch, const Gpu& gpu);

}  // namespace kerngauge::dpu::gpu
