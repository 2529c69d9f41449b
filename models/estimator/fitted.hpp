// What the DPU's model takes from measurements. `kerngauge estimate --validate` finds all of it
// again, and a test holds the two together.
#pragma once

#include <array>

namespace kerngauge::models {

struct Constants {
  double words_per_cycle;
  double memory_share;
  double tile_share;
  double start_cycles;
  double task_cycles;
  double input_cycles;
  double scalar_cycles;
  double label_cycles;
};

struct ConstantName {
  const char* name;
  double Constants::* value;
  const char* meaning;
};
inline constexpr std::array<ConstantName, 8> constant_names{
    {{"words_per_cycle", &Constants::words_per_cycle,
      "words of a bank that a core loads, or stores, in a cycle"},
     {"memory_share", &Constants::memory_share,
      "of the DDR memory's peak rate, for all cores together"},
     {"tile_share", &Constants::tile_share, "of a map buffer, in a layer's first or last transfer"},
     {"start_cycles", &Constants::start_cycles, "DPU cycles to start a layer"},
     {"task_cycles", &Constants::task_cycles, "ARM cycles for each subgraph, or layer of its own"},
     {"input_cycles", &Constants::input_cycles,
      "ARM cycles for each input value, or score of a segmenter"},
     {"scalar_cycles", &Constants::scalar_cycles,
      "ARM cycles for each output value, or value into its layers"},
     {"label_cycles", &Constants::label_cycles,
      "ARM cycles for each pixel that a segmenter labels"}}};

inline constexpr Constants fitted{.words_per_cycle = 1.580,
                                  .memory_share = 0.5887,
                                  .tile_share = 0.5790,
                                  .start_cycles = 1851,
                                  .task_cycles = 164300,
                                  .input_cycles = 3.349,
                                  .scalar_cycles = 8.914,
                                  .label_cycles = 76.13};

/// Published over estimated frames a second: nine in ten networks lie between these.
struct Spread {
  double low, high;
};
inline constexpr Spread spread_of_one_thread{0.76, 1.20};
inline constexpr Spread spread_of_many_threads{0.70, 1.19};
/// Of models without a graph. With one thread they are well inside the spread above. The low
/// end is wider than measured, so that the interval holds its own estimate.
inline constexpr Spread spread_of_scaled_threads{0.95, 1.43};

}  // namespace kerngauge::models
