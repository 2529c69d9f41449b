#include "models/estimator/dpu_work.hpp"

#include <algorithm>
#include <cmath>

namespace kerngauge::models {
namespace {

double passes(double amount, double at_once) { return std::ceil(amount / at_once); }

double values(const Layer& layer) { return static_cast<double>(layer.shape.size()); }

/// In a compiled file, the compiler has decided, and in an ONNX file our reader has.
bool needs_the_arm(const Model& model, const Stage& stage, const Layer& layer) {
  constexpr int largest_pool = 8;
  const bool is_pool = has_window(layer.op) && !has_weights(layer.op);
  // PointPillars' compiled file has the DPU take the greatest of each row of 100.
  const bool reduces_rows = layer.op == Op::max_pool && layer.y.kernel == 1;
  return stage.subgraph == nullptr && !model.from_onnx &&
         (layer.op == Op::unknown ||
          (is_pool && !reduces_rows && std::max(layer.y.kernel, layer.x.kernel) > largest_pool));
}

/// For each layer, whether its output goes through the DDR memory, and not just the banks.
std::vector<bool> maps_in_memory(const Model& model, const Stage& stage,
                                 const Architecture& architecture) {
  const std::vector<Layer>& layers = stage.network.layers;
  std::vector<bool> in_memory(layers.size());
  for (const std::size_t output : stage.network.outputs) in_memory[output] = true;
  for (std::size_t i = layers.size(); i-- > 0;) {
    const Layer& layer = layers[i];
    const bool on_arm = needs_the_arm(model, stage, layer);
    if (on_arm || layer.inputs.empty() || values(layer) > architecture.map_buffer()) {
      in_memory[i] = true;
    }
    if (on_arm || (in_memory[i] && only_names_values(layer))) {
      for (const std::size_t input : layer.inputs) in_memory[input] = true;
    }
  }
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (layers[i].op == Op::reshape) in_memory[i] = in_memory[layers[i].inputs.front()];
  }
  return in_memory;
}

/// An output that also feeds further layers is there for its shape, as for an SSD's prior boxes.
/// What an ONNX model's later stages read is counted with them.
void count_outputs(const Model& model, const Stage& stage, FrameWork& frame) {
  const Network& network = stage.network;
  const auto origin = [&](std::size_t index) {
    while (network.layers[index].op == Op::reshape) index = network.layers[index].inputs.front();
    return index;
  };
  std::vector<bool> feeds_a_layer(network.layers.size());
  for (const Layer& layer : network.layers) {
    if (only_names_values(layer)) continue;
    for (const std::size_t input : layer.inputs) feeds_a_layer[origin(input)] = true;
  }
  for (const Stage& later : model.stages) {
    for (const std::optional<Feed>& feed : later.feeds) {
      if (model.from_onnx && feed && &model.stages[feed->stage] == &stage)
        feeds_a_layer[origin(network.outputs[feed->output])] = true;
    }
  }
  const Network& first = model.from_onnx ? model.stages.front().network : network;
  const std::size_t image =
      first.inputs.empty() ? 0 : first.layers[first.inputs.front()].shape.pixels();
  for (const std::size_t output : network.outputs) {
    if (feeds_a_layer[origin(output)]) continue;
    const Layer& layer = network.layers[output];
    if (layer.shape.pixels() > 1 && 4 * layer.shape.pixels() >= image) {
      frame.labelled_pixels = static_cast<double>(image);
      frame.pixel_scores += values(layer);
    } else {
      frame.scalar_values += values(layer);
    }
  }
}

void count_cycles(const Network& network, const Architecture& architecture, LayerWork& work) {
  const Layer& layer = *work.layer;
  const auto& [name, pixels, lanes] = architecture;
  const Shape& from = network.input_of(layer).shape;
  const Shape& to = layer.shape;
  if (mixes_channels(layer.op)) {
    const Shape& slid_over = layer.op == Op::conv ? to : from;
    const double groups = layer.groups;
    const double in = from.channels / groups;
    // Where channels are few, a row of the window fills the lanes.
    const double row =
        in < lanes ? passes(layer.x.kernel * in, lanes) : layer.x.kernel * passes(in, lanes);
    work.cycles = passes(slid_over.width, pixels) * slid_over.height * groups *
                  passes(to.channels / groups, lanes) * layer.y.kernel * row;
    work.ideal_cycles = network.operations(layer) / architecture.operations_per_cycle();
  } else if (has_window(layer.op)) {
    const double window = static_cast<double>(layer.y.kernel) * layer.x.kernel;
    const double multiplier = passes(to.channels, from.channels);
    work.cycles = passes(to.width, pixels / 2) * to.height * passes(from.channels, lanes) *
                  multiplier * window;
    work.ideal_cycles = values(layer) * window / (pixels / 2 * lanes);
  } else {
    const auto operands = static_cast<double>(layer.inputs.size());
    work.cycles = operands * static_cast<double>(to.pixels()) * passes(to.channels, lanes);
    work.ideal_cycles = operands * values(layer) / lanes;
  }
}

void count_bytes(const Network& network, const Architecture& architecture,
                 const std::vector<bool>& in_memory, std::size_t index, LayerWork& work) {
  const auto moved = [&](std::size_t map) {
    const Shape& shape = network.layers[map].shape;
    const double words =
        static_cast<double>(shape.pixels()) * passes(shape.channels, architecture.channels);
    return in_memory[map] ? words * architecture.channels : 0;
  };
  const Layer& layer = *work.layer;
  work.weights = static_cast<double>(network.weight_count(layer));
  for (const std::size_t input : layer.inputs) work.read += moved(input);
  work.written = moved(index);
  if (work.weights == 0) return;
  // The input comes again for each further part of the weights, or the other way round.
  const double input = values(network.input_of(layer));
  work.reloaded = std::min((passes(work.weights, architecture.weight_buffer()) - 1) * input,
                           (passes(input, architecture.map_buffer()) - 1) * work.weights);
}

void add_to_arm(FrameWork& frame, const LayerWork& work) {
  ++frame.arm_tasks;
  frame.scalar_values += work.scalar_values;
  frame.input_values += work.products;
  frame.layers.push_back(work);
}

}  // namespace

FrameWork work_of(const Model& model, const Architecture& architecture) {
  FrameWork frame;
  for (const Stage& stage : model.stages) {
    const Network& network = stage.network;
    if (stage.host) {
      add_to_arm(frame, {.layer = &network.layers[network.outputs.front()],
                         .on_arm = true,
                         .host = &*stage.host,
                         .scalar_values = stage.host->values,
                         .products = stage.host->operations / 2});
      continue;
    }
    const std::vector<bool> in_memory = maps_in_memory(model, stage, architecture);
    ++frame.arm_tasks;
    count_outputs(model, stage, frame);
    for (const std::size_t input : network.inputs) {
      frame.input_values += values(network.layers[input]);
    }
    for (std::size_t i = 0; i < network.layers.size(); ++i) {
      const Layer& layer = network.layers[i];
      if (only_names_values(layer)) continue;
      if (needs_the_arm(model, stage, layer)) {
        add_to_arm(
            frame,
            {.layer = &layer, .on_arm = true, .scalar_values = values(network.input_of(layer))});
        continue;
      }
      LayerWork work{.layer = &layer};
      count_cycles(network, architecture, work);
      count_bytes(network, architecture, in_memory, i, work);
      frame.layers.push_back(work);
    }
  }
  return frame;
}

}  // namespace kerngauge::models
