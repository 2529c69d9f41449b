#include "kernels/dpu/gpu/builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "devices/device.hpp"
#include "models/arithmetic.hpp"

namespace kerngauge::dpu::gpu {
namespace {

/// That of a line of the cache.
constexpr std::size_t alignment = 128;

}  // namespace

Place Builder::new_map(const models::Shape& shape, int pitch) {
  Place place{.shape = shape, .pitch = pitch, .room = pitch};
  constexpr std::size_t most = most_counted,
                        most_frames = 65535;  // A grid has a row for each frame.
  const std::size_t in_frame = std::max(shape.pixels(), place.frame_bytes() / piece);
  const std::size_t frames =
      place.frame_bytes() > most ? 0 : std::min(most / in_frame, most_frames);
  if (size_of(batch) > frames) {
    throw UsageError(fmt::format("the layer '{}' can have {} frames in a batch on a GPU, not {}",
                                 layer_name, frames, batch));
  }
  place.map = placer.add_map(round_up(size_of(batch) * place.frame_bytes(), alignment));
  return place;
}

std::size_t Builder::add_room(std::size_t bytes) {
  const std::size_t position = program.constants.size();
  program.constants.resize(position + round_up(bytes, alignment));
  return position;
}

std::size_t Builder::add_bytes(std::span<const std::byte> bytes) {
  const std::size_t position = add_room(bytes.size());
  std::memcpy(&program.constants[position], bytes.data(), bytes.size());
  return position;
}

Narrowing narrowing_of(const models::Layer& layer, const Rounding& rounding) {
  Narrowing made{.shift = rounding.shift, .high = models::activate(layer, 127)};
  if (rounding.kind == Rounding::Kind::shift) {
    if (rounding.low == 0) made.kind = Narrowing::Kind::clamp;
  } else if (rounding.kind == Rounding::Kind::leaky) {
    made.kind = Narrowing::Kind::leaky;
    made.shift = rounding.slope_shift;
    made.lowest = rounding.lowest;
    made.highest = 128 << rounding.shift;
    made.above_zero = 1 << (rounding.slope_shift - rounding.shift);
    made.below_zero = rounding.slope;
  } else {
    made.kind = Narrowing::Kind::exactly;
    made.scale = std::ldexp(1, -rounding.shift);
    if (layer.activation != models::Activation::none)
      made.slope = layer.activation == models::Activation::leaky ? layer.slope : 0;
  }
  return made;
}

Narrowing Builder::narrowing(const models::Layer& layer, const Finish& finish,
                             std::vector<int> channels) {
  if (channels.empty()) {
    for (int c = 0; c < padded(layer.shape.channels); ++c)
      channels.push_back(c % static_cast<int>(finish.starts.size()));
  }
  Narrowing made = narrowing_of(layer, finish.rounding);
  made.starts = add_by_column(finish.starts, channels);
  if (made.kind == Narrowing::Kind::exactly) made.biases = add_by_column(finish.biases, channels);
  return made;
}

void Builder::add(Launch launch) {
  launch.layer = layer_name;
  placer.add_step(
      std::array{launch.input.map, launch.output.map, launch.other.value_or(launch.input).map});
  program.launches.push_back(std::move(launch));
}

void Builder::add(Launch launch, int threads) {
  launch.blocks = static_cast<unsigned>(steps_in(threads, block_threads));
  launch.frames = static_cast<unsigned>(batch);
  add(std::move(launch));
}

}  // namespace kerngauge::dpu::gpu
