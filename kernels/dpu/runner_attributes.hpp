// What our own runners can be told through VART's attributes, which VART has no calls for.
#pragma once

#include <map>
#include <string>

namespace kerngauge::dpu {

/// For the CUDA runner, as `std::size_t`: the frames in a batch, and the device's index.
inline constexpr const char *batch_attribute = "__batch__", *device_attribute = "__device_id__";
/// A `Queue*` that it enqueues on, in place of a stream of its own on that device.
inline constexpr const char* queue_attribute = "kerngauge_queue";
/// A `std::optional<std::size_t>` that becomes `Gpu::forced_tile`.
inline constexpr const char* tile_attribute = "kerngauge_tile";

/// A runner finds a pointer to one among its attributes. AMD's takes no notice of it.
struct LayerClock {
  static constexpr const char* attribute = "kerngauge_layer_clock";
  bool running = false;
  struct Reading {
    double seconds = 0;  ///< In the latest batch.
    double effort = 1;   ///< As in `Steps`.
  };
  /// By the name of each layer's op. One that is done within another has none.
  std::map<std::string, Reading> layers;
};

}  // namespace kerngauge::dpu
