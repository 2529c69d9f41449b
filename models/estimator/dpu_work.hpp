// What a frame asks of a DPU and of the ARM cores beside it. Nothing here is fitted.
#pragma once

#include "models/estimator/dpu_hardware.hpp"
#include "models/model.hpp"

namespace kerngauge::models {

struct LayerWork {
  const Layer* layer;
  bool on_arm = false;
  const HostSubgraph* host = nullptr;  ///< If the layer stands for all of one.
  /// On the ARM: the values that it looks at one by one, and the multiply-adds that it does with
  /// SIMD.
  double scalar_values = 0, products = 0;
  double cycles = 0;        ///< Of arithmetic.
  double ideal_cycles = 0;  ///< The same, if no lane of its engine were idle.
  /// Bytes to and from the DDR memory. A pixel of a map counts as whole words of a bank.
  double weights = 0, read = 0, written = 0;
  double reloaded = 0;  ///< Where neither the weights nor the input fit their buffer.
};

struct FrameWork {
  std::vector<LayerWork> layers;
  double arm_tasks = 0;      ///< Subgraphs to start, and layers that the DPU cannot run.
  double input_values = 0;   ///< The ARM converts these with SIMD. A product counts as one.
  double scalar_values = 0;  ///< It looks at these one by one: outputs, and its layers' inputs.
  /// A segmenter's output, which has at least a quarter of the image's pixels, is not among them.
  /// The ARM compares its scores, and gives each pixel of the image a label.
  double pixel_scores = 0, labelled_pixels = 0;
};

/// It points into the model.
FrameWork work_of(const Model& model, const Architecture& architecture);

}  // namespace kerngauge::models
