// How the frame loop asks our own runners for the time of each layer, which VART has no call for.
#pragma once

#include <map>
#include <string>

namespace kerngauge::dpu {

/// A runner finds a pointer to one among its attributes. AMD's takes no notice of it.
struct LayerClock {
  static constexpr const char* attribute = "kerngauge_layer_clock";
  bool running = false;
  struct Reading {
    double seconds = 0;  ///< In the latest frame.
    double effort = 1;   ///< As in `Steps`.
  };
  /// By the name of each layer's op. One that is done within another has none.
  std::map<std::string, Reading> layers;
};

}  // namespace kerngauge::dpu
